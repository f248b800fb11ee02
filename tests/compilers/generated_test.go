package compilers

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

var programs = flag.Int("programs", 6, "how many programs are generated for each clang")

// generator writes programs from constructs.txtar.
type generator struct {
	*rand.Rand
	stock  []txtar.File
	number int
}

// constructs returns the pieces of some constructs. Few programs get one that does not compile.
func (g *generator) constructs(count int) (all [][]string) {
	hasDeviceVariable := false
	for len(all) < count {
		file := g.stock[g.IntN(len(g.stock))]
		if strings.HasPrefix(file.Name, "wrong") && g.IntN(16) > 0 {
			continue
		}
		// Up to clang 22, two plain calls may differ in the order of two such variables.
		if strings.Contains(file.Name, "device variable") {
			if hasDeviceVariable {
				continue
			}
			hasDeviceVariable = true
		}
		g.number++
		all = append(all, strings.Split(strings.ReplaceAll(string(file.Data), "@", strconv.Itoa(g.number)), "\n\n"))
	}
	return all
}

// interleave takes up to count pieces from the constructs, each in its order, and returns their text and what is left.
func (g *generator) interleave(constructs [][]string, count int) (text string, rest [][]string) {
	rest = slices.Clone(constructs)
	for ; count > 0 && len(rest) > 0; count-- {
		i := g.IntN(len(rest))
		text += strings.TrimSpace(rest[i][0]) + "\n"
		if rest[i] = rest[i][1:]; len(rest[i]) == 0 {
			rest = slices.Delete(rest, i, i+1)
		}
	}
	return text, rest
}

// write makes a package of programs, each with a part of its text in the header that comes first.
func (g *generator) write(t *testing.T, p *harness.Project) {
	t.Helper()
	const endless = 1000
	build := `load("@rules_rocm//rocm:defs.bzl", "hip_library")` + "\n"
	for i := range *programs {
		name, constructs := fmt.Sprint("p", i), g.constructs(12)
		head, open := g.interleave(constructs, g.IntN(len(slices.Concat(constructs...))+1))
		text, _ := g.interleave(open, endless)
		p.Write(t, name+".h", "#pragma once\n#include <hip/hip_runtime.h>\n"+head)
		p.Write(t, name+".hip", text)
		options := pick(g.Rand, "", "-O2", "-O2 -g", "-O3 -std=c++20", "-O0 -Wextra -fvisibility=hidden", "-O3 -funsafe-math-optimizations")
		build += fmt.Sprintf("hip_library(name = %[1]q, srcs = ['%[1]s.hip'], pch = '%[1]s.h', copts = [%[2]q])\n", name, options)
	}
	p.Write(t, "BUILD.bazel", build)
}

// To run it at length: go test ./tests/compilers -v -timeout=0 -run GeneratedPrograms -programs=200 -seed=2
func TestGeneratedProgramsGiveWhatOneCallDoes(t *testing.T) {
	onClangs(t, []int{0, 21, devenv.NewestClang}, func(t *testing.T, machine harness.MachineFunc, c compiler) {
		p := harness.NewProject(t, machine(t))
		g := generator{Rand: rand.New(rand.NewPCG(*seed, uint64(c.major))), stock: harness.Fixture(t, "constructs")}
		g.write(t, p)
		results, _ := buildBothWays(t, p, append(slices.Clone(c.flags), "--output_groups=compilation_outputs", "//:all")...)
		ways := map[string]int{}
		for name, result := range results {
			if result.object != "" {
				ways[wayOf(t, p, name)]++
			}
		}
		t.Logf("of %d compiles, those that succeeded took these ways: %v", len(results), ways)
		if ways["module"] == 0 {
			t.Error("no back end started from its module, so nothing was compared")
		}
	})
}
