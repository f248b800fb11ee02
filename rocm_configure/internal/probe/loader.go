package probe

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
)

// isLoaderDir reports whether the loader searches directory with no rpath and no configuration.
func (f *finder) isLoaderDir(directory string) bool {
	return slices.ContainsFunc(catalog.LoaderDirs, func(dir string) bool { return f.host.Rooted(dir) == directory })
}

// systemDirs returns the directories where the loader looks last.
func (f *finder) systemDirs() []string {
	if f.loaderDirs == nil {
		configured := f.readLoaderConfig("/etc/ld.so.conf", map[string]bool{})
		f.loaderDirs = f.dirs([]string{f.host.Rooted("/")}, slices.Concat(catalog.LoaderDirs, configured)...)
	}
	return f.loaderDirs
}

// readLoaderConfig reads each file once, since they may include each other.
func (f *finder) readLoaderConfig(path string, seen map[string]bool) []string {
	resolved := f.host.Real(f.host.Rooted(path))
	if seen[resolved] {
		return nil
	}
	seen[resolved] = true
	var directories []string
	text, _ := f.host.Read(f.host.Rooted(path))
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		switch words := strings.Fields(line); {
		case len(words) > 0 && filepath.IsAbs(words[0]):
			directories = append(directories, filepath.Clean(strings.TrimSpace(line)))
		case len(words) > 0 && words[0] == "include":
			for _, pattern := range words[1:] {
				if !filepath.IsAbs(pattern) {
					pattern = filepath.Join(filepath.Dir(path), pattern)
				}
				for _, match := range f.glob(f.host.Rooted("/"), filepath.Clean(pattern)) {
					directories = append(directories, f.readLoaderConfig("/"+match, seen)...)
				}
			}
		}
	}
	return directories
}
