package offload

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/objfile/packed"
)

// A program may hold device code as plain data, anywhere in its file. Compilers and runtimes hold the
// magic numbers as constants, so one counts only where a sound header follows.

const (
	searchChunk = 256 << 10
	// codeObjectMagic starts a 64-bit ELF file for AMD's runtime.
	codeObjectMagic = elfMagic + "\x02\x01\x01\x40"
	zstdMagic       = "\x28\xb5\x2f\xfd"
)

var (
	deviceCodeMagics = []string{bundleMagic, compressedMagic, codeObjectMagic}
	entryKind        = regexp.MustCompile(`^(host|hip|hipv4|hcc|openmp)-`)
)

// span is a range of a file.
type span struct{ start, end int64 }

// searchAround searches all of r but these ranges.
func (s *scanner) searchAround(r *io.SectionReader, skipped []span) error {
	if !s.searches {
		return nil
	}
	slices.SortFunc(skipped, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	start := int64(0)
	for _, skip := range append(skipped, span{r.Size(), r.Size()}) {
		if skip.start > start {
			if err := s.search(r, span{start, skip.start}, deviceCodeMagics, s.scanEmbedded); err != nil {
				return err
			}
		}
		start = max(start, skip.end)
	}
	return nil
}

// searchOther searches an archive's member that is of no format that holds device code.
func (s *scanner) searchOther(r *io.SectionReader) error {
	head, err := readUpTo(r, 0, packed.HeadSize)
	if s.searches && packed.IsArchive(head) {
		return errors.New("it is an archive or a compressed file, which is not opened inside a static library. Extract it with `ar x`, and name it")
	}
	return cmp.Or(err, s.searchAround(r, nil))
}

// search calls found with the rest of r at each magic that starts within a range. That returns how many bytes it has taken.
func (s *scanner) search(r *io.SectionReader, within span, magics []string, found func(*io.SectionReader) (int64, error)) error {
	s.chunk = slices.Grow(s.chunk, int(min(searchChunk, within.end-within.start))+len(bundleMagic))
	for next := within.start; next < within.end; {
		start, size := next, int(min(searchChunk, within.end-next))
		n, err := r.ReadAt(s.chunk[:size+len(bundleMagic)], start)
		if n < size {
			return nameEOF(err)
		}
		places := placesOf(magics, s.chunk[:n], size)
		if err := s.countRecords(len(places)); err != nil {
			return err
		}
		for _, place := range places {
			if offset := start + int64(place); offset >= next {
				taken, err := found(from(r, offset))
				if err != nil {
					return fmt.Errorf("at byte %d: %w", offset, err)
				}
				next = offset + taken
			}
		}
		next = max(next, start+int64(size))
	}
	return nil
}

// placesOf returns in order where the magics start in data, below limit.
func placesOf(magics []string, data []byte, limit int) (places []int) {
	for _, magic := range magics {
		for start := 0; ; {
			i := bytes.Index(data[start:], []byte(magic))
			if i < 0 || start+i >= limit {
				break
			}
			places, start = append(places, start+i), start+i+1
		}
	}
	slices.Sort(places)
	return places
}

// scanEmbedded reads the device code at the start of r, and returns its size. That is 0 where there is none.
func (s *scanner) scanEmbedded(r *io.SectionReader) (int64, error) {
	const longestHeader = 64
	head, err := readUpTo(r, 0, longestHeader)
	if err != nil {
		return 0, err
	}
	head = append(head, make([]byte, longestHeader-len(head))...)
	s.inData = true
	defer func() { s.inData = false }()
	if startsBundle(head) || startsCompressedBundle(head) {
		return s.scanAnyBundle(r)
	}
	if size := codeObjectSize(head, r.Size()); size > 0 {
		return size, s.scanELF(io.NewSectionReader(r, 0, size), 1)
	}
	return 0, nil
}

func startsBundle(head []byte) bool {
	table, isBundle := bytes.CutPrefix(head, []byte(bundleMagic))
	return isBundle && le.Uint64(table) > 0 && le.Uint64(table) < 1<<16 && entryKind.Match(table[8+bundleEntrySize:])
}

// startsCompressedBundle also takes a later format, so that its error is told.
func startsCompressedBundle(head []byte) bool {
	if !bytes.HasPrefix(head, []byte(compressedMagic)) {
		return false
	}
	version, method := le.Uint16(head[4:]), le.Uint16(head[6:])
	size, isKnown := compressedHeaderSizes[version]
	if method == methodZlib {
		// RFC 1950: deflate, and a checksum of the first two bytes.
		return isKnown && head[size]&0x0f == 8 && binary.BigEndian.Uint16(head[size:])%31 == 0
	}
	return method == methodZstd && version < 1<<8 && bytes.Contains(head, []byte(zstdMagic))
}

// codeObjectSize returns 0 for any other file, and for a header that no file follows.
func codeObjectSize(head []byte, room int64) int64 {
	var h elf.Header64
	if _, err := binary.Decode(head, le, &h); err != nil || !bytes.HasPrefix(head, []byte(codeObjectMagic)) || elf.Machine(h.Machine) != elf.EM_AMDGPU {
		return 0
	}
	// The table of sections comes last. Without one, only the headers are known to belong to it.
	offset, size := h.Shoff, uint64(h.Shnum)*uint64(h.Shentsize)
	if offset == 0 {
		offset, size = h.Phoff, uint64(h.Phnum)*uint64(h.Phentsize)
	}
	if size == 0 || offset < uint64(len(head)) || !fits(offset, size, uint64(room)) {
		return 0
	}
	return int64(offset + size)
}
