// Package modelapt makes packages and signed apt repositories for tests, those of the program and those with Bazel.
package modelapt

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"path"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Control spells the fields of a package from a short line: "NAME VERSION; Depends: A, B; Provides: C".
func Control(line string) string {
	parts := strings.Split(line, "; ")
	name, version, _ := strings.Cut(parts[0], " ")
	return strings.Join(append([]string{"Package: " + name, "Version: " + version, "Architecture: all"}, parts[1:]...), "\n") + "\n"
}

// Tar returns an archive. An entry is "DIRECTORY/", "LINK -> TARGET", "HARD_LINK => TARGET", "PIPE|" or
// "FILE: CONTENT". A file whose content starts with #! is executable, and setuid.
func Tar(t testing.TB, entries ...string) []byte {
	t.Helper()
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, entry := range entries {
		header, content := tar.Header{Name: entry, Typeflag: tar.TypeDir, Mode: 0o644}, ""
		if name, text, isFile := strings.Cut(entry, ": "); isFile {
			header.Typeflag, header.Name, header.Size, content = tar.TypeReg, name, int64(len(text)), text
		} else if name, target, isLink := strings.Cut(entry, " -> "); isLink {
			header.Typeflag, header.Name, header.Linkname = tar.TypeSymlink, name, target
		} else if name, target, isLink := strings.Cut(entry, " => "); isLink {
			header.Typeflag, header.Name, header.Linkname = tar.TypeLink, name, target
		} else if name, isPipe := strings.CutSuffix(entry, "|"); isPipe {
			header.Typeflag, header.Name = tar.TypeFifo, name
		}
		if strings.HasPrefix(content, "#!") {
			header.Mode = 0o4755
		}
		must(t, w.WriteHeader(&header))
		_, err := io.WriteString(w, content)
		must(t, err)
	}
	must(t, w.Close())
	return archive.Bytes()
}

// Compress compresses content as the extension of name says, if it does.
func Compress(t testing.TB, name string, content []byte) []byte {
	t.Helper()
	var packed bytes.Buffer
	var w io.WriteCloser
	var err error
	switch path.Ext(name) {
	case ".gz":
		w = gzip.NewWriter(&packed)
	case ".xz":
		w, err = xz.NewWriter(&packed)
	case ".zst":
		w, err = zstd.NewWriter(&packed)
	default:
		return content
	}
	must(t, err)
	_, err = w.Write(content)
	must(t, err)
	must(t, w.Close())
	return packed.Bytes()
}

// Deb returns a package, with a line as for Control. dataName is such as data.tar.xz. Its postinst would leave a file named ran.
func Deb(t testing.TB, line, dataName string, data []byte) []byte {
	t.Helper()
	archive := bytes.NewBufferString("!<arch>\n")
	add := func(name string, content []byte) {
		content = Compress(t, name, content)
		fmt.Fprintf(archive, "%-16s%-12d%-6d%-6d%-8s%-10d`\n", name, 0, 0, 0, "100644", len(content))
		archive.Write(content)
		archive.WriteString(strings.Repeat("\n", len(content)%2))
	}
	add("debian-binary", []byte("2.0\n"))
	add("control.tar.gz", Tar(t, "./control: "+Control(line), "./postinst: #!/bin/sh\ntouch ran\n"))
	add(dataName, data)
	return archive.Bytes()
}
