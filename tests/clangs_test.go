package tests

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

const (
	hipCopts  = "--@rules_rocm//rocm:copts="
	newDriver = "--offload-new-driver"
)

// kernelsAnswers is how many answers the tests of kernels.txtar check.
const kernelsAnswers = 2*13 + 2*2

var kernelsTests = []string{"//kernels:whole", "//kernels:relocatable", "//kernels:calls", "//kernels:shared"}

// onCompilers returns a machine with each of the newer clangs.
func onCompilers(t *testing.T) devenv.Machine {
	t.Helper()
	m, err := devenv.Compilers()
	check(t, err)
	return m
}

// compiler is one clang of the matrix, with one of its drivers.
type compiler struct {
	// major is 0 for the host's, which is the user's own where there is one.
	major int
	// llvm is its bin directory.
	llvm string
	// flags make a build use it, and options are what each of its calls needs.
	flags, options []string
}

// newerClang is for a project of kernels.txtar on onCompilers, whose HIP is older than some of its clangs.
func (p *project) newerClang(t *testing.T, major int, options ...string) compiler {
	t.Helper()
	c := compiler{major: major, llvm: fmt.Sprintf("/usr/lib/llvm-%d/bin", major), options: options}
	c.flags = []string{pinOne, "--repo_env=LLVM_PATH=" + c.llvm}
	if major < 21 {
		// A clang cannot read the bitcode of a newer one.
		prefix, err := devenv.CondaROCm()
		check(t, err)
		c.flags = append(c.flags, "--repo_env=HIP_DEVICE_LIB_PATH="+filepath.Join(prefix, "lib/amdgcn/bitcode"))
	}
	if major >= 22 {
		c.options = append(c.options, "-D__AMDGCN_WAVEFRONT_SIZE=64")
	}
	if major >= 23 {
		// HIP 6.4's headers call these, and this clang's no longer declare them.
		for _, name := range []string{"floor", "rint", "ceil", "trunc"} {
			c.options = append(c.options, fmt.Sprintf("-D__ocml_%[1]s_f64=__builtin_%[1]s", name))
		}
	}
	for _, option := range c.options {
		c.flags = append(c.flags, hipCopts+option)
	}
	return c
}

func (c compiler) command(name string, args ...string) []string {
	return slices.Concat([]string{name}, c.flags, args)
}

// runsKernels builds with no -c, and checks every kernel's answer.
func (p *project) runsKernels(t *testing.T, c compiler, more ...string) string {
	t.Helper()
	output := p.bazel(t, c.command("test", slices.Concat([]string{"--test_output=all", emulated(t, "gfx90a")}, kernelsTests, more)...)...)
	equal(t, "the right answers", strings.Count(output, ": right\n"), kernelsAnswers)
	equal(t, "what the kernels print", strings.Count(output, "hello 7\n"), 2)
	return output
}

// checkClang holds a clang to all that does not depend on its driver.
func (p *project) checkClang(t *testing.T, c compiler) {
	t.Helper()
	output := p.runsKernels(t, c, hipCopts+"-v", "//kernels:immediate", "//kernels:assertions", "//kernels:saxpy")
	for _, side := range []string{"gfx90a", "the host"} {
		mentions(t, strings.Join(jobsOf(output, "Compiling kernels/saxpy.hip for "+side), " "), "-include-pch")
	}
	p.checkViews(t, c, hipCopts+"-v")
	object := p.path("bazel-bin/kernels/_objs/whole/kernels/all.hip.o")
	precompiled := readFile(t, object)
	p.bazel(t, c.command("build", plainly, "--output_groups=compilation_outputs", "//kernels:whole")...)
	equal(t, "the object is the same without precompiled headers", readFile(t, object) == precompiled, true)
}

// equalsHipcc checks the device code of a build with no -c.
func (p *project) equalsHipcc(t *testing.T, c compiler) {
	t.Helper()
	p.bazel(t, c.command("build", "//kernels:saxpy")...)
	p.run(t, "hipcc", "--offload-arch=gfx90a", "-c", "kernels/saxpy.hip", "-o", "by_hipcc.o")
	ours, want := p.path("bazel-bin/kernels/libsaxpy.a"), p.functions(t, c.llvm, p.path("by_hipcc.o"))
	mentions(t, strings.Join(want, ""), "saxpy", "s_endpgm")
	equal(t, "the instructions", p.functions(t, c.llvm, ours), want)
	omits(t, string(bundles(t, ours)[0]["gfx90a"]), "hostcall")
}

func TestOldestClang(t *testing.T) {
	slow(t)
	p := newProject(t, onHost(t), "kernels", "losses", "parity").precompiling(t)
	c := compiler{llvm: probe(t, p.machine).LLVM.BinDir, flags: []string{pinOne}}
	t.Run("kernels", func(t *testing.T) { p.checkClang(t, c) })
	t.Run("losses", func(t *testing.T) { p.checkLosses(t, c) })
	t.Run("parity", func(t *testing.T) { p.checkParity(t, c) })
	t.Run("rocPRIM", func(t *testing.T) {
		for name, result := range p.sameWithoutPrecompiling(t, pinOne, "//prim") {
			t.Log(name, result.messages)
			equal(t, name+" is made", result.object != "" || strings.HasSuffix(name, ".checked"), true)
		}
	})
	t.Run("hipcc", func(t *testing.T) { p.equalsHipcc(t, c) })
	t.Run("options", func(t *testing.T) { p.optionsFollowTheDriver(t, c) })
	t.Run("long commands", func(t *testing.T) { p.checkLongCommands(t, c) })
	t.Run("levels", func(t *testing.T) { p.checkLevels(t, c) })
	t.Run("the distributions' options", func(t *testing.T) { p.runsKernels(t, c, append(copts(distributionsOptions), plainly)...) })
	t.Run("a bundle that this HIP cannot load", func(t *testing.T) {
		if !strings.HasPrefix(probe(t, p.machine).Components["hip_runtime"].Version, "5.") {
			t.Skip("needs HIP 5")
		}
		mentions(t, p.bazelFails(t, c.command("build", "--@rules_rocm//rocm:device_copts=--offload-compress", "//kernels:saxpy")...), "could not launch", "Remove --offload-compress")
	})
}

func TestNewerClangs(t *testing.T) {
	slow(t)
	for _, major := range devenv.NewerClangs {
		t.Run(fmt.Sprint(major), func(t *testing.T) {
			t.Parallel()
			p := newProject(t, onCompilers(t), "kernels", "losses", "parity").precompiling(t)
			c := p.newerClang(t, major)
			t.Run("kernels", func(t *testing.T) { p.checkClang(t, c) })
			t.Run("losses", func(t *testing.T) { p.checkLosses(t, c) })
			t.Run("parity", func(t *testing.T) { p.checkParity(t, c) })
			t.Run("options", func(t *testing.T) { p.optionsFollowTheDriver(t, c) })
			for name, test := range map[int]map[string]func(*project, *testing.T, compiler){
				19: {"gcc's libraries": (*project).linksWithAnOlderGcc},
				21: {"hipcc": (*project).equalsHipcc, "the new driver": (*project).runsWithNewDriver, "wrong links": (*project).refusesWrongLinks},
				22: {"the new driver": (*project).runsWithNewDriver, "its programs in rocm_dist": (*project).findsHelpersThroughLinks},
			}[major] {
				t.Run(name, func(t *testing.T) { test(p, t, c) })
			}
		})
	}
}

func (p *project) runsWithNewDriver(t *testing.T, c compiler) {
	t.Helper()
	c.flags, c.options = append(slices.Clone(c.flags), hipCopts+newDriver), append(slices.Clone(c.options), newDriver)
	if c.major != 21 {
		c.flags = append(c.flags, plainly)
	}
	output := p.runsKernels(t, c, hipCopts+"-v")
	mentions(t, strings.Join(jobsOf(output, "Linking //kernels:calls for gfx90a"), " "), "clang-linker-wrapper")
	p.checkViews(t, c, hipCopts+"-v")
	p.optionsFollowTheDriver(t, c)
	if c.major == 21 {
		p.checkLongCommands(t, c)
	}
	// Nothing refers to the list of kernels but by the name of its section.
	p.bazel(t, c.command("test", "-c", "opt", "--linkopt=-fuse-ld=lld", "--linkopt=-B"+c.llvm, plainly, emulated(t, "gfx90a"), "//kernels:calls")...)
}

func (p *project) findsHelpersThroughLinks(t *testing.T, c compiler) {
	t.Helper()
	p.bazel(t, c.command("build", "//kernels:through_links")...)
	holdsExactly(t, p.path("bazel-bin/kernels/through_links.o"), "gfx90a")
}

func (p *project) refusesWrongLinks(t *testing.T, c compiler) {
	t.Helper()
	output := p.bazelFails(t, c.command("test", "--keep_going", emulated(t, "gfx90a"), "//kernels:wrong", "//kernels:two_drivers", "//kernels:lost_unit")...)
	mentions(t, output, "a call into another library: WRONG", "1 fails locally")
	mentions(t, output, "two_drivers could not launch its kernels", "new offload driver")
	mentions(t, output, "rdc_library_must_be_linked_by_hip_binary_or_hip_test")
}

// linksWithAnOlderGcc has the host's gcc link what a newer clang made, and a newer gcc say what is right.
func (p *project) linksWithAnOlderGcc(t *testing.T, c compiler) {
	t.Helper()
	p.bazel(t, c.command("build", "//kernels:numbers", "//kernels:numbers_by_gcc", "//kernels:unoptimised")...)
	host := onHost(t)
	succeeds(t, host.Command(p.dir, nil, "g++", "bazel-bin/kernels/libnumbers.a", "-o", "numbers"))
	want := p.run(t, "bazel-bin/kernels/numbers_by_gcc")
	mentions(t, want, "1.5 1 1\n")
	equal(t, "the numbers", succeeds(t, host.Command(p.dir, nil, "./numbers")), want)
}
