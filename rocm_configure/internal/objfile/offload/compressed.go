package offload

import (
	"bufio"
	"compress/zlib"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"
)

const compressedMagic = "CCOB"

// The methods, numbered as in llvm::compression::Format.
const (
	methodZlib = 0
	methodZstd = 1
)

// compressedHeaderSizes are those of each format.
var compressedHeaderSizes = map[uint16]uint64{1: 20, 2: 24, 3: 32}

type compressedHeader struct {
	version, method uint16
	size            uint64
	// total includes the header. Version 1 does not state it.
	total, unpacked uint64
}

func readCompressedHeader(r *io.SectionReader) (compressedHeader, error) {
	const endOfSizes = 24
	data, err := readAt(r, 0, endOfSizes)
	if err != nil {
		return compressedHeader{}, err
	}
	h := compressedHeader{version: le.Uint16(data[4:]), method: le.Uint16(data[6:])}
	h.size = compressedHeaderSizes[h.version]
	switch h.version {
	case 1:
		h.total, h.unpacked = uint64(r.Size()), uint64(le.Uint32(data[8:]))
	case 2:
		h.total, h.unpacked = uint64(le.Uint32(data[8:])), uint64(le.Uint32(data[12:]))
	case 3:
		h.total, h.unpacked = le.Uint64(data[8:]), le.Uint64(data[16:])
	default:
		return h, fmt.Errorf("it is compressed in format %d, and this rules_rocm knows 1 to 3", h.version)
	}
	switch {
	case h.total < h.size || h.total > uint64(r.Size()):
		return h, fmt.Errorf("%w: it claims %d bytes, of %d in all", errCutOff, h.total, r.Size())
	case h.unpacked > maxUnpackedSize:
		return h, fmt.Errorf("it claims to unpack to %d bytes, more than the limit of %d GiB", h.unpacked, maxUnpackedSize>>30)
	}
	return h, nil
}

// scanCompressed unpacks a bundle as far as it is read, and returns its packed size.
func (s *scanner) scanCompressed(r *io.SectionReader) (size int64, err error) {
	h, err := readCompressedHeader(r)
	if err != nil {
		return 0, err
	}
	payload := io.NewSectionReader(r, int64(h.size), int64(h.total-h.size))
	switch h.method {
	case methodZlib:
		size, err = s.scanZlib(payload, h)
	case methodZstd:
		size, err = s.scanZstd(payload, h)
	default:
		err = fmt.Errorf("it is compressed by method %d, which is neither zlib nor zstd", h.method)
	}
	return int64(h.size) + size, nameEOF(err)
}

func (s *scanner) scanZlib(payload *io.SectionReader, h compressedHeader) (size int64, err error) {
	packed := bufio.NewReader(payload)
	stream, err := zlib.NewReader(packed)
	if err != nil {
		return 0, err
	}
	plain := &io.LimitedReader{R: stream, N: int64(h.unpacked) + 1}
	if err := s.scanUnpacked(plain, h.unpacked); err != nil || h.version > 1 {
		return payload.Size(), err
	}

	// Nothing but unpacking it finds the end of a zlib stream.
	if s.inflated += h.unpacked; s.inflated > maxInflatedSize {
		return 0, fmt.Errorf("zlib bundles of format 1 claim more than the limit of %d GiB", maxInflatedSize>>30)
	}
	if _, err := io.Copy(io.Discard, plain); err != nil {
		return 0, err
	}
	if plain.N == 0 {
		return 0, fmt.Errorf("it unpacks to more than the %d bytes that it claims", h.unpacked)
	}
	position, err := payload.Seek(0, io.SeekCurrent)
	return position - int64(packed.Buffered()), err
}

// smallWindowFrame starts a zstd frame with a window of 1 MiB. It stands in for a bundle's own frame
// header, whose window may be gigabytes: no block of the entry table can refer further back than this.
const smallWindowFrame = zstdMagic + "\x00\x50"

func (s *scanner) scanZstd(payload *io.SectionReader, h compressedHeader) (size int64, err error) {
	head, err := readUpTo(payload, 0, zstd.HeaderMaxSize)
	if err != nil {
		return 0, err
	}
	var frame zstd.Header
	if err := frame.Decode(head); err != nil {
		return 0, fmt.Errorf("it is not zstd data (%w)", err)
	}
	packed := io.Reader(bufio.NewReader(from(payload, 0)))
	if s.visit == nil {
		// Zeros read as empty blocks, of which there could be billions before the first byte of output.
		blocks := bufio.NewReader(io.LimitReader(from(payload, int64(frame.HeaderSize)), zstdWindow))
		packed = io.MultiReader(strings.NewReader(smallWindowFrame), blocks)
	}
	if err := s.unpackZstd(packed); err != nil {
		return 0, err
	}
	if err := s.scanUnpacked(s.zstd, h.unpacked); err != nil || h.version > 1 {
		return payload.Size(), err
	}
	return s.zstdFrameSize(payload, frame)
}

// zstdFrameSize finds the end of a frame by stepping over its blocks.
func (s *scanner) zstdFrameSize(r *io.SectionReader, frame zstd.Header) (int64, error) {
	const blockHeaderSize, checksumSize, runLengthBlock = 3, 4, 1
	end := int64(frame.HeaderSize)
	for last := false; !last; {
		data, err := readAt(r, end, blockHeaderSize)
		if err != nil {
			return 0, err
		}
		if err := s.countRecords(1); err != nil {
			return 0, err
		}
		header := le.Uint32(append(data, 0))
		size := int64(header >> 3)
		if header>>1&3 == runLengthBlock {
			size = 1
		}
		end, last = end+blockHeaderSize+size, header&1 == 1
	}
	if frame.HasCheckSum {
		end += checksumSize
	}
	if end > r.Size() {
		return 0, errCutOff
	}
	return end, nil
}
