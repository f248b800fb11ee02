package compilers

import (
	"debug/elf"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

// checkParity holds a clang to what the C++ rules get right. The project has parity.txtar.
func checkParity(t *testing.T, p *harness.Project, c compiler) {
	t.Helper()
	p.Append(t, "MODULE.bazel", `bazel_dep(name = "platforms", version = "0.0.10")`+"\n")
	site := harness.TempDir(t)
	harness.WriteFile(t, filepath.Join(site, "site_config.h"), "#define SITE_ANSWER 42\n")
	build := func(t *testing.T, args ...string) string { return p.Bazel(t, c.command("build", args...)...) }
	fail := func(t *testing.T, args ...string) string {
		return p.BazelFails(t, c.command("build", append([]string{"--keep_going"}, args...)...)...)
	}
	prints := func(t *testing.T, binary, want string) {
		t.Helper()
		check.Equal(t, "the answer of "+binary, p.Launch(t, "gfx90a", p.Path("bazel-bin/parity/"+binary)), want+"\n")
	}

	t.Run("files that the preprocessor does not read", func(t *testing.T) {
		for _, number := range []string{"1", "2"} {
			p.Write(t, "parity/blob.inc", number+"\n")
			p.Write(t, "parity/flags.inc", "-DSITE_ANSWER="+number+"\n")
			build(t, "//parity:blob", "//parity:blob_in_srcs", "//parity:response_file")
			for _, binary := range []string{"blob", "blob_in_srcs", "response_file"} {
				prints(t, binary, number)
			}
		}
	})
	t.Run("OpenMP", func(t *testing.T) { checkOpenMP(t, p, c) })
	t.Run("what would be wrong is refused", func(t *testing.T) {
		output := fail(t, "--spawn_strategy=local", "//parity:undeclared", "//parity:other_text", "//parity:own_section")
		check.Mentions(t, output, "//parity:undeclared does not declare, so Bazel would not see them change:\n  parity/answer.h")
		check.Mentions(t, output, "-fexec-charset=IBM1047, which changes what a program does", "section .hip_fatbin has more than the place")
		output = fail(t, "--copt=-I"+site, "//parity:site", "//parity:site_cc")
		check.Mentions(t, output, "//parity:site does not declare", site+"/site_config.h", "outside of the execution root")
	})
	t.Run("two configurations in one program", func(t *testing.T) {
		build(t, "//parity:both")
		prints(t, "both", "16 32")
	})
	t.Run("the environment", func(t *testing.T) {
		build(t, "--action_env=CPATH="+site, "--repo_env=CC="+p.Path("parity/wrapper.sh"), "--action_env=SITE_COMPILER=/usr/bin/gcc", "--repo_env=CPATH="+site,
			"--repo_env=SITE_COMPILER=/usr/bin/gcc", "//parity:site", "//parity:site_cc")
		prints(t, "site", "42")
		prints(t, "site_cc", "42")
	})
	t.Run("a toolchain that names its C++ library", func(t *testing.T) {
		options := []string{"-std=c++17", "-nostdinc++"}
		for _, dir := range harness.Matches(regexp.MustCompile(`(?m)^ (/\S*/c\+\+/\S*)$`), p.Run(t, "gcc", "-E", "-v", "-x", "c++", "/dev/null")) {
			options = append(options, "-isystem", dir)
		}
		build(t, "--repo_env=BAZEL_CXXOPTS="+strings.Join(options, ":"), "//parity:placement")
		prints(t, "placement", "42")
	})
	if c.onNewest {
		// That machine has no cross compiler.
		return
	}
	t.Run("a cross compiler", func(t *testing.T) {
		check.NoError(t, devenv.HostCrossCompiler())
		build(t, "--platforms=//cross:arm", "--extra_toolchains=//cross:toolchain", "//cross:kernel")
		p.Run(t, "aarch64-linux-gnu-g++", "-shared", "-Wl,--whole-archive", "bazel-bin/cross/libkernel.a", "-Wl,--no-whole-archive", "-o", "libarm.so")
		library, err := elf.Open(p.Path("libarm.so"))
		check.NoError(t, err)
		defer library.Close()
		check.Equal(t, "the CPU", library.Machine.String(), elf.EM_AARCH64.String())
		harness.HoldsExactly(t, p.Path("libarm.so"), "gfx90a")
		check.Mentions(t, harness.ReadFile(t, p.Path("libarm.so")), "host-aarch64-")
	})
}

// checkOpenMP has gcc start the threads, and a HIP source share a loop among them.
func checkOpenMP(t *testing.T, p *harness.Project, c compiler) {
	t.Helper()
	sum := func(binary string) string { return p.Launch(t, "gfx90a", p.Path("bazel-bin/parity/"+binary)) }
	p.Bazel(t, c.command("build", "//parity:team_cc")...)
	check.Equal(t, "the sum of the C++ twin", sum("team_cc"), "1000\n")
	check.Omits(t, p.Run(t, "readelf", "--dynamic", "bazel-bin/parity/team_cc"), "libomp")
	if !harness.Exists(p.Machine.Path(filepath.Join(c.llvm, "../lib/libomp.so"))) {
		check.Mentions(t, p.BazelFails(t, c.command("build", "//parity:team")...), "parity/share.cc uses OpenMP", "libomp, which this ROCm lacks")
		return
	}
	teams := []string{"team", "team_dynamic", "team_gomp"}
	for _, flags := range [][]string{{"--linkopt=-fuse-ld=gold"}, {"--linkopt=-fuse-ld=lld", "--linkopt=-B" + c.llvm}, {"--features=-supports_start_end_lib", "--linkopt=-fuse-ld=bfd"}, {harness.Hermetic}} {
		targets := []string{"//parity:team_late"}
		for _, name := range teams {
			targets = append(targets, "//parity:"+name)
		}
		p.Bazel(t, c.command("build", slices.Concat(flags, []string{"--linkopt=-Wl,--as-needed"}, targets)...)...)
		for _, name := range teams {
			check.Equal(t, fmt.Sprint("the sum of ", name, " with ", flags), sum(name), "1000\n")
		}
	}
	check.Mentions(t, harness.Fails(t, p.OnStandIn(t, "gfx90a", p.Path("bazel-bin/parity/team_late"))), "Neither would know of the other's threads")
}

// checkRealHeaders compares the split with one call on sources that use HIP's headers and the C++ library. The project has headers.txtar.
func checkRealHeaders(t *testing.T, p *harness.Project, c compiler) {
	t.Helper()
	results, _ := buildBothWays(t, p, append(slices.Clone(c.flags), "//headers:all")...)
	for binary, want := range map[string]string{"complex": "5 12\n", "lambda": "11 20\n", "variable": "hipSuccess 42\n"} {
		check.Equal(t, "the answer of "+binary, p.Launch(t, "gfx90a", p.Path("bazel-bin/headers/"+binary)), want)
	}
	check.Mentions(t, results["headers/_objs/error/headers/error.hip.gfx90a.hsaco"].messages, "error: reference to __host__ function", "error.hip:3:")
}
