// Package host reads the machine, and remembers all that it was asked, so that Bazel can watch it.
package host

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Host is one look at the file system and the environment. It caches, so it does not see later changes.
type Host struct {
	sysroot   string
	lookupEnv func(string) (string, bool)

	entries  map[string]entry
	links    map[string]resolution
	resolved map[string]resolution
	problems map[string]error

	paths, listings, variables map[string]bool

	buffer [16 << 10]byte
}

// Inputs is all that the answers so far depend on.
type Inputs struct {
	// Paths matter by their content if they are files, and else by whether they exist.
	Paths []string `json:"paths"`
	// Listings are directories that matter by the names in them.
	Listings  []string `json:"listings"`
	Variables []string `json:"variables"`
}

// New returns a Host. With a sysroot, absolute links below it are read as if it were the root.
func New(sysroot string, lookupEnv func(string) (string, bool)) *Host {
	return &Host{
		sysroot: strings.TrimSuffix(sysroot, "/"), lookupEnv: lookupEnv,
		entries: map[string]entry{}, links: map[string]resolution{}, resolved: map[string]resolution{}, problems: map[string]error{},
		paths: map[string]bool{}, listings: map[string]bool{}, variables: map[string]bool{},
	}
}

// HasSysroot reports whether a directory stands in for the root.
func (h *Host) HasSysroot() bool { return h.sysroot != "" }

// Unrooted returns a look at the machine itself, with the same variables. With no sysroot, that is h.
func (h *Host) Unrooted() *Host {
	if !h.HasSysroot() {
		return h
	}
	return New("", h.lookupEnv)
}

// Rooted returns the host's path for an absolute path of the system being probed.
func (h *Host) Rooted(path string) string { return filepath.Join(h.sysroot, filepath.Clean(path)) }

// LookupEnv returns a variable as it is set.
func (h *Host) LookupEnv(name string) (string, bool) {
	h.variables[name] = true
	return h.lookupEnv(name)
}

// Getenv returns a variable without surrounding white space, and "" for one that is not set.
func (h *Host) Getenv(name string) string {
	value, _ := h.LookupEnv(name)
	return strings.TrimSpace(value)
}

// Inputs returns what has been asked so far, sorted.
func (h *Host) Inputs() Inputs {
	sorted := func(set map[string]bool) []string { return append([]string{}, slices.Sorted(maps.Keys(set))...) }
	return Inputs{sorted(h.paths), sorted(h.listings), sorted(h.variables)}
}

// Problems maps each path that is there but could not be used to the reason.
func (h *Host) Problems() map[string]error { return h.problems }

// Reject records that the content at path is of no use. A file's repair is then seen, however large it is.
func (h *Host) Reject(path string, reason error) {
	h.problems[path] = reason
	h.watchContent(path)
}

// Within reports whether path is dir or lies below it, by their names alone.
func Within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}
