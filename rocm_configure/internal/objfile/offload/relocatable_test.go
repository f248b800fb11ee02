package offload

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"testing"

	model "github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

func filesWithUnits() []sample {
	const ofOpenMP, ofOldHIP, ofHIP = 1, 3, 4
	old := withSections(
		model.Section{Name: bundleMagic + "hip-amdgcn-amd-amdhsa--gfx90a:xnack-", Data: []byte("first")},
		model.Section{Name: bundleMagic + "host-x86_64-unknown-linux-gnu-"},
		model.Section{Name: bundleMagic + "openmp-amdgcn-amd-amdhsa--gfx906"},
		model.Section{Name: bundleMagic + "hip-amdgcn-amd-amdhsa-unknown-gfx942", Data: []byte("second")},
	)
	return []sample{
		{"old driver", old, "(): gfx90a:xnack-=first gfx942=second;"},
		{"new driver", withImages(images(ofHIP, "gfx90a", "generic"), images(ofOldHIP, "gfx942"), images(ofOpenMP, "gfx906")), "(): gfx90a=gfx90a =generic gfx942=gfx942;"},
		{"archive", archive(member("whole.o/", withFatbin(one)), member("data/", one), member("a.o/", old)), "(a.o): gfx90a:xnack-=first gfx942=second;"},
		{"linker script", []byte("INPUT(-lm)"), ""},
		{"cut off", model.Patched(old, model.SectionHeader(old, 1)+32, 8, 1<<40), "error"},
	}
}

func TestUnitsOfEveryKindOfFile(t *testing.T) {
	for _, c := range filesWithUnits() {
		got := ""
		err := EachUnit(model.Write(t, filepath.Join(t.TempDir(), "file"), c.data), func(unit Unit) error {
			got += "(" + unit.Member + "):"
			for _, code := range unit.Code {
				content, err := io.ReadAll(code.Content)
				model.Must(t, err)
				got += fmt.Sprintf(" %s=%s", code.Target, content)
			}
			got += ";"
			return nil
		})
		if err != nil {
			got += "error"
		}
		if got != c.want {
			t.Errorf("%s: got %s, %v", c.name, got, err)
		}
	}
}

func FuzzUnits(f *testing.F) {
	for _, c := range filesWithUnits() {
		f.Add(c.data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if bytes.Contains(data, []byte(thinMagic)) {
			return
		}
		s := newScanner("file")
		s.visitUnit = func(unit Unit) error {
			for _, code := range unit.Code {
				if content, err := io.ReadAll(code.Content); err != nil || int64(len(content)) != code.Content.Size() {
					t.Errorf("the code for %s reaches out of its file: %v", code.Target, err)
				}
			}
			return nil
		}
		_ = s.scan(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), "file", 0)
	})
}
