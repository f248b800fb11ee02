package offload

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
)

const imageMagic = "\x10\xff\x10\xad"

// scanImages reads what clang's new offload driver puts in an object in place of a bundle: one image
// for each target, laid out as llvm::object::OffloadBinary.
func (s *scanner) scanImages(r *io.SectionReader) error {
	var targets []gpu.Target
	err := eachPadded(r, func(rest *io.SectionReader) (size int64, err error) {
		const headerSize = 32
		header, err := readAt(rest, 0, headerSize)
		if err != nil {
			return 0, err
		}
		if !bytes.HasPrefix(header, []byte(imageMagic)) {
			return 0, errors.New("it is not an offload image")
		}
		if version := le.Uint32(header[4:]); version != 1 {
			return 0, fmt.Errorf("it is an offload image of format %d, and this rules_rocm knows 1", version)
		}
		image, err := part(rest, 0, max(headerSize, le.Uint64(header[8:])))
		if err != nil {
			return 0, err
		}
		properties, err := s.imageProperties(image, le.Uint64(header[16:]))
		if err != nil {
			return 0, err
		}
		count := len(targets)
		if targets, err = appendTarget(targets, properties["triple"]+"-"+properties["arch"]); len(targets) > count && s.visit != nil {
			err = s.visitImage(targets[count], image, le.Uint64(header[16:]))
		}
		return image.Size(), err
	})
	s.addBundle(targets)
	return err
}

func (s *scanner) visitImage(target gpu.Target, image *io.SectionReader, entryOffset uint64) error {
	const placeOffset = 24
	place, err := readAt(image, int64(entryOffset)+placeOffset, 16)
	if err != nil {
		return err
	}
	code, err := part(image, le.Uint64(place), le.Uint64(place[8:]))
	if err != nil {
		return err
	}
	return s.visitCode(target, code)
}

func (s *scanner) imageProperties(image *io.SectionReader, entryOffset uint64) (map[string]string, error) {
	const entrySize, pairSize = 24, 16
	entry, err := readAt(image, int64(entryOffset), entrySize)
	if err != nil {
		return nil, err
	}
	count := le.Uint64(entry[16:])
	if count > maxBundleEntries {
		return nil, fmt.Errorf("it claims %d entries, more than the limit of %d", count, maxBundleEntries)
	}
	pairs, err := readAt(image, int64(le.Uint64(entry[8:])), int(count)*pairSize)
	if err != nil {
		return nil, err
	}
	properties := map[string]string{}
	for ; len(pairs) > 0; pairs = pairs[pairSize:] {
		key, keyErr := stringAt(image, le.Uint64(pairs))
		value, valueErr := stringAt(image, le.Uint64(pairs[8:]))
		if err := errors.Join(keyErr, valueErr); err != nil {
			return nil, err
		}
		properties[key] = value
	}
	return properties, s.countRecords(1 + int(count))
}

func stringAt(r *io.SectionReader, offset uint64) (string, error) {
	data, err := readUpTo(r, int64(offset), maxIDLength)
	text, _, _ := bytes.Cut(data, []byte{0})
	return string(text), err
}
