package offload

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
)

var le = binary.LittleEndian

// fits reports whether size bytes at offset lie within total, without overflow.
func fits(offset, size, total uint64) bool { return offset <= total && size <= total-offset }

// part returns the range of r that a header claims.
func part(r *io.SectionReader, offset, size uint64) (*io.SectionReader, error) {
	if !fits(offset, size, uint64(r.Size())) {
		return nil, errCutOff
	}
	return io.NewSectionReader(r, int64(offset), int64(size)), nil
}

// from returns the rest of r, for an offset that is known to lie within it.
func from(r *io.SectionReader, offset int64) *io.SectionReader {
	return io.NewSectionReader(r, offset, r.Size()-offset)
}

// readUpTo returns size bytes, or fewer at the end of r.
func readUpTo(r *io.SectionReader, offset int64, size int) ([]byte, error) {
	data := make([]byte, size)
	n, err := r.ReadAt(data, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, host.Cause(err)
	}
	return data[:n], nil
}

func readAt(r *io.SectionReader, offset int64, size int) ([]byte, error) {
	data, err := readUpTo(r, offset, size)
	if err == nil && len(data) < size {
		return nil, errCutOff
	}
	return data, err
}

func readNext(r io.Reader, size int) ([]byte, error) {
	data := make([]byte, size)
	_, err := io.ReadFull(r, data)
	return data, nameEOF(err)
}

func nameEOF(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutOff
	}
	return err
}
