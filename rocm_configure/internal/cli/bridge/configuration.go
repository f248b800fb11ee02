package bridge

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install/format"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/repogen"
)

// configurationLine is where `clang -v` names a configuration file, or a directory in which it seeks those.
var configurationLine = regexp.MustCompile(`(?m)^(?:Configuration file|(InstalledDir|\w+ configuration file directory)): (/.*)$`)

// clangConfiguration returns a link to each configuration file that clang may read, so that all are inputs of the compiles.
// Which it does read depends on the options. No stored directory has these, and the probe is spared a run of clang.
func clangConfiguration(h *host.Host, llvm install.LLVM) (links []repogen.File) {
	compiler := filepath.Join(llvm.BinDir, "clang")
	if llvm.BinDir == "" || !h.IsFile(compiler) {
		return nil
	}
	// A compiler that does not start here may yet run on a remote worker.
	printed, _ := h.Run(compiler, "--driver-mode=g++", "-v")
	var found []string
	dirs := []string{filepath.Dir(h.Real(compiler))}
	for _, match := range configurationLine.FindAllStringSubmatch(printed, -1) {
		if match[1] == "" {
			found = append(found, match[2])
		} else if dir := h.Real(filepath.Clean(match[2])); !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	for _, dir := range dirs {
		for _, name := range h.List(dir) {
			if path := filepath.Join(dir, name); strings.HasSuffix(name, ".cfg") && h.IsFile(path) && !slices.Contains(found, path) {
				found = append(found, path)
			}
		}
	}
	for i, path := range clang.ConfigurationFiles(found...) {
		// Reading it has Bazel watch it, since an edit may pull in another.
		if _, isRead := h.Read(filepath.Clean(path)); isRead {
			links = append(links, repogen.File{Path: fmt.Sprintf("%s_configuration/%d.cfg", format.Package, i), Link: path})
		}
	}
	return links
}
