package stub

import (
	"debug/elf"
	"encoding/binary"
	"io"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/objfile/elffile"
)

// readByLinkers reports whether a linker reads this section of a shared library. String tables follow from those that it does.
func readByLinkers(section *elf.Section) bool {
	kinds := []elf.SectionType{elf.SHT_DYNAMIC, elf.SHT_DYNSYM, elf.SHT_GNU_ATTRIBUTES, elf.SHT_GNU_VERDEF, elf.SHT_GNU_VERNEED, elf.SHT_GNU_VERSYM}
	return slices.Contains(kinds, section.Type) || section.Type >= elf.SHT_LOPROC && section.Flags&elf.SHF_ALLOC == 0 ||
		strings.HasPrefix(section.Name, ".gnu.warning") || section.Name == ".note.gnu.property"
}

// interfaceOf returns a library without its code and data. All headers stay, since a linker that copies
// a variable into a program takes its alignment and protection from them.
func interfaceOf(library *io.SectionReader) ([]byte, error) {
	if _, err := elffile.Parse(library, library.Size()); err != nil {
		return nil, err
	}
	f, err := elf.NewFile(library)
	if err != nil {
		return nil, err
	}
	var header elf.Header64
	if err := binary.Read(library, f.ByteOrder, &header); err != nil {
		return nil, err
	}
	if f.Class != elf.ELFCLASS64 || f.SectionByType(elf.SHT_DYNSYM) == nil || header.Shnum == 0 {
		// Some linkers take a library without sections, by its segments.
		return io.ReadAll(io.NewSectionReader(library, 0, library.Size()))
	}
	segments, sections := make([]elf.Prog64, header.Phnum), make([]elf.Section64, header.Shnum)
	if err := binary.Read(io.NewSectionReader(library, int64(header.Phoff), library.Size()), f.ByteOrder, segments); err != nil {
		return nil, err
	}
	if err := binary.Read(io.NewSectionReader(library, int64(header.Shoff), library.Size()), f.ByteOrder, sections); err != nil {
		return nil, err
	}
	for i := range segments {
		segments[i].Off, segments[i].Filesz = 0, 0
	}

	kept := map[uint32]bool{uint32(header.Shstrndx): true}
	for i, section := range f.Sections {
		if readByLinkers(section) {
			kept[uint32(i)], kept[section.Link] = true, true
		}
	}
	header.Phoff = uint64(binary.Size(header))
	header.Shoff = header.Phoff + uint64(binary.Size(segments))
	start := header.Shoff + uint64(binary.Size(sections))
	var content []byte
	for i := 1; i < len(sections); i++ {
		section := &sections[i]
		content = append(content, make([]byte, -len(content)&7)...)
		section.Off = start + uint64(len(content))
		switch {
		case kept[uint32(i)]:
			data, err := f.Sections[i].Data()
			if err != nil {
				return nil, err
			}
			content = append(content, data...)
		case f.Sections[i].Type != elf.SHT_NOBITS:
			// GNU ld would count an empty section to the read-only segment that ends where it starts.
			section.Type, section.Size, section.Link, section.Info, section.Entsize = uint32(elf.SHT_PROGBITS), min(section.Size, 1), 0, 0, 0
			content = append(content, 0)
			section.Flags &= uint64(elf.SHF_WRITE | elf.SHF_ALLOC | elf.SHF_EXECINSTR | elf.SHF_TLS)
		}
	}
	// Values of a fixed size always encode.
	stub, _ := binary.Append(nil, f.ByteOrder, header)
	stub, _ = binary.Append(stub, f.ByteOrder, segments)
	stub, _ = binary.Append(stub, f.ByteOrder, sections)
	return append(stub, content...), nil
}
