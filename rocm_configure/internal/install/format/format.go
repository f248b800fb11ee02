// Package format is what the writer and the reader of a generated directory must agree on.
package format

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
)

// Current is the version of what is emitted. Users commit these files, so the file of rules that
// a released format loads must keep working. An incompatible change needs a new number and file.
const Current = 1

// Files of a directory. ManifestName marks it as ours.
const (
	ManifestName = "rocm_configure.json"
	Package      = "rocm/"
	BuildFile    = Package + "BUILD.bazel"
	ConfigFile   = Package + "config.bzl"
	XLAFile      = Package + "xla_variables.bzl"
)

// The link tree in Package, which has the shape of /opt/rocm, and places in it.
const (
	Dist        = "rocm_dist"
	DistLLVM    = Dist + "/lib/llvm"
	DistBitcode = Dist + "/amdgcn/bitcode"
)

// Manifest is what a stored directory tells of itself.
type Manifest struct {
	Format   int              `json:"format"`
	Versions install.Versions `json:"versions"`
	Targets  []string         `json:"amdgpu_targets"`
	Files    []string         `json:"files"`
	install.Recorded
}

// ParseManifest reads the manifest of a stored directory, of this release or an earlier one.
func ParseManifest(content string) (Manifest, error) {
	var manifest Manifest
	if json.Unmarshal([]byte(strings.TrimPrefix(content, "\ufeff")), &manifest) != nil || manifest.Format < 1 {
		return manifest, errors.New("it has no valid " + ManifestName + ", so `generate` did not write it. Choose another directory")
	}
	if manifest.Format > Current {
		return manifest, fmt.Errorf("it has format %d, and this release knows up to %d. Upgrade rules_rocm", manifest.Format, Current)
	}
	return manifest, nil
}

// OwnLabels are the names in Package that are no component's, but for those that start with "_" or "has_".
var OwnLabels = strings.Fields(`all_files bitcode build_defs_bzl build_hermetic clang include ld_lld lib link_only linux_x64
	multiple_rocm_paths rocm rocm_config rocm_dist rocm_headers rocm_path_type rocm_root rocm_rpath rocminfo toolchain_data using_hipcc`)

// MayHoldData reports whether a path below Dist is free for a library's data. The others hold the
// headers and the compiler, or are shared with all else that a prefix has.
func MayHoldData(name string) bool {
	isBelow := func(place string) bool { return strings.HasPrefix(name+"/", place+"/") }
	return strings.Contains(name, "/") && filepath.IsLocal(name) &&
		!slices.ContainsFunc([]string{"include", "lib/llvm", "llvm", "amdgcn", "share/hip"}, isBelow)
}

// Colon stands for ":" in the name of a link to data, as for the pack of gfx90a:xnack-. No label can have a colon.
const Colon = "%3A"
