package link

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

func TestWhichCodeAGPUTakes(t *testing.T) {
	for _, c := range []struct{ built, code, want string }{
		{"gfx90a:xnack-", "gfx90a gfx942", "[0]"},
		{"gfx90a:xnack-", "gfx90a gfx90a:xnack+ gfx90a:xnack-", "[2]"},
		{"gfx90a", "gfx90a:xnack- gfx9-generic", "[]"},
		{"gfx90a", "any gfx90a gfx90a", "[1 2]"},
		{"gfx1030", "any gfx90a", "[0]"},
	} {
		built, err := gpu.ParseTarget(c.built)
		modelgpu.Must(t, err)
		var all []prebuiltCode
		for _, name := range strings.Fields(c.code) {
			target, _ := gpu.ParseTarget(name)
			all = append(all, prebuiltCode{name, target})
		}
		if got := fmt.Sprint(bestFor(built, all)); got != c.want {
			t.Errorf("%s takes %s of %s", c.built, got, c.code)
		}
	}
}

var moduleTexts = map[string]string{
	`target triple = "amdgpu9.0a-amd-amdhsa"`:  "gfx90a false <nil>",
	`target triple = "amdgpu11.00-amd-amdhsa"`: "gfx1100 false <nil>",
	`target triple = "amdgpu-amd-amdhsa"`:      " false <nil>",
	"target triple = \"amdgpu9.42-amd-amdhsa\"\n!4 = !{i32 1, !\"amdgpu.xnack\", i32 1}\n!5 = !{i32 1, !\"amdgpu.sramecc\", i32 0}": "gfx942:sramecc-:xnack+ false <nil>",
	"define void @f() {": " false <nil>",
	`attributes #0 = { "target-cpu"="gfx90a" "target-features"="+dpp,-xnack" }` + "\r\n" + `attributes #1 = { "target-cpu"="gfx90a" }`: "gfx90a:xnack- false <nil>",
	"define protected amdgpu_kernel void @k() \"target-cpu\"=\"gfx942\" {":                                                             "gfx942 true <nil>",
	`; "target-cpu"="gfx906" amdgpu_kernel` + "\n" + `attributes #0 = { "target-cpu"="generic-hsa" }`:                                  " false <nil>",
	`attributes #0 = { "target-cpu"="gfx90a" }` + "\n" + `attributes #1 = { "target-cpu"="gfx942" }`:                                   "functions for both gfx90a and gfx942",
	`attributes #0 = { "target-cpu"="sm_80" }`:                                                                                         "it is for sm_80",
}

func TestTheGPUOfAModule(t *testing.T) {
	for text, want := range moduleTexts {
		target, hasKernels, err := readModuleText([]byte(text))
		if got := fmt.Sprintf("%s %t %v", target, hasKernels, err); got != want && (err == nil || !strings.Contains(got, want)) {
			t.Errorf("%s gives %s", text, got)
		}
	}
}

const directive = "\t.amdgcn_target \"amdgcn-amd-amdhsa--"

func TestTheGPUOfAssembly(t *testing.T) {
	for text, want := range map[string]string{
		"s_endpgm\n":                      "",
		directive + "gfx90a:xnack-\"\r\n": "gfx90a:xnack-",
		";" + directive + "gfx906\"\n" + directive + "gfx942\"\n":            "gfx942",
		".if A\n" + directive + "gfx906\"\n.else\n" + directive + "gfx942\"": "",
	} {
		if got, err := targetOfAssembly([]byte(text)); got.String() != want || err != nil {
			t.Errorf("%s gives %s, %v", text, got, err)
		}
	}
}

func FuzzTargetOfText(f *testing.F) {
	f.Add([]byte(directive + `gfx90a"`))
	for text := range moduleTexts {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		ofModule, _, _ := readModuleText(text)
		ofAssembly, _ := targetOfAssembly(text)
		for _, target := range []gpu.Target{ofModule, ofAssembly} {
			if again, _ := gpu.ParseTarget(target.String()); again != target && target.Processor != gpu.SPIRV {
				t.Errorf("%v comes back as %v", target, again)
			}
		}
	})
}
