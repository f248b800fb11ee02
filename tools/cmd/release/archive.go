package main

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"path"
	"slices"
	"time"
)

// packedTime is every file's time. It is not zero, which tar warns of.
var packedTime = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// file holds all that a release keeps of a file: no owner, no time, and one bit of its mode.
type file struct {
	name       string
	content    []byte
	executable bool
	linkTarget string
}

// pack returns a .tar.gz with files, in the order of their names, below the directory prefix.
func pack(prefix string, files []file) ([]byte, error) {
	var packed bytes.Buffer
	compressor, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	if err != nil {
		return nil, err
	}
	archive := tar.NewWriter(compressor)
	for _, f := range slices.SortedFunc(slices.Values(files), func(a, b file) int { return cmp.Compare(a.name, b.name) }) {
		header := &tar.Header{Name: path.Join(prefix, f.name), Size: int64(len(f.content)), Mode: 0o644, ModTime: packedTime}
		if f.executable {
			header.Mode = 0o755
		}
		if f.linkTarget != "" {
			header.Typeflag, header.Linkname = tar.TypeSymlink, f.linkTarget
		}
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(f.content); err != nil {
			return nil, err
		}
	}
	err = errors.Join(archive.Close(), compressor.Close())
	return packed.Bytes(), err
}

// integrity returns the Subresource Integrity string that Bazel checks a download against.
func integrity(content []byte) string {
	sum := sha256.Sum256(content)
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
