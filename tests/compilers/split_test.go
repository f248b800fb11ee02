package compilers

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

// splitCase is a source of split.txtar with some options. ways matches the results of wayOf for the device and the host,
// or "fails". Where it is empty, that depends on the clang.
type splitCase struct{ source, options, ways string }

const (
	fromModule = "module module"
	fromSource = "source source"
)

var splitCases = []splitCase{
	{"mixed", "-O0 -g -fvisibility=hidden -fdebug-prefix-map=split=other -fno-plt -mcmodel=medium -ftrivial-auto-var-init=zero", fromModule},
	{"mixed", "-O3 -gline-tables-only -std=c++20 -march=haswell -munsafe-fp-atomics -fgpu-flush-denormals-to-zero -fno-rtti -fwrapv -fno-strict-aliasing " +
		"-mllvm -amdgpu-early-inline-all=true --gpu-max-threads-per-block=512 -mcode-object-version=5 -funsigned-char -pthread -fno-unroll-loops", fromModule},
	{"mixed", "-Os -ffp-contract=off -ffunction-sections -fdata-sections -fstack-protector-strong -fstack-clash-protection -fcf-protection " +
		"-fno-hip-fp32-correctly-rounded-divide-sqrt -fvisibility-inlines-hidden -fno-threadsafe-statics -fmerge-all-constants " +
		"-fno-delete-null-pointer-checks -ftemplate-backtrace-limit=0 -fbracket-depth=999 -Wall -Wextra -Werror -Wno-unused-command-line-argument " +
		"-Wno-unknown-warning-option -Wno-hip-deprecated-builtins", fromModule},
	{"mixed", "-O2 -Xclang -fno-cxx-modules -Xclang -fmodule-map-file-home-is-cwd -fno-trapping-math -fmacro-backtrace-limit=3 -Wframe-larger-than=9999", fromModule},
	{"mixed", "-O2 -g -fdebug-info-for-profiling -gz -ftls-model=initial-exec -Wa,--noexecstack -fdenormal-fp-math=preserve-sign", fromModule},
	{"mixed", "-Og -g", fromModule},
	{"mixed", "-O2 -fms-extensions", ""},
	{"mixed", "-O2 -march=haswell -ffp-contract=fast", fromSource},
	{"mixed", "-O2 -march=haswell -ffast-math", fromSource},
	{"mixed", "-O3 -march=haswell -funsafe-math-optimizations -Xclang -fno-cxx-modules", fromSource},
	{"mixed", "-O2 -fno-builtin", fromSource},
	{"mixed", "-O2 -fopenmp", "module source"},
	{"mixed", "-O2 -fsanitize=address", "module source"},
	{"mixed", "-O2 -save-temps", "whole whole"},
	{"warned", "-O3", fromModule},
	{"warned", "-O3 -g", fromModule},
	{"warned", "-O3 -w", fromModule},
	{"warned", "-O3 -Wno-pass-failed", fromModule},
	{"warned", "-O3 -Werror", "fails fails"},
	{"warned", "-O3 -Werror -DIGNORED", fromModule},
	{"warned", "-O3 -Werror -DIGNORED -g", fromModule},
	{"warned", "-O3 -Rpass=unroll", fromSource},
	{"turned_on", "-O3 -Wno-pass-failed", fromModule},
	{"partly", "-O3", fromModule},
	{"by_macro", "-O3 -Wno-pass-failed", "fails fails"},
	{"by_macro", "-O3 -Wno-pass-failed -ffast-math", "fails fails"},
	{"shadowed", "-O3", fromModule},
	{"shadowed", "-O3 -ffast-math", fromSource},
	{"unnamed", "-O3", ""},
	{"file_scope", "-O3 -Werror -Wno-inline-asm", ""},
	{"file_scope", "-O3", ""},
	{"wrong", "-O3", "fails fails"},
	{"included", "-O3", "module whole"},
	// With the new driver, it is the device's link that warns.
	{"attribute", "-O3", "(whole|module) whole"},
}

// checkSplit compares split compiles with those of one call: the same objects and messages. The project has split.txtar.
func checkSplit(t *testing.T, p *harness.Project, c compiler) {
	t.Helper()
	build := `load("@rules_rocm//rocm:defs.bzl", "hip_library")` + "\n"
	for i, s := range splitCases {
		build += fmt.Sprintf("hip_library(name = 'case%d', srcs = ['%s.hip', 'bare.h'], copts = ['-nogpuinc %s'], textual_hdrs = ['data.txt'])\n", i, s.source, s.options)
	}
	p.Write(t, "split/BUILD.bazel", build)
	// An action that is up to date would print nothing.
	check.NoError(t, os.RemoveAll(filepath.Join(p.Dir, "bazel-bin/split")))
	results, output := buildBothWays(t, p, append(slices.Clone(c.flags), "--output_groups=compilation_outputs", "//split:all")...)
	messages := map[string]string{}
	for i, s := range splitCases {
		var ways []string
		for _, suffix := range []string{".gfx90a.hsaco", ".host.o"} {
			name, way := fmt.Sprintf("split/_objs/case%d/split/%s.hip%s", i, s.source, suffix), "fails"
			if results[name].object != "" {
				way = wayOf(t, p, name)
			}
			ways, messages[s.source+" "+s.options] = append(ways, way), messages[s.source+" "+s.options]+results[name].messages
		}
		what := fmt.Sprintf("%s with %s", s.source, s.options)
		if s.ways == "" {
			check.Equal(t, what+" fails", slices.Contains(ways, "fails"), false)
			continue
		}
		if got := strings.Join(ways, " "); !regexp.MustCompile("^" + s.ways + "$").MatchString(got) {
			t.Errorf("the ways of %s are %q, want %q", what, got, s.ways)
		}
		lines := regexp.MustCompile(fmt.Sprintf(`(?m)^//split:case%d runs the back end even after`, i)).FindAllString(output, -1)
		check.Equal(t, "the lines that say why "+what+" saves nothing", len(lines), min(1, strings.Count(s.ways, "whole")))
	}
	check.Mentions(t, messages["warned -O3"], "split/warned.hip: in function 'wait(int volatile*)': warning: loop not unrolled")
	check.Mentions(t, messages["warned -O3 -g"], "split/warned.hip:8: in function")
	check.Mentions(t, messages["partly -O3"], "split/partly.hip:9: in function 'void shown<2>(int volatile*)'")
	check.Mentions(t, messages["wrong -O3"], "wrong.hip:3:", "invalid instruction")
	check.Mentions(t, messages["by_macro -O3 -Wno-pass-failed"], "error: loop not unrolled")
	check.Mentions(t, output, "the inline assembly of split/included.hip may read files", "as with -save-temps")
}
