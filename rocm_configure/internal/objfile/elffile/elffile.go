// Package elffile reads what the dynamic loader reads of an ELF file, without loading its large tables.
package elffile

import (
	"bufio"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// Limits on what a file may claim.
const (
	maxSegments       = 1024
	maxSections       = 1 << 20
	maxDynamicEntries = 4096
	// maxDynamicText bounds the names and run paths of one file together.
	maxDynamicText = 1 << 20
)

// Dynamic is the part of a dynamic section that decides what is loaded.
type Dynamic struct {
	Soname string
	Needed []string
	// RunPaths is DT_RUNPATH, or else DT_RPATH, as written.
	RunPaths []string
	// IsRPath says that they are DT_RPATH, which the loader searches before LD_LIBRARY_PATH.
	IsRPath bool
}

// Parse reads the file and program headers of an ELF file, and refuses one that is cut off.
// The result lists no sections: see Sections.
func Parse(r io.ReaderAt, size int64) (f *elf.File, err error) {
	h, err := readHeader(r, size)
	if err != nil {
		return nil, err
	}
	// debug/elf documents that it may panic on malformed input.
	defer func() {
		if recover() != nil {
			f, err = nil, errors.New("it is a malformed ELF file")
		}
	}()
	f, err = elf.NewFile(overlay{r, h.withoutSections()})
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errCutOff
	}
	if err != nil {
		return nil, fmt.Errorf("it is not a valid ELF file (%w)", err)
	}
	for _, segment := range f.Progs {
		if segment.Filesz > 0 && segment.Off+segment.Filesz > uint64(size) {
			return nil, errCutOff
		}
	}
	return f, nil
}

var errCutOff = errors.New("it is a cut-off ELF file")

// CheckHostMachine refuses a file for another processor than the one that this program runs on.
func CheckHostMachine(f *elf.File) error {
	host := map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64, "ppc64le": elf.EM_PPC64, "riscv64": elf.EM_RISCV}[runtime.GOARCH]
	if f.Machine != host || f.Class != elf.ELFCLASS64 {
		return fmt.Errorf("it is built for another architecture (%v, %v)", f.Machine, f.Class)
	}
	return nil
}

// ReadDynamic reads the dynamic section through the program headers, as the loader does.
// debug/elf's DynString would load the whole string table, which is megabytes in ROCm's libraries.
func ReadDynamic(f *elf.File) (Dynamic, error) {
	values, err := dynamicValues(f)
	if err != nil || len(values[elf.DT_STRTAB]) == 0 {
		return Dynamic{}, err
	}
	room := int64(maxDynamicText)
	texts := func(tag elf.DynTag) []string {
		var all []string
		for _, offset := range values[tag] {
			text, readErr := stringAt(f, values[elf.DT_STRTAB][0]+offset, room)
			if readErr != nil {
				err = readErr
				break
			}
			all, room = append(all, text), room-int64(len(text))
		}
		return all
	}
	d := Dynamic{Soname: strings.Join(texts(elf.DT_SONAME), ""), Needed: texts(elf.DT_NEEDED)}
	lists := texts(elf.DT_RUNPATH)
	if lists == nil {
		lists = texts(elf.DT_RPATH)
		d.IsRPath = lists != nil
	}
	d.RunPaths = strings.FieldsFunc(strings.Join(lists, ":"), func(r rune) bool { return r == ':' })
	if err != nil {
		return Dynamic{}, err
	}
	return d, nil
}

func dynamicValues(f *elf.File) (map[elf.DynTag][]uint64, error) {
	values := map[elf.DynTag][]uint64{}
	for _, segment := range f.Progs {
		if segment.Type != elf.PT_DYNAMIC || f.Class != elf.ELFCLASS64 {
			continue
		}
		const entrySize = 16
		if segment.Filesz > maxDynamicEntries*entrySize {
			return nil, fmt.Errorf("its dynamic section has more than %d entries", maxDynamicEntries)
		}
		entries := make([]byte, segment.Filesz)
		if _, err := io.ReadFull(segment.Open(), entries); err != nil {
			return nil, errCutOff
		}
		for ; len(entries) >= entrySize && f.ByteOrder.Uint64(entries) != uint64(elf.DT_NULL); entries = entries[entrySize:] {
			tag := elf.DynTag(f.ByteOrder.Uint64(entries))
			values[tag] = append(values[tag], f.ByteOrder.Uint64(entries[8:]))
		}
		break
	}
	return values, nil
}

func stringAt(f *elf.File, address uint64, room int64) (string, error) {
	for _, segment := range f.Progs {
		if segment.Type == elf.PT_LOAD && address >= segment.Vaddr && address-segment.Vaddr < segment.Filesz {
			r := io.NewSectionReader(segment, int64(address-segment.Vaddr), room)
			text, err := bufio.NewReaderSize(r, 128).ReadString(0)
			if err == nil {
				return text[:len(text)-1], nil
			}
			if int64(len(text)) == room {
				return "", fmt.Errorf("its library names and run paths take more than the limit of %d MiB", maxDynamicText>>20)
			}
			break
		}
	}
	return "", errors.New("its dynamic section points outside the file")
}

var originToken = regexp.MustCompile(`^\$(ORIGIN\b|\{ORIGIN\})`)

// SearchDirs returns the run paths as directories, for a file that was opened in the directory origin.
// rooted maps the absolute ones. Those that depend on the working directory are left out.
func (d Dynamic) SearchDirs(origin string, rooted func(string) string) []string {
	var dirs []string
	for _, path := range d.RunPaths {
		if token := originToken.FindString(path); token != "" {
			dirs = append(dirs, filepath.Clean(origin+path[len(token):]))
		} else if filepath.IsAbs(path) {
			dirs = append(dirs, rooted(path))
		}
	}
	return dirs
}
