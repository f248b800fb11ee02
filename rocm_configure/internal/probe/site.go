package probe

import (
	"fmt"
	"slices"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
)

// site is where the install lies. With no prefixes, there is none.
type site struct {
	*finder
	prefixes []string
	source   string
	// root is HIP's prefix. archiveRoot is set where the install is a pinned archive.
	root, archiveRoot string
	// locked is set where that archive is the packages of a lock.
	locked bool
	// chosen are the directories that were given or discovered. One may stand for other prefixes than itself.
	chosen []string
}

func (at site) found() bool { return len(at.prefixes) > 0 }

// owns reports whether path lies in one of the install's prefixes.
func (at site) owns(path string) bool {
	resolved := at.host.Real(path)
	isLocal := host.Within(resolved, at.host.Rooted("/usr/local"))
	return slices.ContainsFunc(at.prefixes, func(prefix string) bool {
		// /usr/local is no part of an install in /usr.
		return host.Within(resolved, at.host.Real(prefix)) && (!isLocal || prefix != at.host.Rooted("/usr"))
	})
}

// where names the install in a message. An archive's path differs between machines.
func (at site) where() string {
	switch {
	case at.locked:
		return "the lock's packages"
	case at.archiveRoot != "":
		return "the pinned archive"
	case len(at.prefixes) > 1:
		return fmt.Sprintf("%s or its %d other prefixes", at.root, len(at.prefixes)-1)
	}
	return at.prefixes[0]
}
