// Package format is what the writer and the reader of a generated folder must agree on.
package format

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/install"
)

// Current is the version of what is emitted. Users commit these files, so the file of rules that
// a released format loads must keep working. An incompatible change needs a new number and file.
const Current = 1

// Files of a folder. ManifestName marks it as ours.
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

// Manifest is what a stored folder tells of itself.
type Manifest struct {
	Format   int              `json:"format"`
	Versions install.Versions `json:"versions"`
	Targets  []string         `json:"amdgpu_targets"`
	Files    []string         `json:"files"`
}

// ParseManifest reads the manifest of a stored folder, of this release or an earlier one.
func ParseManifest(content string) (Manifest, error) {
	var manifest Manifest
	if json.Unmarshal([]byte(strings.TrimPrefix(content, "\ufeff")), &manifest) != nil || manifest.Format < 1 {
		return manifest, errors.New("it has no valid " + ManifestName + ", so `generate` did not write it. Choose another folder")
	}
	if manifest.Format > Current {
		return manifest, fmt.Errorf("it has format %d, and this release knows up to %d. Upgrade rules_rocm", manifest.Format, Current)
	}
	return manifest, nil
}
