package kpack

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// Code is one code object of a pack.
type Code struct {
	Entry
	// Stored is its place in the pack. If Compressed, that holds a zstd frame.
	Stored     *io.SectionReader
	Compressed bool
}

type place struct{ offset, size uint64 }

// CodeIn returns a library's code objects in a pack, or for "" those of all libraries.
func CodeIn(f io.ReaderAt, kernelName string) ([]Code, error) {
	c, err := contentsOf(f, kernelName)
	if err != nil {
		return nil, err
	}
	compressed := c.scheme == "zstd-per-kernel"
	if compressed {
		if c.blobs, err = frames(f, c.zstdOffset); err != nil {
			return nil, err
		}
	} else if c.scheme != "none" {
		return nil, fmt.Errorf("it is compressed as %q, which this rules_rocm does not know", c.scheme)
	}
	var all []Code
	for _, entry := range c.entries {
		if entry.ordinal >= uint64(len(c.blobs)) || max(c.blobs[entry.ordinal].offset, c.blobs[entry.ordinal].size, entry.Size) > maxPackSize {
			return nil, errors.New("its table of contents names code that it lacks")
		}
		blob := c.blobs[entry.ordinal]
		all = append(all, Code{entry, io.NewSectionReader(f, int64(blob.offset), int64(blob.size)), compressed})
	}
	return all, nil
}

// frames reads a count, and then that many frames, each after its size.
func frames(f io.ReaderAt, offset uint64) ([]place, error) {
	next := func() (uint64, error) {
		var number [4]byte
		_, err := f.ReadAt(number[:], int64(min(offset, maxPackSize)))
		offset += uint64(len(number))
		return uint64(binary.LittleEndian.Uint32(number[:])), err
	}
	count, err := next()
	if count > maxEntries {
		return nil, errTooMany
	}
	var all []place
	for ; count > 0 && err == nil; count-- {
		var size uint64
		size, err = next()
		all, offset = append(all, place{offset, size}), offset+size
	}
	if err != nil {
		return nil, errors.New("it is cut off")
	}
	return all, nil
}
