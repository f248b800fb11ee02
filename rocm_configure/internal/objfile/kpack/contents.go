package kpack

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/objfile/messagepack"
)

const (
	// Magic starts a pack of any format.
	Magic = "KPAK"
	// packMagic is followed by the place of the table of contents. It ends in the format's version.
	packMagic       = Magic + "\x01\x00\x00\x00"
	maxContentsSize = 64 << 20
	maxEntries      = 1 << 18
	maxPackSize     = 1 << 40
)

var (
	errFormat  = errors.New("it is no kernel pack of format 1")
	errTooMany = fmt.Errorf("it has more than the limit of %d code objects", maxEntries)

	bundleNumber = regexp.MustCompile(`#\d*$`)
)

// Entry is a code object of one library.
type Entry struct {
	Target gpu.Target
	// Size is that of the code, once it is unpacked.
	Size    uint64
	ordinal uint64
	library string
}

// contents is a pack's table, as far as it concerns one library, or all of them.
type contents struct {
	entries []Entry
	scheme  string
	// blobs are the places of plain code. Compressed code starts at zstdOffset.
	blobs      []place
	zstdOffset uint64
}

// Libraries returns the targets that a pack has code for, by the KernelName of each library.
func Libraries(pack io.ReaderAt) (map[string][]gpu.Target, error) {
	c, err := contentsOf(pack, "")
	return c.libraries(), err
}

func (c contents) libraries() map[string][]gpu.Target {
	all, seen := map[string][]gpu.Target{}, map[Entry]bool{}
	for _, entry := range c.entries {
		if key := (Entry{Target: entry.Target, library: entry.library}); !seen[key] {
			seen[key], all[entry.library] = true, append(all[entry.library], entry.Target)
		}
	}
	return all
}

func contentsOf(f io.ReaderAt, kernelName string) (contents, error) {
	var header [len(packMagic) + 8]byte
	if _, err := f.ReadAt(header[:], 0); err != nil || string(header[:len(packMagic)]) != packMagic {
		return contents{}, errFormat
	}
	offset := int64(binary.LittleEndian.Uint64(header[len(packMagic):]))
	return readContents(io.NewSectionReader(f, max(0, offset), maxContentsSize), kernelName)
}

func readContents(r io.Reader, kernelName string) (contents, error) {
	c, d, hasTable := contents{}, messagepack.NewDecoder(r), false
	err := d.EachKey(func(key string) (err error) {
		switch key {
		case "toc":
			hasTable, err = true, c.readEntries(d, kernelName)
		case "compression_scheme":
			c.scheme, err = d.Text(maxTextLength)
		case "zstd_offset":
			c.zstdOffset, err = d.DecodeUint64()
		case "blobs":
			err = d.EachItem(func() error {
				if len(c.blobs) == maxEntries {
					return errTooMany
				}
				var blob place
				err := readNumbers(d, map[string]*uint64{"offset": &blob.offset, "size": &blob.size})
				c.blobs = append(c.blobs, blob)
				return err
			})
		default:
			err = d.Skip()
		}
		return err
	})
	if err == nil && !hasTable {
		err = errFormat
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("it is cut off")
	}
	return c, err
}

// readEntries reads {"KERNEL_NAME#N": {"gfx942": ...}}, which has an N for each bundle of the library.
func (c *contents) readEntries(d messagepack.Decoder, kernelName string) error {
	return d.EachKey(func(name string) error {
		library := bundleNumber.ReplaceAllString(name, "")
		if kernelName != "" && library != kernelName {
			return d.Skip()
		}
		return d.EachKey(func(id string) error {
			target, err := gpu.ParseTarget(id)
			if err != nil {
				return d.Skip()
			}
			if len(c.entries) == maxEntries {
				return errTooMany
			}
			entry := Entry{Target: target, library: library}
			err = readNumbers(d, map[string]*uint64{"ordinal": &entry.ordinal, "original_size": &entry.Size})
			c.entries = append(c.entries, entry)
			return err
		})
	})
}

func readNumbers(d messagepack.Decoder, numbers map[string]*uint64) error {
	return d.EachKey(func(key string) (err error) {
		if numbers[key] == nil {
			return d.Skip()
		}
		*numbers[key], err = d.DecodeUint64()
		return err
	})
}
