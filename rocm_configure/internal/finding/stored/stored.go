// Package stored checks a folder from `generate` that a build uses in place of the probe.
package stored

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/format"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/variables"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/finding/probe"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/finding/settings"
)

const generateCommand = "`bazel run @rules_rocm//rocm:configure -- generate --out DIR`"

// Check says what keeps the folder that s names from serving these settings on this host.
func Check(h *host.Host, s *settings.Settings) (found diag.List) {
	dir := s.Generated.Text
	named := s.Generated.Source + " names " + dir
	content, _ := h.Read(filepath.Join(dir, format.ManifestName))
	manifest, err := format.ParseManifest(content)
	if err != nil {
		found.Add(diag.SettingInvalid, fmt.Sprintf("%s, but %v.", named, err), "Name a folder that "+generateCommand+" wrote.")
		return found
	}
	if _, configured := manifest.Versions["rocm"]; !configured {
		if s.Required {
			found.Add(diag.ROCmNotFound, named+", which was generated with no ROCm.", "Run "+generateCommand+" where there is one.")
		}
		return found
	}
	probe.CheckRequirements(s, manifest.Versions, nil, &found)

	// Bazel's globs pass over a link to nothing, and the compiler would then take the headers of any other install.
	if missing := slices.DeleteFunc(manifest.Files, func(name string) bool { return h.Exists(filepath.Join(dir, name)) }); len(missing) > 0 {
		found.Add(diag.SettingInvalid, fmt.Sprintf("%s, where %d files are missing or link to nothing, such as %s.", named, len(missing), missing[0]),
			"Install ROCm where it was when the folder was generated, or generate it again. To build without ROCm, set "+s.How(variables.Need, "0")+".")
	}

	listed, _ := gpu.Resolver{}.Resolve(s.Targets.Text, s.Targets.Source)
	if s.Targets.Text != "" && !slices.Equal(gpu.Names(listed), manifest.Targets) {
		found.Add(diag.TargetsStored,
			fmt.Sprintf("%s lists %s, but the build uses the folder %s, which was generated for [%s].", s.Targets.Source, s.Targets.Text, dir, strings.Join(manifest.Targets, ",")),
			"Generate the folder again, or pass --@rules_rocm//rocm:amdgpu_targets="+s.Targets.Text+".")
	}
	return found
}
