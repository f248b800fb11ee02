// Package apt reads the indexes of apt repositories, and verifies them.
package apt

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
)

// Source is a repository, as a line of sources.list names it.
type Source struct {
	url *url.URL
	// suite ends in a slash for a flat repository, which has no components.
	suite      string
	components []string
}

// ParseSource reads "URL SUITE COMPONENT...". A line pasted from sources.list may keep its "deb".
func ParseSource(line string) (Source, error) {
	words := strings.Fields(line)
	if len(words) > 0 && words[0] == "deb" {
		words = words[1:]
	}
	const form = "Write 'URL SUITE COMPONENT', in quotes, such as 'https://deb.debian.org/debian sid main'"
	if len(words) == 0 {
		return Source{}, fmt.Errorf("it is empty. %s", form)
	}
	address, err := url.Parse(words[0])
	switch {
	case strings.HasPrefix(words[0], "["):
		return Source{}, fmt.Errorf("it has options in brackets. Use --keyring or --trusted for those. %s", form)
	case err != nil || !canFetch(address):
		return Source{}, fmt.Errorf("it starts with no http, https or file URL. %s", form)
	case len(words) < 2 || strings.HasSuffix(words[1], "/") != (len(words) == 2):
		return Source{}, fmt.Errorf("it needs a suite and a component, or for a flat repository only a folder such as ./. %s", form)
	}
	address.Path, address.RawPath, address.OmitHost = strings.TrimRight(address.Path, "/"), "", false
	return Source{address, words[1], words[2:]}, nil
}

func canFetch(address *url.URL) bool {
	return address.Scheme == "file" && path.IsAbs(address.Path) || slices.Contains([]string{"http", "https"}, address.Scheme) && address.Host != ""
}

// String returns the line in one spelling, and with no password.
func (s Source) String() string {
	return strings.Join(append([]string{public(s.url), s.suite}, s.components...), " ")
}

func public(address *url.URL) string {
	bare := *address
	bare.User = nil
	return bare.String()
}

func (s Source) isFlat() bool { return len(s.components) == 0 }

// file returns the address of a path from the repository's top.
func (s Source) file(elements ...string) *url.URL {
	address := *s.url
	address.Path = path.Join("/", address.Path, path.Join(elements...))
	return &address
}

// listed returns the address of a path as the Release file lists it.
func (s Source) listed(name string) *url.URL {
	if s.isFlat() {
		return s.file(s.suite, name)
	}
	return s.file("dists", s.suite, name)
}
