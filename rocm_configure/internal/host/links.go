package host

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// maxLinks is how many links the kernel follows in one path.
const maxLinks = 40

// Real returns path with every link resolved, or path itself where that fails.
func (h *Host) Real(path string) string {
	if r := h.resolve(path); r.err == nil {
		return r.path
	}
	return path
}

// Reach returns a path by which the kernel finds what path means. That is path itself, unless a
// sysroot gives an absolute link in it another meaning.
func (h *Host) Reach(path string) string {
	if h.underSysroot(path) && h.resolve(path).throughRoot {
		return h.Real(path)
	}
	return path
}

// Link returns the absolute path that a link names, with no further link followed, or "" for what is no link.
func (h *Host) Link(path string) string {
	target, err := h.readLink(path)
	if err != nil || filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(filepath.Dir(path), target)
}

func (h *Host) underSysroot(path string) bool { return h.sysroot != "" && Within(path, h.sysroot) }

// resolution is where a link or a path leads.
type resolution struct {
	path string
	err  error
	// throughRoot is set where the way led over an absolute link, or up from the root.
	throughRoot bool
}

func (h *Host) resolve(path string) resolution {
	r, known := h.resolved[path]
	if !known {
		r = h.followLinks(path)
		h.resolved[path] = r
	}
	return r
}

func (h *Host) readLink(path string) (string, error) {
	r, known := h.links[path]
	if !known {
		r.path, r.err = os.Readlink(path)
		h.links[path] = r
	}
	return r.path, r.err
}

func (h *Host) followLinks(path string) resolution {
	root := ""
	if h.underSysroot(path) {
		root = h.sysroot
	}
	done, links, throughRoot := "/", 0, false
	todo := strings.Split(path[len(root):], "/")
	for len(todo) > 0 {
		throughRoot = throughRoot || done == "/" && todo[0] == ".."
		next := filepath.Join(done, todo[0])
		todo = todo[1:]
		target, err := h.readLink(root + next)
		switch {
		case errors.Is(err, syscall.EINVAL): // Not a link.
			done = next
			continue
		case err != nil:
			return resolution{err: err}
		case links == maxLinks:
			return resolution{err: syscall.ELOOP}
		case filepath.IsAbs(target):
			done, throughRoot = "/", true
		}
		links++
		todo = append(strings.Split(target, "/"), todo...)
	}
	return resolution{path: filepath.Join(root, done), throughRoot: throughRoot}
}
