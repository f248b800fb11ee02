package fatbin

import (
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/objfile/elffile"
)

// markerPrefix starts a symbol that only the device link of a unit defines. So a link without one
// fails, in words that name the fix.
const markerPrefix = "rdc_library_must_be_linked_by_hip_binary_or_hip_test_"

// Marker returns the header that makes the host object of a relocatable unit ask for its device link.
// The symbol is hidden, so that the link of a shared library cannot leave it open.
func Marker(unitID string) string {
	symbol := fmt.Sprintf("%s%.6x", markerPrefix, sha256.Sum256([]byte(unitID)))
	return asm(`.pushsection .data.rel.ro.rules_rocm,"awR",%progbits`, ".p2align 3", ".hidden "+symbol, ".quad "+symbol, ".popsection")
}

// kernelLists are the sections in which the new driver's objects list their kernels.
var kernelLists = []string{"llvm_offload_entries", "hip_offloading_entries"}

// KeepKernelLists marks those sections of an object as used. Only their name leads to them, so lld's --gc-sections would drop them.
func KeepKernelLists(path string) error {
	const retain = 0x200000 // SHF_GNU_RETAIN
	o, err := elffile.ReadObject(path)
	if err != nil {
		return err
	}
	if err := editSections(o, kernelLists, func(section *elf.Section64) { section.Flags |= retain }); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return os.WriteFile(path, o.Content, 0o666)
}

// Units is what the host objects of relocatable units leave to their device link.
type Units struct {
	// Listed are the objects of clang's new driver. They only list their kernels, for other code to register.
	Listed []string
	// Registering are the objects of the old driver, which register their own.
	Registering []string

	// bundles and handles are the names that the objects have for the bundle, and for the runtime's handle of it.
	bundles, handles, markers map[string]bool
}

// ReadUnits reads host objects. Which names they use differs with the release and the fork of clang.
func ReadUnits(objects []string) (Units, error) {
	u := Units{bundles: map[string]bool{}, handles: map[string]bool{}, markers: map[string]bool{}}
	for _, object := range objects {
		o, err := elffile.ReadObject(object)
		if err != nil {
			return Units{}, err
		}
		if err := u.add(object, o); err != nil {
			return Units{}, fmt.Errorf("%s: %w", object, err)
		}
	}
	return u, nil
}

func (u *Units) add(object string, o elffile.Object) error {
	registers, known := false, len(u.Registering)
	for _, name := range o.Undefined() {
		switch {
		case strings.HasPrefix(name, "__hip_fatbin"):
			u.bundles[name], u.Registering = true, append(u.Registering, object)
		case strings.HasPrefix(name, "__hip_gpubin_handle"):
			u.handles[name] = true
		case name == registersBundle:
			registers = true
		case strings.HasPrefix(name, markerPrefix):
			u.markers[name] = true
		}
	}
	if listsKernels(o.File) {
		u.Listed = append(u.Listed, object)
	}
	if registers && len(u.Registering) == known {
		return errors.New("it registers device code, but leaves no symbol open for it. rules_rocm does not know how this clang embeds device code")
	}
	return nil
}

func listsKernels(f *elf.File) bool {
	return slices.ContainsFunc(f.Sections, func(s *elf.Section) bool { return slices.Contains(kernelLists, s.Name) })
}

// Stub returns C source that defines all those names, with a placeholder for the bundle where the units register it.
func (u Units) Stub() string {
	var lines []string
	define := func(symbols map[string]bool, section, content string) {
		if len(symbols) == 0 {
			return
		}
		lines = append(lines, ".pushsection "+section+",%progbits", ".p2align 3")
		for _, name := range slices.Sorted(maps.Keys(symbols)) {
			lines = append(lines, ".globl "+name, ".protected "+name, ".type "+name+",%object", name+":")
		}
		lines = append(lines, content, ".popsection")
	}
	define(u.bundles, sectionName+`,"a"`, ".ascii "+strconv.Quote(Placeholder))
	define(u.handles, `.hip_gpubin_handle,"aw"`, ".zero 8")
	define(u.markers, `.rodata,"a"`, ".zero 8")
	return asm(lines...)
}

func asm(lines ...string) string {
	return "__asm__(" + strconv.Quote(strings.Join(lines, "\n")) + ");\n"
}
