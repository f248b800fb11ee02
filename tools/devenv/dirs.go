// Package devenv sets up what the tests and tools run on: Bazel, real ROCm installs, and Debian
// roots to hold them. Each is installed into the user's cache when it is first asked for.
package devenv

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

var checkoutDir = sync.OnceValues(func() (string, error) {
	start, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, "go.mod")) && exists(filepath.Join(dir, "tools", "devenv")) {
			return dir, nil
		}
	}
	return "", fmt.Errorf("%s is not in a checkout of rules_rocm", start)
})

// CheckoutDir returns the root of the checkout that holds the working directory.
func CheckoutDir() (string, error) { return checkoutDir() }

// CacheDir returns the directory that everything is installed into. It ends the program where the
// environment names no home, as nothing here can work without one.
func CacheDir() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		fmt.Fprintln(os.Stderr, "rules_rocm:", err)
		os.Exit(1)
	}
	return filepath.Join(dir, "rules_rocm")
}

// ScratchDir makes a fresh directory that every Machine sees. It is not in /tmp, which Bazel's sandbox hides.
func ScratchDir(name string) (string, error) {
	parent := filepath.Join(CacheDir(), "scratch")
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, name+"-")
}

// RemoveAll is os.RemoveAll for a tree with read-only directories, such as Bazel's outputs.
func RemoveAll(dir string) error {
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return os.Chmod(path, 0o700)
	})
	if removeErr := os.RemoveAll(dir); removeErr != nil {
		return errors.Join(err, removeErr)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// writeFiles writes each text at its path below dir.
func writeFiles(dir string, files map[string]string) error {
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}
