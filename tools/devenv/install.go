package devenv

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// ErrUnavailable is wrapped where this host has no package source for what was asked.
var ErrUnavailable = errors.New("not available on this host")

// MaySkip reports whether a test may be skipped for err: this host cannot have what it needs, and is not CI.
func MaySkip(err error) bool { return errors.Is(err, ErrUnavailable) && os.Getenv("CI") == "" }

// install returns the cache's directory name, which build makes anew unless an earlier call finished
// it with the same spec.
func install(name, spec string, build func(dir string) error) (string, error) {
	dir := filepath.Join(CacheDir(), name)
	marker := dir + ".ready"
	unlock, err := lock(name)
	if err != nil {
		return "", err
	}
	defer unlock()

	if done, err := os.ReadFile(marker); err == nil && strings.TrimSpace(string(done)) == spec && exists(dir) {
		return dir, nil
	}
	if err := os.Remove(marker); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if err := discard(dir); err != nil {
		return "", err
	}
	if err := build(dir); err != nil {
		return "", fmt.Errorf("installing %s: %w", name, err)
	}
	return dir, os.WriteFile(marker, []byte(spec+"\n"), 0o644)
}

// discard removes an earlier install. The files of a Debian root belong to root.
func discard(dir string) error {
	var info unix.Stat_t
	if unix.Lstat(dir, &info) == nil && info.Uid == 0 {
		return run(asRoot("rm", "-rf", "--one-file-system", dir))
	}
	return RemoveAll(dir)
}

// lock waits until no other process or goroutine holds name. go test runs packages side by side.
func lock(name string) (unlock func(), err error) {
	if err := os.MkdirAll(CacheDir(), 0o755); err != nil {
		return nil, err
	}
	file, err := os.Create(filepath.Join(CacheDir(), name+".lock"))
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(file.Fd()), unix.LOCK_EX); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() { _ = file.Close() }, nil
}

func announce(what, where string) {
	fmt.Fprintf(os.Stderr, "rules_rocm: installing %s into %s\n", what, where)
}
