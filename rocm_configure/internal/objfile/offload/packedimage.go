package offload

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
)

// unpackImage returns a container of format 3 as it was before any compression, which starts at its entries.
func (s *scanner) unpackImage(container *io.SectionReader, entriesOffset uint64) (*io.SectionReader, error) {
	const headerSize = 40
	header, err := readAt(container, 0, headerSize)
	if err != nil {
		return nil, err
	}
	size := le.Uint64(header[32:])
	s.inflated += min(size, maxInflatedSize+1)
	switch {
	case size == 0:
		return container, nil
	case s.inflated > maxInflatedSize:
		return nil, fmt.Errorf("compressed images claim more than the limit of %d GiB", maxInflatedSize>>30)
	case entriesOffset > uint64(container.Size()):
		return nil, errCutOff
	}
	payload := from(container, int64(entriesOffset))
	magic, err := readAt(payload, 0, len(zstdMagic))
	if err != nil {
		return nil, err
	}
	var plain io.Reader
	if string(magic) == zstdMagic {
		// With no concurrency it starts no goroutine, and needs no Close.
		plain, err = zstd.NewReader(payload, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(maxCodeWindow))
	} else {
		plain, err = zlib.NewReader(payload)
	}
	if err != nil {
		return nil, fmt.Errorf("it is compressed with neither zlib nor zstd (%w)", err)
	}
	whole := io.MultiReader(io.NewSectionReader(container, 0, int64(entriesOffset)), plain)
	return io.NewSectionReader(&rewindable{rest: whole}, 0, int64(size)), nil
}

// rewindable reads a stream only as far as it is asked to, and keeps what it has read.
type rewindable struct {
	seen bytes.Buffer
	rest io.Reader
}

func (r *rewindable) ReadAt(p []byte, offset int64) (int, error) {
	if lacking := offset + int64(len(p)) - int64(r.seen.Len()); lacking > 0 {
		if _, err := io.CopyN(&r.seen, r.rest, lacking); err != nil {
			return 0, nameEOF(err)
		}
	}
	return copy(p, r.seen.Bytes()[offset:]), nil
}
