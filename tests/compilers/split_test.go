package compilers

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

// splitCase is a source of split.txtar with some options, and the compiles of it that are split: the device's, the host's or both.
type splitCase struct{ source, options, split string }

var splitCases = []splitCase{
	{"mixed", "-O0 -g -fvisibility=hidden -fdebug-prefix-map=split=other -fno-plt -mcmodel=medium -ftrivial-auto-var-init=zero", "device host"},
	{"mixed", "-O3 -gline-tables-only -std=c++20 -march=haswell -munsafe-fp-atomics -fgpu-flush-denormals-to-zero -fno-rtti -fwrapv -fno-strict-aliasing " +
		"-mllvm -amdgpu-early-inline-all=true --gpu-max-threads-per-block=512 -mcode-object-version=5 -funsigned-char -pthread -fno-unroll-loops", "device host"},
	{"mixed", "-Os -ffp-contract=off -ffunction-sections -fdata-sections -fstack-protector-strong -fstack-clash-protection -fcf-protection " +
		"-fno-hip-fp32-correctly-rounded-divide-sqrt -fvisibility-inlines-hidden -fno-threadsafe-statics -fmerge-all-constants " +
		"-fno-delete-null-pointer-checks -ftemplate-backtrace-limit=0 -fbracket-depth=999 -Wall -Wextra -Werror -Wno-unused-command-line-argument " +
		"-Wno-unknown-warning-option -Wno-hip-deprecated-builtins", "device host"},
	{"mixed", "-O2 -march=haswell -ffp-contract=fast", ""},
	{"mixed", "-O2 -ffast-math", ""},
	{"mixed", "-O2 -fsanitize=address", "device"},
	{"warned", "-O3", "device host"},
	{"warned", "-O3 -Werror", "device host"},
	{"warned", "-O3 -Werror -DIGNORED", "device host"},
	{"warned", "-O3 -Rpass=unroll", ""},
	{"turned_on", "-O3 -Wno-pass-failed", ""},
	{"wrong", "-O3", "device host"},
	{"included", "-O3", "device"},
	{"attribute", "-O3", "device host"},
}

// checkSplit holds split compiles against those of one job: the same objects and messages. The project has split.txtar.
func checkSplit(t *testing.T, p *harness.Project, c compiler) {
	t.Helper()
	build := `load("@rules_rocm//rocm:defs.bzl", "hip_library")` + "\n"
	for i, s := range splitCases {
		build += fmt.Sprintf("hip_library(name = 'case%d', srcs = ['%s.hip', 'bare.h'], copts = ['-nogpuinc %s'], additional_compiler_inputs = ['data.txt'])\n", i, s.source, s.options)
	}
	p.Write(t, "split/BUILD.bazel", build)
	args := append(slices.Clone(c.flags), harness.Plainly, "--output_groups=compilation_outputs", "//split:all")
	whole := compiles(t, p, append([]string{harness.Unsplit}, args...)...)
	results := compiles(t, p, args...)
	check.Equal(t, "the compiles", slices.Sorted(maps.Keys(results)), slices.Sorted(maps.Keys(whole)))
	for i, s := range splitCases {
		for side, suffix := range map[string]string{"device": ".gfx90a.hsaco", "host": ".host.o"} {
			name := fmt.Sprintf("split/_objs/case%d/split/%s.hip%s", i, s.source, suffix)
			what := fmt.Sprintf("%s with %s for the %s", s.source, s.options, side)
			check.Equal(t, "the messages of "+what, results[name].messages, whole[name].messages)
			check.Equal(t, what+" is the same", results[name].object == whole[name].object, true)
			check.Equal(t, what+" is made", whole[name].object != "", s.source != "wrong" && s.options != "-O3 -Werror")
			if s.options != "-O3 -Werror" || side == "host" {
				check.Equal(t, what+" is split", strings.Contains(harness.ReadFile(t, p.Path("bazel-bin/"+name+".order")), `"-cc1"`), strings.Contains(s.split, side))
			}
		}
	}
	check.Mentions(t, results["split/_objs/case6/split/warned.hip.host.o"].messages, "warned.hip:6:", "-Wpass-failed")
	check.Mentions(t, results["split/_objs/case11/split/wrong.hip.host.o"].messages, "wrong.hip:3:", "invalid instruction")
}
