package probe

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/install"
)

// maxHeaderFolders ends the walk of folders that many links lead into, over and over.
const maxHeaderFolders = 10_000

// findPlaceholders returns the components for which XLA's toolchain would find no version header.
func findPlaceholders(h *host.Host, components []install.Component) (lacking []string) {
	for _, name := range catalog.XLAProbed {
		row, _ := catalog.Find(name)
		hasIt := func(c install.Component) bool {
			folder := c.Headers[row.HeaderFolder()]
			return folder != "" && h.IsFile(filepath.Join(folder, row.VersionHeaders[0])) || row.Flat != nil && c.Headers[row.Flat[0]] != ""
		}
		if !slices.ContainsFunc(components, hasIt) {
			lacking = append(lacking, name)
		}
	}
	return lacking
}

// findHeaderParts returns install.Install's HeaderParts. Of two files with one name, the earlier component's counts.
func findHeaderParts(h *host.Host, components []install.Component, placeholders []string) map[string]map[string]string {
	sources := map[string][]string{}
	for _, c := range components {
		for name, path := range c.Headers {
			sources[name] = append(sources[name], path)
		}
	}
	m := headerMerger{host: h}
	for _, name := range placeholders {
		row, _ := catalog.Find(name)
		m.written = append(m.written, row.VersionHeader())
	}
	all := map[string]map[string]string{}
	for name, paths := range sources {
		if !h.IsDir(paths[0]) {
			continue
		}
		m.walked = 0
		if parts := m.merge(name, paths, nil); parts != nil {
			all[name] = parts
		}
	}
	return all
}

type headerMerger struct {
	host *host.Host
	// written are the files that will be added, whose folders therefore cannot be links.
	written []string
	// walked counts the folders below the name at hand.
	walked int
}

// merge returns the links that show what lies at paths under one name. It returns nil where one link to
// the first will do. outer are the folders that the walk is in, as they really lie.
func (m *headerMerger) merge(name string, paths, outer []string) map[string]string {
	split := slices.ContainsFunc(m.written, func(file string) bool { return host.Within(file, name) })
	sources, isFolder, outer := map[string][]string{}, map[string]bool{}, slices.Clone(outer)
	var folders []string
	for _, folder := range paths {
		resolved := m.host.Real(folder)
		if slices.Contains(folders, resolved) {
			continue
		}
		folders, outer = append(folders, resolved), append(outer, resolved)
		for _, entry := range m.host.Entries(folder) {
			path := filepath.Join(folder, entry.Name)
			if entry.Unusable || isStrayName(entry.Name) || entry.IsDir && !m.canWalk(path, outer) {
				split = true
			} else if sources[entry.Name] == nil || isFolder[entry.Name] && entry.IsDir {
				sources[entry.Name], isFolder[entry.Name] = append(sources[entry.Name], path), entry.IsDir
			}
		}
	}
	links := map[string]string{}
	for entry, paths := range sources {
		var parts map[string]string
		if isFolder[entry] {
			parts = m.merge(name+"/"+entry, paths, outer)
		}
		if parts == nil {
			links[entry] = paths[0]
		}
		for inner, target := range parts {
			links[entry+"/"+inner] = target
		}
		split = split || parts != nil
	}
	if !split && len(folders) == 1 {
		return nil
	}
	return links
}

// isStrayName is true of what cannot be a label, as the x.h:Zone.Identifier that Windows leaves, and of
// what would make Bazel take its folder for another package.
func isStrayName(name string) bool {
	return strings.ContainsAny(name, `:\`) || strings.ContainsFunc(name, unicode.IsControl) || !utf8.ValidString(name) ||
		name == "BUILD" || name == "BUILD.bazel"
}

// canWalk is false of a link to a folder that holds it, and of a folder that is closed to this user.
func (m *headerMerger) canWalk(folder string, outer []string) bool {
	resolved := m.host.Real(folder)
	if m.walked++; m.walked > maxHeaderFolders {
		m.host.Reject(outer[0]+"/...", fmt.Errorf("it has more than the limit of %d folders", maxHeaderFolders))
		return false
	}
	return m.host.CanEnter(folder) && !slices.ContainsFunc(outer, func(walked string) bool { return host.Within(walked, resolved) })
}
