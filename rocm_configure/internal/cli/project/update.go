// Package project edits a user's MODULE.bazel and .bazelrc, and keeps every byte that it need not change.
package project

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// draftSuffix names the file that the new content is written to first.
const draftSuffix = ".rules_rocm_draft"

// Update replaces the file at path with what edit makes of it, in one step. An absent file counts as
// empty. A link stays a link, and the file keeps its mode. Runs at the same time take turns.
func Update(path string, edit func([]byte) ([]byte, error)) (changed bool, err error) {
	if _, err := os.Stat(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	// The lock is the directory's, since the file may be absent, and each run replaces it.
	parent, _ := filepath.Split(followLinks(path))
	lock, err := os.Open(parent + ".")
	if err == nil {
		defer lock.Close()
		err = unix.Flock(int(lock.Fd()), unix.LOCK_EX)
	}
	if err != nil {
		return false, fmt.Errorf("cannot lock the directory of %s: %w", path, err)
	}
	// Runs take turns, so a draft that is there now is that of a run that was killed.
	_ = os.Remove(followLinks(path) + draftSuffix)
	content, info, err := read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	edited, err := edit(bytes.Clone(content))
	if err != nil || bytes.Equal(edited, content) {
		return false, err
	}
	// A rename would succeed, and root may write anything. Neither is what the owner of such a file meant.
	if info != nil && (info.Mode()&0o222 == 0 || unix.Access(path, unix.W_OK) != nil) {
		return false, fmt.Errorf("%s is read-only, and is left as it was. Make it writable, and run this again", path)
	}
	if err := replace(followLinks(path), edited, info); err != nil {
		return false, fmt.Errorf("cannot write %s, which is left as it was: %w", path, err)
	}
	return true, nil
}

// read refuses what would block or never end, such as a FIFO.
func read(path string) ([]byte, fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, nil, fmt.Errorf("%s is not a regular file", path)
	}
	content, err := os.ReadFile(path)
	return content, info, err
}

// followLinks returns the file that a write to path would reach, even if it does not exist yet.
// Update's Stat has ruled out a loop.
func followLinks(path string) string {
	for {
		target, err := os.Readlink(path)
		if err != nil {
			return path
		}
		if !filepath.IsAbs(target) {
			// Not Join, which would undo a ".." that the kernel takes after a link.
			directory, _ := filepath.Split(path)
			target = directory + target
		}
		path = target
	}
}

// replace writes content beside path and renames it. old is nil for a new file.
func replace(path string, content []byte, old fs.FileInfo) error {
	draft, err := os.OpenFile(path+draftSuffix, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return errors.Unwrap(err)
	}
	if err = errors.Join(fill(draft, content, old), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	return nil
}

func fill(draft *os.File, content []byte, old fs.FileInfo) error {
	if old != nil {
		// Only root can give a file away, and only root needs to: in a container, on a user's checkout.
		owner := old.Sys().(*syscall.Stat_t)
		_ = draft.Chown(int(owner.Uid), int(owner.Gid))
		if err := draft.Chmod(old.Mode()); err != nil {
			return err
		}
	}
	if _, err := draft.Write(content); err != nil {
		return err
	}
	return draft.Sync()
}
