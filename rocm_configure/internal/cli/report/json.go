// Package report shows an install and its diagnostics, to people and to programs.
package report

import (
	"encoding/json"
	"io"
	"maps"
	"slices"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/version"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
)

// The fields of these types are public. New ones may come, but none may go or change.
type installJSON struct {
	SchemaVersion int                      `json:"schema_version"`
	Prefixes      []string                 `json:"prefixes"`
	PrefixSource  string                   `json:"prefix_source"`
	Version       versionJSON              `json:"version"`
	LLVM          install.LLVM             `json:"llvm"`
	Bitcode       install.Bitcode          `json:"bitcode"`
	Targets       targetsJSON              `json:"amdgpu_targets"`
	Components    map[string]componentJSON `json:"components"`
	Rpaths        []string                 `json:"rpaths"`
	Diagnostics   diag.List                `json:"diagnostics"`
}

type versionJSON struct {
	version.Version
	Source string `json:"source"`
}

type targetsJSON struct {
	Selected  []string `json:"selected"`
	Source    string   `json:"source"`
	Detected  []string `json:"detected"`
	Supported []string `json:"supported"`
}

type componentJSON struct {
	State      install.State `json:"state"`
	Version    string        `json:"version,omitempty"`
	Soname     string        `json:"soname,omitempty"`
	Library    string        `json:"library,omitempty"`
	IncludeDir string        `json:"include_dir,omitempty"`
	Needs      []string      `json:"needs,omitempty"`
	Data       []string      `json:"data,omitempty"`
}

// list is never nil, which JSON would show as null.
func list(items []string) []string { return append([]string{}, items...) }

// JSON writes all that is known of an install.
func JSON(w io.Writer, in *install.Install) error {
	document := installJSON{
		SchemaVersion: 1,
		Prefixes:      list(in.Prefixes),
		PrefixSource:  in.PrefixSource,
		Version:       versionJSON{in.Version, in.VersionSource},
		LLVM:          in.LLVM,
		Bitcode:       in.Bitcode,
		Targets:       targetsJSON{gpu.Names(in.Targets.Selected), in.Targets.Source, list(in.Targets.Detected), list(in.Targets.Supported)},
		Components:    map[string]componentJSON{},
		Rpaths:        list(in.Rpaths),
		Diagnostics:   append(diag.List{}, in.Diagnostics...),
	}
	for _, name := range in.Rows().Names() {
		c := in.Component(name)
		document.Components[name] = componentJSON{
			c.State, known(c.Version), c.Soname, c.Path, c.IncludeDir, c.Needs, slices.Sorted(maps.Values(in.Libraries[c.Soname].Data)),
		}
	}
	return encode(w, "", document)
}

// encode writes a value whose further lines start with margin.
func encode[T installJSON | FileJSON](w io.Writer, margin string, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(margin, "  ")
	return encoder.Encode(value)
}

func known(v version.Version) string {
	if !v.Known() {
		return ""
	}
	return v.String()
}
