package bridge

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
)

// watcher is what rocm/private/repositories/watcher.bzl tells a step.
type watcher struct {
	Bazel      string `json:"bazel"`
	RecordFile string `json:"record"`
	Token      string `json:"token"`
}

// record is what a probe saw of the inputs that Bazel does not watch, and the token that its configuration has.
type record struct {
	Bazel, Token     string
	Stamps, Listings map[string]string
}

// take records the large files and the listings, and leaves the other inputs to Bazel. It also records the paths that could
// not be used, since Bazel cannot watch what it may not read.
func (w watcher) take(inputs *host.Inputs, problems map[string]error) error {
	r := record{w.Bazel, w.Token, inputs.Stamps, map[string]string{}}
	for path := range problems {
		r.Stamps[path] = cmp.Or(r.Stamps[path], host.Stamp(path))
	}
	for _, dir := range inputs.Listings {
		r.Listings[dir] = digestOfNames(dir)
	}
	inputs.Stamps, inputs.Listings = nil, []string{}
	return files.WriteJSON(w.RecordFile, r)
}

func (r record) holds() bool {
	for path, stamp := range r.Stamps {
		if host.Stamp(path) != stamp {
			return false
		}
	}
	for dir, digest := range r.Listings {
		if digestOfNames(dir) != digest {
			return false
		}
	}
	return true
}

func digestOfNames(dir string) string {
	f, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return "absent"
	}
	defer f.Close()
	// A listing that is cut short differs from the whole one.
	names, _ := f.Readdirnames(-1)
	slices.Sort(names)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(names, "/"))))
}

// writeToken keeps the token only where a record shows that nothing has changed. Another Bazel may take no shortcuts.
func writeToken(recordFile, bazel, tick string) error {
	var r record
	if files.ReadJSON(recordFile, &r) != nil || r.Bazel != bazel || !r.holds() {
		r.Token = rand.Text()
	}
	return errors.Join(write("token", r.Token), writeTick(tick))
}

// writeTick changes the file that has a repository made again in the next command.
func writeTick(path string) error { return write(path, rand.Text()) }
