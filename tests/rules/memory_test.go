package rules

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

// mostAtOnce returns how many HIP compiles ran at the same time.
func mostAtOnce(t *testing.T, spawns []harness.Spawn) int {
	t.Helper()
	var compiles []harness.Spawn
	for _, s := range spawns {
		if s.StartsACompile() {
			compiles = append(compiles, s)
		}
	}
	check.Equal(t, "the compiles", len(compiles), 6)
	most := 0
	for _, s := range compiles {
		start, _ := s.Interval(t)
		running := 0
		for _, other := range compiles {
			if from, to := other.Interval(t); !from.After(start) && to.After(start) {
				running++
			}
		}
		most = max(most, running)
	}
	return most
}

func TestNoMoreCompilesRunThanFitIntoMemory(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnHost(t))
	// Each compile takes long enough to meet the others.
	p.Write(t, "a.hip", harness.BareSource+strings.Repeat("static_assert([] { int sum = 0; for (int i = 0; i < 50000; i++) sum++; return sum; }());\n", 4))
	declare := func(attribute string) {
		p.Write(t, "BUILD.bazel", `load("@rules_rocm//rocm:defs.bzl", "hip_library")
[hip_library(name = name, srcs = ["a.hip"], copts = ["-nogpuinc", '-DNEW="`+attribute+`"'], `+attribute+`) for name in ["one", "two"]]`)
	}
	for attribute, want := range map[string]int{"": 3, "compile_memory_gb=2": 1} {
		declare(attribute)
		spawns := p.Logged(t, harness.PinTwo, "--jobs=8", "--local_resources=cpu=8", "--local_resources=memory=3500", "//:all")
		check.Equal(t, fmt.Sprintf("the compiles at once, with %q", attribute), mostAtOnce(t, spawns), want)
	}
	for _, wrong := range []string{"0", "8192"} {
		declare("compile_memory_gb=" + wrong)
		check.Mentions(t, p.BazelFails(t, "build", harness.PinTwo, "//:one"), "is "+wrong+". Give a number of gigabytes from 1 to 64")
	}
}
