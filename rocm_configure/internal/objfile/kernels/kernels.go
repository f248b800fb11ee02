// Package kernels reads what each kernel of a code object uses, from the metadata that LLVM's AMDGPUUsage describes.
// It reads the notes of a linked code object from front to back, and holds one kernel at a time.
package kernels

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/objfile/elffile"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/objfile/messagepack"
)

const (
	maxNameLength = 1 << 20
	// maxNotesSize bounds all notes of one code object.
	maxNotesSize = 1 << 30
	maxNotes     = 1 << 16
)

// Kernel is what one kernel uses on one GPU. Registers and scratch are those of a thread, and LDS that of a block.
type Kernel struct {
	Name         string `json:"name"`
	Target       string `json:"amdgpu_target"`
	VGPRs        uint64 `json:"vgprs"`
	AGPRs        uint64 `json:"agprs"`
	SGPRs        uint64 `json:"sgprs"`
	VGPRSpills   uint64 `json:"vgpr_spills"`
	SGPRSpills   uint64 `json:"sgpr_spills"`
	ScratchBytes uint64 `json:"scratch_bytes"`
	LDSBytes     uint64 `json:"lds_bytes"`
}

// figure returns the field for a key of the metadata, or nil.
func (k *Kernel) figure(key string) *uint64 {
	switch key {
	case ".vgpr_count":
		return &k.VGPRs
	case ".agpr_count":
		return &k.AGPRs
	case ".sgpr_count":
		return &k.SGPRs
	case ".vgpr_spill_count":
		return &k.VGPRSpills
	case ".sgpr_spill_count":
		return &k.SGPRSpills
	case ".private_segment_fixed_size":
		return &k.ScratchBytes
	case ".group_segment_fixed_size":
		return &k.LDSBytes
	}
	return nil
}

var errCutOff = errors.New("its metadata is cut off")

// Read visits the kernels of a code object. Their names are as the compiler has them, and their Target is empty.
func Read(code *io.SectionReader, visit func(Kernel)) error {
	f, err := elffile.Parse(code, code.Size())
	if err != nil {
		return err
	}
	// ELFABIVERSION_AMDGPU_HSA_V2 is 0.
	if f.Machine != elf.EM_AMDGPU || f.Class != elf.ELFCLASS64 || f.ByteOrder != binary.LittleEndian || f.ABIVersion == 0 {
		return errors.New("it is no HSA code object of version 3 or later")
	}
	var places []elffile.Section
	for _, segment := range f.Progs {
		if segment.Type == elf.PT_NOTE {
			places = append(places, elffile.Section{Offset: segment.Off, Size: segment.Filesz})
		}
	}
	if len(f.Progs) == 0 {
		if places, err = noteSections(code); err != nil {
			return err
		}
	}
	// Places that overlap would make a small file take hours.
	room := min(uint64(code.Size()), maxNotesSize)
	for _, place := range places {
		if place.Size > room || place.Offset > uint64(code.Size()) {
			return fmt.Errorf("its notes lie outside it, or are larger than the limit of %d GiB", maxNotesSize>>30)
		}
		room -= place.Size
		if err := readNotes(io.NewSectionReader(code, int64(place.Offset), int64(place.Size)), visit); err != nil {
			return err
		}
	}
	return nil
}

// noteSections is for a code object that is not linked yet.
func noteSections(code *io.SectionReader) (notes []elffile.Section, err error) {
	for section, err := range elffile.Sections(code, code.Size()) {
		if err != nil {
			return nil, err
		}
		if section.Type == elf.SHT_NOTE {
			notes = append(notes, elffile.Section{Offset: section.Offset, Size: section.Size})
		}
	}
	return notes, nil
}

// readNotes reads every note of metadata. A link leaves one for each of its inputs or partitions.
func readNotes(notes *io.SectionReader, visit func(Kernel)) error {
	const headerSize, owner, metadataType = 12, "AMDGPU\x00", 32
	padded := func(size uint32) int64 { return (int64(size) + 3) &^ 3 }
	for count, offset := 0, int64(0); offset < notes.Size(); count++ {
		if count == maxNotes {
			return fmt.Errorf("it has more than the limit of %d notes", maxNotes)
		}
		var header struct{ NameSize, Size, Type uint32 }
		if binary.Read(io.NewSectionReader(notes, offset, headerSize), binary.LittleEndian, &header) != nil {
			return errCutOff
		}
		start, name := offset+headerSize+padded(header.NameSize), make([]byte, min(header.NameSize, uint32(len(owner))+1))
		if _, err := io.ReadFull(io.NewSectionReader(notes, offset+headerSize, int64(len(name))), name); err != nil || start+int64(header.Size) > notes.Size() {
			return errCutOff
		}
		offset = start + padded(header.Size)
		if header.Type != metadataType || !bytes.Equal(name, []byte(owner)) {
			continue
		}
		err := readMetadata(io.NewSectionReader(notes, start, int64(header.Size)), visit)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return errCutOff
		} else if err != nil {
			return fmt.Errorf("its metadata is damaged (%w)", err)
		}
	}
	return nil
}

func readMetadata(r io.Reader, visit func(Kernel)) error {
	d := messagepack.NewDecoder(r)
	return d.EachKey(func(key string) error {
		if key != "amdhsa.kernels" {
			return d.Skip()
		}
		return d.EachItem(func() error {
			k, err := readKernel(d)
			if err == nil {
				visit(k)
			}
			return err
		})
	})
}

func readKernel(d messagepack.Decoder) (k Kernel, err error) {
	err = d.EachKey(func(key string) (err error) {
		if figure := k.figure(key); figure != nil {
			*figure, err = d.DecodeUint64()
		} else if key == ".name" {
			k.Name, err = d.Text(maxNameLength)
		} else {
			err = d.Skip()
		}
		return err
	})
	if err == nil && k.Name == "" {
		err = errors.New("a kernel has no name")
	}
	return k, err
}
