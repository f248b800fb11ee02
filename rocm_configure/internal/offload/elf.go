package offload

import (
	"debug/elf"
	"fmt"
	"io"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/elffile"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/gpu"
)

const elfMagic = elf.ELFMAG

func (s *scanner) scanELF(r *io.SectionReader, depth int) error {
	f, err := elffile.Parse(r, r.Size())
	if err != nil {
		return err
	}
	if f.Machine == elf.EM_AMDGPU {
		targets, err := codeObjectTarget(r, f)
		s.addBundle(targets)
		return err
	}
	if depth == 0 {
		dynamic, err := elffile.ReadDynamic(f)
		if err != nil {
			return err
		}
		s.file.Rpaths, s.file.Needed = dynamic.RunPaths, dynamic.Needed
	}

	// An object with relocatable device code has a section for each entry, named for it.
	var relocatable []gpu.Target
	for _, section := range f.Sections {
		switch id, isEntry := strings.CutPrefix(section.Name, bundleMagic); {
		case isEntry && len(id) > maxIDLength:
			err = fmt.Errorf("its ID is longer than the limit of %d bytes", maxIDLength)
		case isEntry:
			relocatable, err = appendEntry(relocatable, id)
		case section.Name == ".hip_fatbin":
			err = scanSection(r, section, s.scanBundles)
		case section.Name == ".llvm.offloading":
			err = scanSection(r, section, s.scanImages)
		}
		if err != nil {
			return fmt.Errorf("section %.100q: %w", section.Name, err)
		}
	}
	s.addBundle(relocatable)
	return s.countRecords(len(relocatable))
}

func scanSection(r *io.SectionReader, section *elf.Section, scan func(*io.SectionReader) error) error {
	if section.Type == elf.SHT_NOBITS {
		return ErrSplit
	}
	content, err := part(r, section.Offset, section.FileSize)
	if err != nil {
		return err
	}
	return scan(content)
}
