package modelgpu

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"os/exec"
	"slices"
	"testing"
)

var le = binary.LittleEndian

// Bundle returns a plain offload bundle for these target IDs, with the host's empty entry first.
func Bundle(targets ...string) []byte {
	ids := []string{"host-x86_64-unknown-linux-gnu-"}
	for _, target := range targets {
		ids = append(ids, "hipv4-amdgcn-amd-amdhsa--"+target)
	}
	return BundleOfIDs(ids...)
}

// BundleOfIDs returns a plain offload bundle with these entries.
func BundleOfIDs(ids ...string) []byte {
	// The code holds both magic numbers, to mislead a reader that searches for them.
	const code = "CCOB__CLANG_OFFLOAD_BUNDLE__"
	table := Words([]byte("__CLANG_OFFLOAD_BUNDLE__"), uint64(len(ids)))
	offset := len(table)
	for _, id := range ids {
		offset += 24 + len(id)
	}
	for i, id := range ids {
		table = append(Words(table, uint64(offset+i*len(code)), uint64(len(code)), uint64(len(id))), id...)
	}
	return append(table, bytes.Repeat([]byte(code), len(ids))...)
}

// Words appends 64-bit numbers to data.
func Words(data []byte, values ...uint64) []byte {
	for _, value := range values {
		data = le.AppendUint64(data, value)
	}
	return data
}

// Patched returns a copy of data that has a number of size bytes at offset.
func Patched(data []byte, offset, size int, value uint64) []byte {
	data = slices.Clone(data)
	copy(data[offset:offset+size], Words(nil, value))
	return data
}

// ELF describes a 64-bit file. It is laid out as header, program headers, dynamic section, its strings,
// the sections in order, their names, and the section headers.
type ELF struct {
	Machine    elf.Machine
	ABIVersion uint8
	Flags      uint32
	Dynamic    []Entry
	Sections   []Section
}

// Entry is a dynamic entry whose value is a string.
type Entry struct {
	Tag  elf.DynTag
	Text string
}

// Section is SHT_PROGBITS, unless NoBits is set.
type Section struct {
	Name   string
	Data   []byte
	NoBits bool
}

// DynamicOffset is where the dynamic section of an ELF starts, with DT_STRTAB.
const DynamicOffset = 64 + 2*56

// Bytes returns the file.
func (e ELF) Bytes() []byte {
	const base = 0x400000
	header := elf.Header64{
		Type: uint16(elf.ET_DYN), Machine: uint16(e.Machine), Version: 1, Flags: e.Flags,
		Phoff: 64, Ehsize: 64, Phentsize: 56, Phnum: 2, Shentsize: 64,
	}
	copy(header.Ident[:], append([]byte(elf.ELFMAG), byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), 1, 0, e.ABIVersion))

	dynamicSize := uint64(len(e.Dynamic)+2) * 16
	file, text := Words(make([]byte, DynamicOffset), uint64(elf.DT_STRTAB), base+DynamicOffset+dynamicSize), []byte{0}
	for _, entry := range e.Dynamic {
		file, text = Words(file, uint64(entry.Tag), uint64(len(text))), append(text, entry.Text+"\x00"...)
	}
	file = append(Words(file, uint64(elf.DT_NULL), 0), text...)
	segments := []elf.Prog64{
		{Type: uint32(elf.PT_LOAD), Vaddr: base, Filesz: uint64(len(file))},
		{Type: uint32(elf.PT_DYNAMIC), Off: DynamicOffset, Vaddr: base + DynamicOffset, Filesz: dynamicSize},
	}

	sections, names := []elf.Section64{{}}, []byte{0}
	for _, s := range e.Sections {
		kind := elf.SHT_PROGBITS
		if s.NoBits {
			kind = elf.SHT_NOBITS
		}
		sections = append(sections, elf.Section64{Name: uint32(len(names)), Type: uint32(kind), Off: uint64(len(file)), Size: uint64(len(s.Data))})
		file, names = append(file, s.Data...), append(names, s.Name+"\x00"...)
	}
	sections = append(sections, elf.Section64{Type: uint32(elf.SHT_STRTAB), Off: uint64(len(file)), Size: uint64(len(names))})
	file = append(file, names...)
	header.Shoff, header.Shnum, header.Shstrndx = uint64(len(file)), uint16(len(sections)), uint16(len(sections)-1)

	// These cannot fail: every value is of a fixed size.
	head, _ := binary.Append(nil, le, header)
	head, _ = binary.Append(head, le, segments)
	file, _ = binary.Append(file, le, sections)
	copy(file, head)
	return file
}

// SectionHeader returns where the header of section index lies in an ELF's bytes. Section 0 is the null one.
func SectionHeader(file []byte, index int) int { return int(le.Uint64(file[40:])) + 64*index }

// GCC compiles the C in source to the file out, and returns out.
func GCC(t *testing.T, out, source string, options ...string) string {
	t.Helper()
	command := exec.Command("gcc", append([]string{"-o", out, Write(t, out+".c", []byte(source))}, options...)...)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", command, err, output)
	}
	return out
}
