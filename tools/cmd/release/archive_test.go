package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// packTree packs the named files of a small tree, made with the given umask and time.
func packTree(t *testing.T, umask fs.FileMode, made time.Time, names ...string) []byte {
	t.Helper()
	dir := t.TempDir()
	for name, mode := range map[string]fs.FileMode{"data": 0o666, "program": 0o777} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.WriteFile(path, []byte(name), mode&^umask), os.Chtimes(path, made, made)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("data", filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	var files []file
	for _, name := range names {
		f, err := readFile(dir, name)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, f)
	}
	archive, err := pack("m-1", files)
	if err != nil {
		t.Fatal(err)
	}
	return archive
}

func TestArchiveIgnoresOrderTimeAndUmask(t *testing.T) {
	first := packTree(t, 0o022, time.Now(), "data", "link", "program")
	second := packTree(t, 0o077, time.Unix(1e9, 0), "program", "data", "link")
	if !bytes.Equal(first, second) {
		t.Errorf("the archives differ: %s and %s", integrity(first), integrity(second))
	}
}

func TestArchiveContents(t *testing.T) {
	unzipped, err := gzip.NewReader(bytes.NewReader(packTree(t, 0o077, time.Now(), "program", "link", "data")))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		content, readErr := io.ReadAll(archive)
		if err := errors.Join(err, readErr); err != nil {
			t.Fatal(err)
		}
		got = append(got, fmt.Sprintf("%s %v %d %s%s", header.Name, header.FileInfo().Mode(), header.ModTime.UTC().Year(), content, header.Linkname))
	}
	want := []string{"m-1/data -rw-r--r-- 2000 data", "m-1/link Lrw-r--r-- 2000 data", "m-1/program -rwxr-xr-x 2000 program"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestIntegrity(t *testing.T) {
	if got, want := integrity(nil), "sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU="; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
