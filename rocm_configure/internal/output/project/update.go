// Package project edits a user's MODULE.bazel and .bazelrc, and keeps every byte that it need not change.
package project

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Update replaces the file at path with what edit makes of it, in one step. An absent file counts as
// empty. A link stays a link, and the file keeps its mode.
func Update(path string, edit func([]byte) ([]byte, error)) (changed bool, err error) {
	var content []byte
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return false, err
	case !info.Mode().IsRegular():
		return false, fmt.Errorf("%s is not a regular file", path)
	default:
		if content, err = os.ReadFile(path); err != nil {
			return false, err
		}
	}
	edited, err := edit(bytes.Clone(content))
	if err != nil || bytes.Equal(edited, content) {
		return false, err
	}
	if err := replace(followLinks(path), edited, info); err != nil {
		return false, fmt.Errorf("cannot write %s, which is left as it was: %w", path, err)
	}
	return true, nil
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
			folder, _ := filepath.Split(path)
			target = folder + target
		}
		path = target
	}
}

// replace writes content beside path and renames it. old is nil for a new file.
func replace(path string, content []byte, old fs.FileInfo) error {
	draft, err := os.OpenFile(path+"."+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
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
