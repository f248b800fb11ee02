package repogen

import (
	"path"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install/format"
)

// headerRoots is the directory that rocm/private/configured/header_roots.bzl reads.
const headerRoots = format.Package + "_headers"

// HeaderRoots returns a prefix for each name in the include directory, which holds that name alone. So a compile
// outside the sandbox finds no more headers than one inside. They follow from the paths of a repository's
// files and are not stored, which gives them to the directories of every release.
func HeaderRoots(paths []string) (files []File) {
	for _, name := range namesIn(format.Package+distInclude, paths) {
		files = append(files, File{Path: path.Join(headerRoots, name, "include", name), Link: "../../../" + distInclude + name})
	}
	return files
}

// namesIn returns what directory holds of these paths.
func namesIn(directory string, paths []string) (names []string) {
	seen := map[string]bool{}
	for _, file := range paths {
		below, inside := strings.CutPrefix(file, directory)
		if name, _, _ := strings.Cut(below, "/"); inside && !seen[name] {
			seen[name], names = true, append(names, name)
		}
	}
	return names
}
