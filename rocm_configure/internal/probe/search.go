package probe

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
)

// finder looks for files. It keeps what it has read, only so as not to read that again.
type finder struct {
	host *host.Host
	rows catalog.Table
	// libraries holds each ELF file by path. A file that is of no use is nil.
	libraries  map[string]*library
	located    map[libraryKey]*library
	loaderDirs []string
	// spackPrefixes maps the hash of a package to its prefix.
	spackPrefixes map[string]string
	// spackStores are those whose index has been read.
	spackStores map[string]bool
}

func newFinder(h *host.Host, rows catalog.Table) *finder {
	return &finder{
		host: h, rows: rows, libraries: map[string]*library{}, located: map[libraryKey]*library{},
		spackPrefixes: map[string]string{}, spackStores: map[string]bool{},
	}
}

// files returns those of the places below prefixes that are files, by prefix and then by place.
func (f *finder) files(prefixes []string, places ...string) []string {
	var found []string
	for _, prefix := range prefixes {
		for _, place := range places {
			if path := filepath.Join(prefix, place); f.host.IsFile(path) {
				found = append(found, path)
			}
		}
	}
	return found
}

// dirs is files for directories. It tries numbers for "{N}", highest first, so that no large directory is listed.
func (f *finder) dirs(prefixes []string, places ...string) []string {
	const lowest, highest = 8, 40
	var found []string
	add := func(path string) {
		if f.host.IsDir(path) && !slices.Contains(found, path) {
			found = append(found, path)
		}
	}
	for _, prefix := range prefixes {
		for _, place := range places {
			before, after, numbered := strings.Cut(place, "{N}")
			if !numbered {
				add(filepath.Join(prefix, place))
				continue
			}
			parent, stem := filepath.Split(before)
			parent = filepath.Join(prefix, parent)
			for n := highest; n >= lowest; n-- {
				if name := stem + strconv.Itoa(n); f.host.Guess(parent, name) {
					add(filepath.Join(parent, name+after))
				}
			}
		}
	}
	return found
}

// glob returns what matches pattern below root, relative to root.
func (f *finder) glob(root, pattern string) []string {
	matches := []string{""}
	for element := range strings.SplitSeq(strings.TrimPrefix(pattern, "/"), "/") {
		var next []string
		for _, match := range matches {
			names := []string{element}
			if strings.Contains(element, "*") {
				names = f.host.List(filepath.Join(root, match))
			}
			for _, name := range names {
				if ok, _ := filepath.Match(element, name); ok && f.host.Exists(filepath.Join(root, match, name)) {
					next = append(next, filepath.Join(match, name))
				}
			}
		}
		matches = next
	}
	return matches
}
