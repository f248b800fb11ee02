// Package packed reads the members of wheels and tar files, in memory.
package packed

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// Limits on what a file may claim.
const (
	maxMembers = 1 << 18
	// maxMemberSize is for a member that is wanted, and so is held whole. maxTotalSize is for all that is unpacked.
	maxMemberSize = 4 << 30
	maxTotalSize  = 64 << 30
	maxZstdWindow = 128 << 20
	// HeadSize is how much of a member's start tells whether it is wanted.
	HeadSize = 32
)

const (
	zipMagic       = "PK\x03\x04"
	tarMagic       = "ustar"
	tarMagicOffset = 257
)

// ErrFormat is the error for a file of another kind.
var ErrFormat = errors.New("it is neither a wheel nor a tar file")

// Reader visits those regular members whose start it Wants.
type Reader struct {
	Wants func(head []byte) bool
	Visit func(name string, content *io.SectionReader) error

	members int
	total   uint64
}

// Read reads a zip file, or a tar file that is plain or compressed with gzip, zstd, xz or bzip2.
func (r *Reader) Read(file *io.SectionReader) error {
	head := make([]byte, len(zipMagic))
	if _, err := file.ReadAt(head, 0); err == nil && string(head) == zipMagic {
		return r.readZip(file)
	}
	stream, err := unpacking(bufio.NewReader(file))
	if err != nil {
		return err
	}
	buffered := bufio.NewReader(stream)
	if start, _ := buffered.Peek(tarMagicOffset + len(tarMagic)); !bytes.HasSuffix(start, []byte(tarMagic)) {
		return ErrFormat
	}
	return r.readTar(buffered)
}

func unpacking(file *bufio.Reader) (io.Reader, error) {
	head, _ := file.Peek(tarMagicOffset + len(tarMagic))
	switch has := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }; {
	case bytes.HasSuffix(head, []byte(tarMagic)):
	case has("\x1f\x8b"):
		return gzip.NewReader(file)
	case has("\x28\xb5\x2f\xfd"):
		// With a concurrency of 1 it starts no goroutine, and so needs no Close.
		return zstd.NewReader(file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	case has("\xfd7zXZ\x00"):
		return xz.NewReader(file)
	case has("BZh"):
		return bzip2.NewReader(file), nil
	}
	return file, nil
}

func (r *Reader) readZip(file *io.SectionReader) error {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return err
	}
	for _, member := range archive.File {
		if !member.Mode().IsRegular() {
			continue
		}
		content, err := member.Open()
		if err == nil {
			err = errors.Join(r.readMember(member.Name, member.UncompressedSize64, content), content.Close())
		}
		if err != nil {
			return fmt.Errorf("member %.200q: %w", member.Name, err)
		}
	}
	return nil
}

func (r *Reader) readTar(stream io.Reader) error {
	for archive := tar.NewReader(stream); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		// Links and directories have no content, and count as members all the same.
		if err := r.readMember(header.Name, uint64(header.Size), archive); err != nil {
			return fmt.Errorf("member %.200q: %w", header.Name, err)
		}
	}
}

func (r *Reader) readMember(name string, size uint64, member io.Reader) error {
	r.members, r.total = r.members+1, r.total+min(size, math.MaxInt64)
	switch {
	case r.members > maxMembers:
		return fmt.Errorf("it is past the limit of %d members", maxMembers)
	case r.total > maxTotalSize:
		return fmt.Errorf("with it, the members claim more than the limit of %d GiB", maxTotalSize>>30)
	}
	buffered := bufio.NewReaderSize(member, HeadSize)
	head, err := buffered.Peek(HeadSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if !r.Wants(head) {
		return nil
	}
	if size > maxMemberSize {
		return fmt.Errorf("it claims %d bytes, more than the limit of %d GiB. Unpack it, and name the file", size, maxMemberSize>>30)
	}
	// The memory grows with what is really there. Reading to the end has zip check the sum.
	var content chunks
	if _, err := io.Copy(&content, buffered); err != nil {
		return err
	}
	return r.Visit(name, io.NewSectionReader(&content, 0, content.size))
}

// chunks holds a member without ever copying it to grow.
type chunks struct {
	parts [][]byte
	size  int64
}

const chunkSize = 1 << 20

func (c *chunks) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		if c.size%chunkSize == 0 {
			c.parts = append(c.parts, make([]byte, chunkSize))
		}
		n := copy(c.parts[len(c.parts)-1][c.size%chunkSize:], rest)
		rest, c.size = rest[n:], c.size+int64(n)
	}
	return len(p), nil
}

// ReadAt relies on its SectionReader to stay within the size.
func (c *chunks) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		place := offset + int64(n)
		n += copy(p[n:], c.parts[place/chunkSize][place%chunkSize:])
	}
	return n, nil
}
