package fatbin

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/objfile/elffile"
)

// Nothing in an object depends on where in the file a section lies. So one that must grow moves to the end.

// editSections changes the headers of the sections that are chosen, in place.
func editSections(f elffile.Object, chosen func(*elf.Section) bool, edit func(*elf.Section64)) error {
	var header elf.Header64
	if _, err := binary.Decode(f.Content, f.ByteOrder, &header); err != nil || f.Class != elf.ELFCLASS64 {
		return errors.New("it is no object for a 64-bit host")
	}
	for index, each := range f.Sections {
		if !chosen(each) {
			continue
		}
		place := f.Content[header.Shoff+uint64(index)*uint64(header.Shentsize):]
		var section elf.Section64
		if _, err := binary.Decode(place, f.ByteOrder, &section); err != nil {
			return err
		}
		edit(&section)
		if _, err := binary.Encode(place, f.ByteOrder, section); err != nil {
			return err
		}
	}
	return nil
}

// withSuffix returns the object with a suffix on the symbols of these names.
func withSuffix(o elffile.Object, names []string, suffix string) ([]byte, error) {
	if !slices.ContainsFunc(o.Symbols, func(s elf.Symbol) bool { return slices.Contains(names, s.Name) }) {
		return o.Content, nil
	}
	symbols := o.SectionByType(elf.SHT_SYMTAB)
	table := o.Sections[symbols.Link]
	text, err := table.Data()
	if err != nil {
		return nil, err
	}
	for i, symbol := range o.Symbols {
		if slices.Contains(names, symbol.Name) {
			// debug/elf leaves out the first symbol, and a symbol starts with its name.
			o.ByteOrder.PutUint32(o.Content[symbols.Offset+uint64(i+1)*elf.Sym64Size:], uint32(len(text)))
			text = append(text, symbol.Name+suffix+"\x00"...)
		}
	}
	err = editSections(o, func(s *elf.Section) bool { return s == table }, func(section *elf.Section64) {
		section.Off, section.Size = uint64(len(o.Content)), uint64(len(text))
	})
	return append(o.Content, text...), err
}
