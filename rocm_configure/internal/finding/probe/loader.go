package probe

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/catalog"
)

// isLoaderDir reports whether the loader searches folder with no rpath and no configuration.
func (p *prober) isLoaderDir(folder string) bool {
	return slices.ContainsFunc(catalog.LoaderDirs, func(dir string) bool { return p.host.Rooted(dir) == folder })
}

// systemDirs returns the folders where the loader looks last. A pinned archive has none: the
// machine that runs a program need not be this one.
func (p *prober) systemDirs() []string {
	if p.loaderDirs == nil && p.ArchiveRoot == "" {
		configured := p.readLoaderConfig("/etc/ld.so.conf", map[string]bool{})
		p.loaderDirs = p.dirs([]string{p.host.Rooted("/")}, slices.Concat(catalog.LoaderDirs, configured)...)
	}
	return p.loaderDirs
}

// readLoaderConfig reads each file once, since they may include each other.
func (p *prober) readLoaderConfig(path string, seen map[string]bool) []string {
	resolved := p.host.Real(p.host.Rooted(path))
	if seen[resolved] {
		return nil
	}
	seen[resolved] = true
	var folders []string
	text, _ := p.host.Read(p.host.Rooted(path))
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		switch words := strings.Fields(line); {
		case len(words) > 0 && filepath.IsAbs(words[0]):
			folders = append(folders, filepath.Clean(strings.TrimSpace(line)))
		case len(words) > 0 && words[0] == "include":
			for _, pattern := range words[1:] {
				if !filepath.IsAbs(pattern) {
					pattern = filepath.Join(filepath.Dir(path), pattern)
				}
				for _, match := range p.glob(p.host.Rooted("/"), filepath.Clean(pattern)) {
					folders = append(folders, p.readLoaderConfig("/"+match, seen)...)
				}
			}
		}
	}
	return folders
}
