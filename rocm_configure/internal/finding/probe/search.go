package probe

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// files returns those of the places below prefixes that are files, by prefix and then by place.
func (p *prober) files(prefixes []string, places ...string) []string {
	var found []string
	for _, prefix := range prefixes {
		for _, place := range places {
			if path := filepath.Join(prefix, place); p.host.IsFile(path) {
				found = append(found, path)
			}
		}
	}
	return found
}

// dirs is files for folders. It tries numbers for "{N}", highest first, so that no large folder is listed.
func (p *prober) dirs(prefixes []string, places ...string) []string {
	const lowest, highest = 8, 40
	var found []string
	add := func(path string) {
		if p.host.IsDir(path) && !slices.Contains(found, path) {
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
				if name := stem + strconv.Itoa(n); p.host.Guess(parent, name) {
					add(filepath.Join(parent, name+after))
				}
			}
		}
	}
	return found
}

// glob returns what matches pattern below root, relative to root.
func (p *prober) glob(root, pattern string) []string {
	matches := []string{""}
	for element := range strings.SplitSeq(strings.TrimPrefix(pattern, "/"), "/") {
		var next []string
		for _, match := range matches {
			names := []string{element}
			if strings.Contains(element, "*") {
				names = p.host.List(filepath.Join(root, match))
			}
			for _, name := range names {
				if ok, _ := filepath.Match(element, name); ok && p.host.Exists(filepath.Join(root, match, name)) {
					next = append(next, filepath.Join(match, name))
				}
			}
		}
		matches = next
	}
	return matches
}
