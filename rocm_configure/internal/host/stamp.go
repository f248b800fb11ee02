package host

import (
	"fmt"
	"syscall"

	"golang.org/x/sys/unix"
)

// Stamp returns text that changes whenever the file at path does. It has all that Bazel itself compares to see a
// change, and whether this user may read the file.
func Stamp(path string) string {
	var stat syscall.Stat_t
	if syscall.Stat(path, &stat) != nil {
		return "absent"
	}
	return fmt.Sprintf("%d %d %d %d %v", stat.Ino, stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano(), unix.Access(path, unix.R_OK) == nil)
}

// watchContent is for a file that is about to be read or run. So a change while that lasts shows in its stamp too.
func (h *Host) watchContent(path string) {
	if e := h.watch(path); e.kind == file && e.size > maxWatchedSize && h.stamps[path] == "" && h.readable(path) {
		h.stamps[path] = Stamp(h.Reach(path))
	}
}
