// Package stub stands in for the host's shared libraries in a link. Bazel reads each input of an action
// in full after every restart, and ROCm's libraries have gigabytes. So it is shown only a stamp of each, and
// one action, which runs when the stamp changes, makes a small library with the same symbols, and a digest.
package stub

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
)

// Stamp returns text that changes whenever the file at path does, and that leads Make to it.
func Stamp(path string) string {
	// A file that is missing is for Make to report, in the builds that need it.
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return host.Stamp(path) + "\n" + path
}

// Make writes the stub and the digest of the library that a file with its Stamp names.
// Both follow from the library's content alone, so machines with the same ROCm share links and tests in a cache.
func Make(stampFile, stubFile, digestFile string) error {
	stamp, err := os.ReadFile(stampFile)
	if err != nil {
		return err
	}
	_, path, _ := strings.Cut(string(stamp), "\n")
	if err := WriteDigest(path, digestFile); err != nil {
		return err
	}
	library, err := os.Open(path)
	if err != nil {
		return err
	}
	defer library.Close()
	info, err := library.Stat()
	if err != nil {
		return err
	}
	stub, err := interfaceOf(io.NewSectionReader(library, 0, info.Size()))
	if err != nil {
		return fmt.Errorf("%s cannot be linked: %w. Install it again", path, err)
	}
	return os.WriteFile(stubFile, stub, 0o666)
}

// WriteDigest writes the SHA-256 of the library at path.
func WriteDigest(path, digestFile string) error {
	library, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("a library of ROCm cannot be read: %w. Install it again", err)
	}
	defer library.Close()
	digest := sha256.New()
	if _, err := io.Copy(digest, library); err != nil {
		return err
	}
	return os.WriteFile(digestFile, fmt.Appendf(nil, "%x\n", digest.Sum(nil)), 0o666)
}
