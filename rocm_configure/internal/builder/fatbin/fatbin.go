// Package fatbin joins a bundle of device code to host objects that were compiled without it.
package fatbin

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

const (
	sectionName = ".hip_fatbin"
	// alignment is that of a bundle in a program, and of a code object in a bundle.
	alignment = 4096
)

// Placeholder is what a host object is compiled with, in place of its bundle.
const Placeholder = "placeholder"

// registersBundle is the function of the runtime that takes a bundle.
const registersBundle = "__hipRegisterFatBinary"

// Fill returns the object with bundle in place of the placeholder that it was compiled with.
// An object with no kernels and no device variables has none, and stays as it is.
func Fill(object, bundle []byte) ([]byte, error) {
	if err := checkPlaceholder(object); err != nil {
		return nil, err
	}
	// Nothing in an object depends on where in the file a section lies.
	var added []byte
	err := editSections(object, []string{sectionName}, func(section *elf.Section64) {
		padding := make([]byte, paddingAfter(len(object)))
		section.Off, section.Size, section.Addralign = uint64(len(object)+len(padding)), uint64(len(bundle)), alignment
		added = append(padding, bundle...)
	})
	return append(object, added...), err
}

// checkPlaceholder fails where Fill would leave an object's kernels without their code, or overwrite other data.
func checkPlaceholder(object []byte) error {
	f, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return err
	}
	symbols, err := f.Symbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return err
	}
	sections := slices.DeleteFunc(slices.Clone(f.Sections), func(s *elf.Section) bool { return s.Name != sectionName })
	if len(sections) == 0 {
		if listsKernels(f) || slices.ContainsFunc(symbols, func(s elf.Symbol) bool { return s.Name == registersBundle }) {
			return fmt.Errorf("it registers device code, but has no section %s to hold it. rules_rocm does not know how this clang embeds device code", sectionName)
		}
		return nil
	}
	content, err := sections[0].Data()
	if err != nil {
		return err
	}
	// The new driver's registration has the bundle of an empty link.
	if len(sections) > 1 || string(bytes.TrimRight(content, "\x00")) != Placeholder && !listsKernels(f) {
		return fmt.Errorf("its section %s has more than the place for its device code. Put your own data into another section", sectionName)
	}
	return nil
}

// editSections changes the headers of the sections with these names, in place.
func editSections(object []byte, names []string, edit func(*elf.Section64)) error {
	f, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return err
	}
	var header elf.Header64
	if _, err := binary.Decode(object, f.ByteOrder, &header); err != nil || f.Class != elf.ELFCLASS64 {
		return errors.New("it is no object for a 64-bit host")
	}
	for index, named := range f.Sections {
		if !slices.Contains(names, named.Name) {
			continue
		}
		place := object[header.Shoff+uint64(index)*uint64(header.Shentsize):]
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

// Version returns the version of a code object's format.
func Version(codeObject []byte) (int, error) {
	f, err := elf.NewFile(bytes.NewReader(codeObject))
	if err != nil {
		return 0, fmt.Errorf("it is no code object: %w", err)
	}
	// ELFABIVERSION_AMDGPU_HSA_V2 is 0.
	return int(f.ABIVersion) + 2, nil
}
