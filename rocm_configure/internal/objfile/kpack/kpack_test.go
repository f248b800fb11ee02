package kpack

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	model "github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

func library(section []byte) []byte {
	return model.ELF{Machine: elf.EM_X86_64, Sections: []model.Section{{Name: SectionName, Data: section}}}.Bytes()
}

func read(file []byte) (*Ref, error) { return ReadRef(bytes.NewReader(file), int64(len(file))) }

func TestReadRef(t *testing.T) {
	// As Python's msgpack writes it, with a key that a later release might add, and padding.
	const section = "\x83\xb2kpack_search_paths\x91\xbb../.kpack/x_@GFXARCH@.kpack\xa3new\x81\xa1a\x92\x01\xc0\xabkernel_name\xa7libx.so\x00\x00"
	if ref, err := read(library([]byte(section))); err != nil || fmt.Sprint(*ref) != "{libx.so [../.kpack/x_@GFXARCH@.kpack]}" {
		t.Errorf("got %v, %v", ref, err)
	}
	if ref, err := read(model.ELF{Machine: elf.EM_X86_64}.Bytes()); ref != nil || err != nil {
		t.Errorf("with no section: got %v, %v", ref, err)
	}
}

func TestLimits(t *testing.T) {
	good := library(model.KpackRef("x", "a"))
	for want, file := range map[string][]byte{
		"limit of 64 search paths": library(model.KpackRef("x", slices.Repeat([]string{"a"}, maxSearchPaths+1)...)),
		"limit of 4096 bytes":      library([]byte("\x81\xdb\xff\xff\xff\xff")),
		"limit of 64 KiB":          library([]byte("\x81\xa1a" + strings.Repeat("\x91", 1<<20))),
		"is cut off":               library([]byte("\xdf\xff\xff\xff\xff")),
		"lacks kernel_name":        library(model.KpackRef("x")),
		"is no path":               library(model.KpackRef("x", "a\x00b")),
		"outside the file":         model.Patched(good, model.SectionHeader(good, 1)+24, 8, 1<<63),
	} {
		if _, err := read(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPacks(t *testing.T) {
	m := model.NewMachine(t)
	for name, content := range map[string][]byte{
		"lib/libx.so":                    nil,
		"packs/x_gfx942.kpack":           model.Kpack("gfx942", "other", "libx.so"),
		"packs/x_gfx950.kpack":           model.Kpack("gfx950", "libx.so.other"),
		"packs/x_gfx90a:xnack+.kpack":    []byte("KPAK of a later format"),
		"packs/x_test_gfx908.kpack":      model.Kpack("gfx908", "libx.so"),
		"packs/gfx1100/x.kpack":          model.Kpack("gfx1100", "libx.so"),
		"packs/gfx1101/nothing":          nil,
		"lib/old.kpm":                    nil,
		"lib/old_gfx908.kpack":           model.Kpack("gfx908", "libx.so"),
		"lib/all.kpack":                  model.Kpack("gfx11-generic", "libx.so"),
		"elsewhere/packs/x_gfx906.kpack": model.Kpack("gfx906", "libx.so"),
	} {
		model.Write(t, m.Path(name), content)
	}
	// The paths start from the library itself, and not from a link to it.
	model.Must(t, os.Mkdir(m.Path("elsewhere/lib"), 0o755))
	model.Must(t, os.Symlink("../../lib/libx.so", m.Path("elsewhere/lib/libx.so")))
	ref := &Ref{"libx.so", []string{"../packs/x_@GFXARCH@.kpack", "../packs/@GFXARCH@/x.kpack", "all.kpack", "absent.kpack", "old.kpm"}}
	var got []string
	for _, pack := range ref.Packs(host.New(m.View()), m.Path("elsewhere/lib/libx.so")) {
		targets, _ := pack.Targets(host.New(m.View()), ref)
		got = append(got, fmt.Sprint(pack.Name, targets))
	}
	want := []string{"../packs/x_gfx90a:xnack+.kpack[gfx90a:xnack+]", "../packs/x_gfx942.kpack[gfx942]", "../packs/x_gfx950.kpack[]",
		"../packs/gfx1100/x.kpack[gfx1100]", "all.kpack[gfx11-generic]", "old.kpm[]", "old_gfx908.kpack[gfx908]"}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func FuzzRef(f *testing.F) {
	f.Add(model.KpackRef("lib/libx.so", "../.kpack/x_@GFXARCH@.kpack", "/all.kpack"))
	f.Add([]byte("\x82\xa1a\xdd\xff\xff\xff\xff\xc6\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, section []byte) {
		ref, err := read(library(section))
		if err != nil {
			return
		}
		again, err := parseRef(model.KpackRef(ref.KernelName, ref.SearchPaths...))
		if err != nil || fmt.Sprintf("%q", *again) != fmt.Sprintf("%q", *ref) {
			t.Errorf("%q, written and read again, is %v, %v", *ref, again, err)
		}
	})
}

func FuzzContents(f *testing.F) {
	f.Add(model.Kpack("gfx942", "x", "y")[len(packMagic)+8:])
	f.Fuzz(func(t *testing.T, table []byte) {
		c, _ := readContents(bytes.NewReader(table), "x")
		for _, target := range c.libraries()["x"] {
			if !bytes.Contains(bytes.ToLower(table), []byte(target.Processor)) {
				t.Errorf("%s is not in the table", target)
			}
		}
	})
}
