package packed

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

var members = fstest.MapFS{
	"a/empty":  {},
	"a/large":  {Data: []byte("wanted" + strings.Repeat("0123456789", chunkSize/4))},
	"a/other":  {Data: []byte("other")},
	"a/wanted": {Data: []byte("wanted")},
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
	r := Reader{
		Wants: func(head []byte) bool { return bytes.HasPrefix(head, []byte("wanted")) },
		Visit: func(name string, content *io.SectionReader) error {
			text, err := io.ReadAll(content)
			visited[name] = string(text)
			return err
		},
	}
	return visited, r.Read(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
}

func TestEveryFormat(t *testing.T) {
	for name, data := range samples() {
		if got, err := read(data); err != nil || len(got) != 2 || got["a/wanted"] != "wanted" || got["a/large"] != string(members["a/large"].Data) {
			t.Errorf("%s: got %d members, %v", name, len(got), err)
		}
		if _, err := read(data[:len(data)/2]); err == nil {
			t.Errorf("half of the %s file passes", name)
		}
	}
	if _, err := read([]byte("#!/bin/sh\n")); !errors.Is(err, ErrFormat) {
		t.Errorf("a script gives %v", err)
	}
}

func TestClaimsPastALimitAreRefusedUnread(t *testing.T) {
	for size, want := range map[int64]string{5 << 30: "limit of 4 GiB", 65 << 30: "limit of 64 GiB"} {
		var data bytes.Buffer
		w := tar.NewWriter(&data)
		_ = w.WriteHeader(&tar.Header{Name: "bomb", Size: size, Format: tar.FormatGNU})
		fmt.Fprint(w, strings.Repeat("wanted", 10))
		if _, err := read(data.Bytes()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, data := range samples() {
		f.Add(data[:min(len(data), 8000)])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		visited, _ := read(data)
		for name, content := range visited {
			if !strings.HasPrefix(content, "wanted") {
				t.Errorf("%q is visited, with %.20q", name, content)
			}
		}
	})
}
