package fatbin

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/objfile/elffile"
)

// isKernelList knows the sections in which the new driver's objects list their kernels and variables.
func isKernelList(s *elf.Section) bool {
	return s.Name == "llvm_offload_entries" || s.Name == "hip_offloading_entries"
}

func listsKernels(f *elf.File) bool { return slices.ContainsFunc(f.Sections, isKernelList) }

var errList = errors.New("its list of kernels is malformed")

// listedNames returns the names that those lists point to. Their layout differs between releases, but nothing else in them is a string.
func listedNames(o elffile.Object) (names []string, err error) {
	texts := map[*elf.Section][]byte{}
	for _, section := range o.Sections {
		if section.Type != elf.SHT_RELA || int(section.Info) >= len(o.Sections) || !isKernelList(o.Sections[section.Info]) {
			continue
		}
		if section.Size > uint64(len(o.Content)) {
			return nil, errList
		}
		relocations := make([]elf.Rela64, section.Size/uint64(binary.Size(elf.Rela64{})))
		if err := binary.Read(section.Open(), o.ByteOrder, relocations); err != nil {
			return nil, err
		}
		for _, relocation := range relocations {
			index := int(elf.R_SYM64(relocation.Info)) - 1
			if index < 0 || index >= len(o.Symbols) {
				return nil, errList
			}
			symbol := o.Symbols[index]
			if symbol.Section == elf.SHN_UNDEF || int(symbol.Section) >= len(o.Sections) || !isConstantData(o.Sections[symbol.Section]) {
				continue
			}
			place := o.Sections[symbol.Section]
			if texts[place] == nil {
				if texts[place], err = place.Data(); err != nil {
					return nil, err
				}
			}
			if offset := symbol.Value + uint64(relocation.Addend); offset < uint64(len(texts[place])) {
				name, _, _ := bytes.Cut(texts[place][offset:], []byte{0})
				names = append(names, string(name))
			}
		}
	}
	return names, nil
}

func isConstantData(s *elf.Section) bool {
	return s.Type == elf.SHT_PROGBITS && s.Flags&(elf.SHF_WRITE|elf.SHF_EXECINSTR|elf.SHF_COMPRESSED) == 0
}
