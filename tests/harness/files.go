package harness

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness/check"
	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

// Exists reports whether there is a file or directory.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Resolved returns a path with its links followed.
func Resolved(t *testing.T, path string) string {
	t.Helper()
	target, err := filepath.EvalSymlinks(path)
	check.NoError(t, err)
	return target
}

// TempDir returns a directory that every machine sees, until the test ends.
func TempDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp(Scratch, "")
	check.NoError(t, err)
	t.Cleanup(func() { check.NoError(t, devenv.RemoveAll(dir)) })
	return dir
}

// ReadFile returns a file's content.
func ReadFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	check.NoError(t, err)
	return string(content)
}

// WriteFile makes a script executable.
func WriteFile(t *testing.T, path, content string) {
	t.Helper()
	mode := os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	check.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check.NoError(t, os.WriteFile(path, []byte(content), mode))
}

// ReplaceInFile edits a file, which must have the old text.
func ReplaceInFile(t *testing.T, path, old, replacement string) {
	t.Helper()
	content := ReadFile(t, path)
	check.Mentions(t, content, old)
	WriteFile(t, path, strings.ReplaceAll(content, old, replacement))
}
