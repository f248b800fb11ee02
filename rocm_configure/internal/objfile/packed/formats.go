package packed

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/xi2/xz"
)

const (
	// HeadSize is how much of a file's start tells its format: one block of a tar file.
	HeadSize = 512
	// maxWindow is the memory that a compression may ask for. It is enough for zstd --ultra -22 and for xz -9.
	maxWindow = 128 << 20
)

type format string

const formatTar, formatZip, formatDeb format = "tar", "zip", "deb"

// magics include formats that cannot be opened, so that those are not taken for data without device code.
var magics = map[string]format{
	"PK\x03\x04": formatZip, "PK\x05\x06": formatZip, "!<arch>\ndebian-binary": formatDeb,
	"\x1f\x8b\x08": "gzip", "\x28\xb5\x2f\xfd": "zstd", "\xfd7zXZ\x00": "xz",
	"\x04\x22\x4d\x18": "lz4", "\x02\x21\x4c\x18": "lz4", "LZIP\x01": "lzip", "\x89LZO\x00": "lzop", "\x1f\x9d\x90": "compress",
	"\x5d\x00\x00\x80\x00\xff": "lzma", "7z\xbc\xaf\x27\x1c": "7z", "Rar!\x1a\x07": "RAR", "\xed\xab\xee\xdb": "RPM", "hsqs": "SquashFS",
}

var (
	bzip2Start = regexp.MustCompile(`^BZh[1-9]1AY&SY`)
	// archiveName leaves out hidden files, such as the ._a.zip of macOS and the .wh.a.zip of an image's layer.
	archiveName = regexp.MustCompile(`(^|/)[^./][^/]*\.(tar(\.(gz|xz|zst|bz2|lzma|br))?|tgz|whl|zip|deb)$`)
)

// IsArchive reports whether a file that starts so is compressed, or is an archive other than a static library.
func IsArchive(head []byte) bool { return formatOf(head) != "" }

func formatOf(head []byte) format {
	const ustarOffset = 257
	text := string(head)
	if len(head) == HeadSize {
		// The oldest format and a volume's label have no magic number, only a header with a checksum.
		_, err := tar.NewReader(bytes.NewReader(head)).Next()
		if err == nil || errors.Is(err, io.ErrUnexpectedEOF) || text[ustarOffset:][:6] == "ustar\x00" || text[ustarOffset:][:8] == "ustar  \x00" {
			return formatTar
		}
	}
	for magic, f := range magics {
		if strings.HasPrefix(text, magic) {
			return f
		}
	}
	switch {
	case bzip2Start.MatchString(text):
		return "bzip2"
	case len(text) > 4 && text[0]>>4 == 5 && text[1:4] == "\x2a\x4d\x18":
		// A skippable frame, which pzstd starts with.
		return "zstd"
	}
	return ""
}

func decompress(f format, stream io.Reader) (io.Reader, error) {
	switch f {
	case "gzip":
		return gzip.NewReader(stream)
	case "zstd":
		// With a concurrency of 1 it starts no goroutine, and so needs no Close. Lowmem would move the window for each MiB.
		return zstd.NewReader(stream, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxWindow(maxWindow))
	case "xz":
		return xz.NewReader(stream, maxWindow)
	case "bzip2":
		return bzip2.NewReader(stream), nil
	}
	return nil, fmt.Errorf("it is in the %s format, which rules_rocm cannot open. Unpack it, and name its files", f)
}

// explain rewords those errors of the libraries that do not tell the cause.
func explain(err error) error {
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, xz.ErrBuf):
		return errCutOff
	case errors.Is(err, zip.ErrFormat):
		return errors.New("it is a zip file that is cut off or damaged")
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded), errors.Is(err, xz.ErrMemlimit):
		return fmt.Errorf("its compression has a window of more than the limit of %d MiB, as from zstd --long=31. Decompress it first", maxWindow>>20)
	}
	return err
}
