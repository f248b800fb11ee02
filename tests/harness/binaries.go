package harness

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness/check"
	"github.com/rules-rocm/rules_rocm/tools/readelf"
)

// Bundles maps each target to its code object, for each uncompressed bundle in a file.
// It shares nothing with `inspect`, so that one cannot hide a fault of the other.
func Bundles(t *testing.T, path string) []map[string][]byte {
	t.Helper()
	const magic = "__CLANG_OFFLOAD_BUNDLE__"
	data := []byte(ReadFile(t, path))
	var all []map[string][]byte
	for {
		at := bytes.Index(data, []byte(magic))
		if at < 0 {
			return all
		}
		bundle := data[at:]
		data = bundle[len(magic):]
		next := func() uint64 {
			n := binary.LittleEndian.Uint64(data)
			data = data[8:]
			return n
		}
		objects := map[string][]byte{}
		for range next() {
			offset, size, idSize := next(), next(), next()
			if _, target, isDevice := strings.Cut(string(data[:idSize]), "amdhsa--"); isDevice {
				objects[target] = bundle[offset : offset+size]
			}
			data = data[idSize:]
		}
		all = append(all, objects)
	}
}

// HoldsExactly checks that a file has device code, and that each bundle in it is for just these targets.
func HoldsExactly(t *testing.T, path string, targets ...string) {
	t.Helper()
	all := Bundles(t, path)
	if len(all) == 0 {
		t.Fatalf("%s holds no device code", path)
	}
	for _, bundle := range all {
		check.Equal(t, "the targets of "+path, slices.Sorted(maps.Keys(bundle)), slices.Sorted(slices.Values(targets)))
	}
}

// RpathsOf returns the entries of DT_RUNPATH and DT_RPATH.
func RpathsOf(t *testing.T, path string) []string {
	t.Helper()
	f, err := elf.Open(path)
	check.NoError(t, err)
	defer f.Close()
	var entries []string
	for _, tag := range []elf.DynTag{elf.DT_RUNPATH, elf.DT_RPATH} {
		lists, err := f.DynString(tag)
		check.NoError(t, err)
		for _, list := range lists {
			entries = append(entries, filepath.SplitList(list)...)
		}
	}
	return entries
}

var initialised = regexp.MustCompile(`(?m)calling init: (.+)$`)

// LoadedLibraries maps a library's name without its suffix to the path that the loader opened,
// from the output under LD_DEBUG=libs.
func LoadedLibraries(t *testing.T, output string) map[string]string {
	t.Helper()
	loaded := map[string]string{}
	for _, match := range initialised.FindAllStringSubmatch(output, -1) {
		stem, _, _ := strings.Cut(filepath.Base(match[1]), ".so")
		loaded[stem] = match[1]
	}
	if len(loaded) == 0 {
		t.Fatalf("the loader told of no library:\n%s", output)
	}
	return loaded
}

// LoadedFrom checks that each of these libraries was opened below dir.
func LoadedFrom(t *testing.T, loaded map[string]string, dir string, stems ...string) {
	t.Helper()
	for _, stem := range stems {
		directory, err := filepath.EvalSymlinks(filepath.Dir(loaded[stem]))
		if err != nil || !strings.HasPrefix(directory+"/", Resolved(t, dir)+"/") {
			t.Errorf("%s was loaded from %q, want from below %s", stem, loaded[stem], dir)
		}
	}
}

// Kernels returns what `inspect --kernels` says of a file.
func (p *Project) Kernels(t *testing.T, file string) []readelf.Kernel {
	t.Helper()
	var result struct {
		Files []struct{ Kernels []readelf.Kernel }
	}
	check.NoError(t, json.Unmarshal([]byte(Stdout(t, p.Machine.Command(p.Dir, nil, Program, "inspect", "--kernels", "--json", file))), &result))
	return result.Files[0].Kernels
}

// KernelNames returns each kernel's GPU and name, sorted.
func (p *Project) KernelNames(t *testing.T, file string) (names []string) {
	t.Helper()
	for _, k := range p.Kernels(t, file) {
		names = append(names, k.Target+" "+k.Name)
	}
	return slices.Sorted(slices.Values(names))
}

// FiguresOf leaves out the names, which only `inspect` demangles.
func FiguresOf(kernels []readelf.Kernel) (figures []string) {
	for _, k := range kernels {
		k.Name = ""
		figures = append(figures, fmt.Sprint(k))
	}
	return slices.Sorted(slices.Values(figures))
}
