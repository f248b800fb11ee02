// Package apt reads the indexes of apt repositories, and verifies them.
package apt

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/download"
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
		return Source{}, fmt.Errorf("it needs a suite and a component, or for a flat repository only a directory such as ./. %s", form)
	}
	address.Path, address.RawPath, address.OmitHost = strings.TrimRight(address.Path, "/"), "", false
	return Source{address, words[1], words[2:]}, nil
}

func canFetch(address *url.URL) bool {
	return address.Scheme == "file" && path.IsAbs(address.Path) || slices.Contains([]string{"http", "https"}, address.Scheme) && address.Host != ""
}

// CheckCredentials refuses a line in which a part of a password would pass for the host, the path or the suite.
func CheckCredentials(line string) error {
	source, err := ParseSource(line)
	if err != nil || source.url.Scheme == "file" {
		return err
	}
	if _, rest, _ := strings.Cut(line, "//"); download.HasStrayAt(rest) {
		return errors.New("it has an @ after the host's name. " + download.EncodeCredentials)
	}
	return nil
}

// String returns the line in one spelling, and with no secret.
func (s Source) String() string {
	return strings.Join(append([]string{download.Public(s.url), s.suite}, s.components...), " ")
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
