package packed

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"maps"
	"testing"
	"testing/fstest"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

var members = fstest.MapFS{
	"a/empty": {},
	"a/text":  {Data: []byte("text")},
}

// Writes to memory cannot fail.
func samples() map[string][]byte {
	var plain, zipped bytes.Buffer
	tarWriter, zipWriter := tar.NewWriter(&plain), zip.NewWriter(&zipped)
	_ = errors.Join(tarWriter.AddFS(members), tarWriter.Close(), zipWriter.AddFS(members), zipWriter.Close())
	all := map[string][]byte{"tar": plain.Bytes(), "zip": zipped.Bytes()}
	for name, open := range map[string]func(io.Writer) (io.WriteCloser, error){
		"gzip": func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil },
		"xz":   func(w io.Writer) (io.WriteCloser, error) { return xz.NewWriter(w) },
		"zstd": func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w) },
	} {
		var packed bytes.Buffer
		w, _ := open(&packed)
		_, _ = w.Write(plain.Bytes())
		_ = w.Close()
		all[name] = packed.Bytes()
	}
	return all
}

func read(data []byte) (visited map[string]string, err error) {
	visited = map[string]string{}
	return visited, Read("file", io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), func(m Member, content *io.SectionReader) {
		if text, err := io.ReadAll(content); err == nil {
			visited[m.Path] = string(text)
		}
	})
}

func TestEveryFormat(t *testing.T) {
	for name, data := range samples() {
		if got, err := read(data); err != nil || !maps.Equal(got, map[string]string{"a/empty": "", "a/text": "text"}) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
	if _, err := read([]byte("#!/bin/sh\n")); !errors.Is(err, ErrFormat) {
		t.Errorf("a script gives %v", err)
	}
}

func TestAClaimPastTheLimitIsRefusedUnread(t *testing.T) {
	var data bytes.Buffer
	_ = tar.NewWriter(&data).WriteHeader(&tar.Header{Name: "bomb", Size: 65 << 30, Format: tar.FormatGNU})
	if _, err := read(data.Bytes()); !errors.Is(err, errSize) {
		t.Errorf("got %v", err)
	}
}

func TestEveryCutFails(t *testing.T) {
	for name, data := range samples() {
		for size := range data {
			if _, err := read(data[:size]); err == nil {
				t.Fatalf("%d of the %d bytes of the %s file pass", size, len(data), name)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, data := range samples() {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		visited, _ := read(data)
		for name, content := range visited {
			if IsArchive([]byte(content[:min(len(content), HeadSize)])) {
				t.Errorf("%q is visited, and not opened", name)
			}
		}
	})
}
