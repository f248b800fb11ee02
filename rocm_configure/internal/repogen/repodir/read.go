package repodir

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install/format"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/repogen"
)

// Diff returns what Replace would change, as a unified diff. It is empty where dir is current.
func Diff(dir string, files []repogen.File) (string, error) {
	paths, err := ownFiles(dir)
	if err != nil {
		return "", err
	}
	old, current := map[string]string{}, map[string]string{}
	for _, path := range paths {
		f := repogen.File{Path: path}
		if f.Link, err = os.Readlink(filepath.Join(dir, path)); err != nil {
			if f.Content, err = readFile(filepath.Join(dir, path)); err != nil {
				return "", err
			}
		}
		old[path] = text(f)
	}
	for _, f := range files {
		current[f.Path] = text(f)
	}
	all := slices.AppendSeq(paths, maps.Keys(current))
	slices.Sort(all)
	var changes []byte
	for _, path := range slices.Compact(all) {
		changes = append(changes, diff.Diff("old/"+path, []byte(old[path]), "new/"+path, []byte(current[path]))...)
	}
	return string(changes), nil
}

// readFile refuses what would block or never end, such as a FIFO.
func readFile(path string) ([]byte, error) {
	const maxSize = 16 << 20
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxSize) {
		return nil, fmt.Errorf("%s is not a regular file of at most %d MiB. Delete it", path, maxSize>>20)
	}
	return os.ReadFile(path)
}

// text is a file as it is compared. A checkout with CRLF has not drifted.
func text(f repogen.File) string {
	if f.Link != "" {
		return "link to " + f.Link + "\n"
	}
	return strings.ReplaceAll(string(f.Content), "\r\n", "\n")
}

// HoldsROCm reports whether dir was generated for an install, and not with ROCm off.
func HoldsROCm(dir string) bool {
	manifest, _ := Manifest(dir)
	_, configured := manifest.Versions["rocm"]
	return configured
}

// Manifest returns what a generated directory tells of itself.
func Manifest(dir string) (format.Manifest, error) {
	content, _ := readFile(filepath.Join(dir, format.ManifestName))
	return format.ParseManifest(string(content))
}
