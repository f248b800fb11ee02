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
	if resolved, err := h.resolve(path); err == nil {
		return resolved
	}
	return path
}

// Reach returns a path by which the kernel finds what path means. That is path itself, unless a
// sysroot gives its absolute links another meaning.
func (h *Host) Reach(path string) string {
	if !h.underSysroot(path) {
		return path
	}
	return h.Real(path)
}

func (h *Host) underSysroot(path string) bool { return h.sysroot != "" && Within(path, h.sysroot) }

// resolution is where a link or a path leads.
type resolution struct {
	path string
	err  error
}

func remember(cache map[string]resolution, path string, find func(string) (string, error)) (string, error) {
	r, known := cache[path]
	if !known {
		r.path, r.err = find(path)
		cache[path] = r
	}
	return r.path, r.err
}

func (h *Host) resolve(path string) (string, error) { return remember(h.resolved, path, h.followLinks) }

func (h *Host) followLinks(path string) (string, error) {
	root := ""
	if h.underSysroot(path) {
		root = h.sysroot
	}
	done, links := "/", 0
	todo := strings.Split(path[len(root):], "/")
	for len(todo) > 0 {
		next := filepath.Join(done, todo[0])
		todo = todo[1:]
		target, err := remember(h.links, root+next, os.Readlink)
		switch {
		case errors.Is(err, syscall.EINVAL): // Not a link.
			done = next
			continue
		case err != nil:
			return "", err
		case links == maxLinks:
			return "", syscall.ELOOP
		case filepath.IsAbs(target):
			done = "/"
		}
		links++
		todo = append(strings.Split(target, "/"), todo...)
	}
	return filepath.Join(root, done), nil
}
