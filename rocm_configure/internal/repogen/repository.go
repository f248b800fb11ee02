// Package repogen turns an install into the files of a Bazel repository. It reads and writes nothing.
package repogen

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install/format"
)

const formatRules = "@rules_rocm//rocm/format:v1.bzl"

// File is a file with Content, or a link to Link.
type File struct {
	Path    string
	Content []byte
	Link    string
}

// Repository returns @local_config_rocm, sorted by path. dir is where it will lie: links into a pinned
// archive are relative, so that no file tells one machine from another.
func Repository(in *install.Install, dir string) []File {
	tree := linkTree(in, dir)
	files := append(tree.files(),
		File{Path: "REPO.bazel", Content: []byte("# " + generatedNotice + "\n")},
		rocmPackage(in, tree), configBzl(in), buildDefsBzl(), xlaVariablesBzl(in), configHeader(in), crosstoolPackage(in))
	files = append(files, placeholders(in)...)
	manifest := format.Manifest{Format: format.Current, Versions: in.Versions(), Targets: gpu.Names(in.Targets.Selected), Recorded: in.Recorded}
	for _, f := range files {
		manifest.Files = append(manifest.Files, f.Path)
	}
	slices.Sort(manifest.Files)
	// Strings and numbers always encode.
	content, _ := json.MarshalIndent(manifest, "", "  ")
	files = append(files, File{Path: format.ManifestName, Content: append(content, '\n')})
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return files
}

// XLATree returns the link tree and the placeholders that XLA's entry point shows, below xla/ of the repository in dir.
func XLATree(in *install.Install, dir string) []File {
	files := append(linkTree(in, dir+"/xla").files(), placeholders(in)...)
	for i := range files {
		files[i].Path = "xla/" + files[i].Path
	}
	return files
}

// Stored returns a repository that stands for the directory that `generate` wrote at path.
func Stored(path string) []File {
	return []File{{Path: "crosstool", Link: path + "/crosstool"}, {Path: "rocm", Link: path + "/rocm"}}
}
