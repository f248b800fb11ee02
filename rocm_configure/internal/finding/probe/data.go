package probe

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/gpu"
)

// findData returns what a library reads at run time, under the paths that it has in /opt/rocm.
func (f *finder) findData(lib *library) map[string]string {
	row, _ := catalog.OfLibrary(lib.Soname)
	libDir := filepath.Dir(lib.path)
	prefix := filepath.Dir(strings.TrimSuffix(libDir, "/"+catalog.Multiarch))
	data := map[string]string{}
	for _, pattern := range row.Data {
		root, shaped := prefix, ""
		if rest, beside := strings.CutPrefix(pattern, "lib/"); beside {
			root, shaped, pattern = libDir, "lib", rest
		}
		for _, match := range f.dataMatches(root, pattern, lib) {
			if plainName.MatchString(strings.ReplaceAll(match, "/", "")) {
				data[filepath.Join(shaped, match)] = f.host.Reach(filepath.Join(root, match))
			}
		}
	}
	return data
}

func (f *finder) dataMatches(root, pattern string, lib *library) []string {
	if before, after, perGPU := strings.Cut(pattern, "{gfx}"); perGPU {
		// These lie in the library folder itself, which may be too large to list.
		var matches []string
		for _, name := range gpu.Known() {
			if f.host.Guess(root, before+name+after) {
				matches = append(matches, before+name+after)
			}
		}
		return matches
	}
	// Debian keeps releases side by side, in folders named for the library's version.
	matches := f.glob(root, pattern)
	own := slices.DeleteFunc(slices.Clone(matches), func(match string) bool {
		_, major, _ := strings.Cut(lib.Soname, ".so.")
		return !strings.Contains(match, "/"+major+".")
	})
	if len(own) > 0 {
		return own
	}
	return matches
}
