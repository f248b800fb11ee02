package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// useExample makes the workspace a copy of an example, less its way to get rules_rocm.
func (p *project) useExample(t *testing.T, examples, name, override string) {
	t.Helper()
	p.run(t, "find", ".", "-mindepth", "1", "-not", "-name", ".bazelrc", "-delete")
	p.run(t, "find", filepath.Join(examples, name), "-maxdepth", "1", "-type", "f", "-exec", "cp", "{}", ".", ";")
	replaceInFile(t, p.path("MODULE.bazel"), "local_path_override(\n    module_name = \"rules_rocm\",\n    path = \"../..\",\n)", override)
}

func TestExamples(t *testing.T) {
	slow(t)
	p := newProject(t, onSid(t))
	p.env = append(p.env, "TF_ROCM_AMDGPU_TARGETS=gfx90a")
	checks := map[string]func(*testing.T){
		"blas_sparse": func(t *testing.T) {
			mentions(t, p.start(t, p.path("bazel-bin/demo")), "HIPBLAS_STATUS_SUCCESS", "hipSPARSE counts from 0")
		},
		"kernel_test": func(t *testing.T) {
			holdsExactly(t, p.path("bazel-bin/square_module.hsaco"), "gfx90a")
			mentions(t, p.run(t, program, "inspect", "bazel-bin/square_test", "bazel-bin/square_on_instinct_test"), "gfx90a")
			output := p.bazel(t, "test", "--test_output=all", emulated(t, "gfx90a"), "//...")
			equal(t, "the right answers", strings.Count(output, "The squares are 1, 4 and 9."), 3)
		},
		"optional": func(t *testing.T) {
			holdsExactly(t, p.path("bazel-bin/demo"), "gfx90a")
			mentions(t, p.start(t, p.path("bazel-bin/demo")), "The sum is 5050, built with ROCm")
			mentions(t, p.launch(t, "gfx90a", p.path("bazel-bin/demo")), "The sum is 5050, built with ROCm and found on the GPU")
			p.bazel(t, "build", rocmOff, "//...")
			mentions(t, p.start(t, p.path("bazel-bin/demo")), "The sum is 5050, built without ROCm and found on the CPU")
		},
		"quickstart": func(t *testing.T) {
			holdsExactly(t, p.path("bazel-bin/hipsparse_demo"), "gfx90a")
			mentions(t, p.start(t, p.path("bazel-bin/hipsparse_demo")), "hipSPARSE counts from 0")
			mentions(t, p.launch(t, "gfx90a", p.path("bazel-bin/hipsparse_demo")), "3 * 1 + 2 = 5, which is right")

			replaceInFile(t, p.path("saxpy.hip"), "+=", "-=")
			p.bazel(t, "build", "//...")
			mentions(t, fails(t, p.onStandIn(t, "gfx90a", p.path("bazel-bin/hipsparse_demo"))), "= -1, which is WRONG")
		},
		"rdc": func(t *testing.T) {
			holdsExactly(t, p.path("bazel-bin/demo"), "gfx90a")
			mentions(t, p.start(t, p.path("bazel-bin/demo")), "sigmoid(log 3)")
			mentions(t, p.launch(t, "gfx90a", p.path("bazel-bin/demo")), "sigmoid(log 3) = 0.75, which is right")
		},
		"variants": func(t *testing.T) {
			demo := p.path("bazel-bin/demo")
			mentions(t, p.launch(t, "gfx90a", demo), "108 and 116, by the fallback")
			for _, targets := range []string{"gfx90a,gfx9-4-generic", "gfx90a,gfx942"} {
				mentions(t, p.bazel(t, "test", "--@rules_rocm//rocm:amdgpu_targets="+targets, "//..."), "1 test passes")
				mentions(t, p.launch(t, "gfx90a", demo), "108 and 116, by the fallback")
				mentions(t, p.launch(t, "gfx942", demo), "108 and 116, by the MI300 variant")
			}
			replaceInFile(t, p.path("BUILD.bazel"), `amdgpu_only = ["MI300X"],`, "")
			mentions(t, p.bazelFails(t, "build", "//:offsets_mi300"), "instruction not supported on this GPU")
			p.write(t, "BUILD.bazel", page(t, "examples/variants/BUILD.bazel"))
			p.env = append(p.env, "TF_ROCM_AMDGPU_TARGETS=gfx90a,gfx942")
		},
	}
	examples := filepath.Join(checkout, "examples")
	entries, err := os.ReadDir(examples)
	check(t, err)
	equal(t, "the examples", len(entries), len(checks))
	for _, entry := range entries {
		t.Run(entry.Name(), func(t *testing.T) {
			_, override, _ := strings.Cut(moduleHeader(), "\nlocal_path_override")
			p.useExample(t, examples, entry.Name(), "local_path_override"+override)
			p.bazel(t, "build", "//...")
			checks[entry.Name()](t)
			p.editorAcceptsExample(t)
		})
	}
}
