package linking

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

// bytesRead returns how much Bazel's server has read since its start.
func bytesRead(t *testing.T, p *harness.Project) int {
	t.Helper()
	count, err := strconv.Atoi(harness.Matches(regexp.MustCompile(`rchar: (\d+)`), harness.ReadFile(t, "/proc/"+p.Answer(t, "info", "server_pid")+"/io"))[0])
	check.NoError(t, err)
	return count
}

func TestLibrariesAreReadOnlyWhenTheyChange(t *testing.T) {
	harness.Slow(t)
	const size = 400 << 20
	p := harness.NewProject(t, harness.OnHost(t), "kernel")
	found, prefix := harness.Probe(t, p.Machine), harness.TempDir(t)
	found.CopyRuntime(t, prefix, "hiprand", "rocrand")
	// The program reaches this one only through hipRAND.
	library := filepath.Join(prefix, "lib", found.Components["rocrand"].Soname)
	check.NoError(t, os.Truncate(library, size))
	p.Env = append(p.Env, "ROCM_PATH="+prefix, "TF_ROCM_AMDGPU_TARGETS=gfx90a")
	p.Write(t, "version/BUILD.bazel", `load("@rules_cc//cc:defs.bzl", "cc_test")
cc_test(name = "version", srcs = ["version.cc"], deps = ["@local_config_rocm//rocm:hiprand"])`)
	p.Write(t, "version/version.cc", "#include <hiprand/hiprand.h>\nint main() { int version; return hiprandGetVersion(&version); }\n")
	test := func(flags ...string) []string {
		p.Bazel(t, append([]string{"test", "--execution_log_json_file=" + p.ExecutionLog(), "//version"}, flags...)...)
		names := []string{}
		for _, s := range p.Spawns(t) {
			names = append(names, s.Mnemonic)
		}
		return slices.Compact(names)
	}
	// It keeps the size and the time, as a copy with `cp -p` may.
	overwrite := func(content string) {
		info, err := os.Stat(library)
		check.NoError(t, err)
		f, err := os.OpenFile(library, os.O_WRONLY, 0)
		check.NoError(t, err)
		_, err = f.WriteAt([]byte(content), size-100)
		check.NoError(t, err)
		check.NoError(t, f.Close())
		check.NoError(t, os.Chtimes(library, info.ModTime(), info.ModTime()))
	}
	again := []string{"RocmStub", "CppLink", "TestRunner"}

	test()
	check.Equal(t, "with nothing changed", test(), []string{})
	overwrite("one")
	check.Equal(t, "after a change", test(), again)
	overwrite("other")
	check.Equal(t, "after one, where Bazel trusts its output base", test("--noexperimental_check_output_files"), again)
	overwrite("other")
	check.Equal(t, "after the same content is written", test(), again[:1])
	p.Bazel(t, "shutdown")
	check.Equal(t, "after a restart", test(), []string{})
	if read := bytesRead(t, p); read >= size {
		t.Errorf("with nothing to do, Bazel read %d MB", read>>20)
	}
	overwrite("two")
	check.Equal(t, "after a change that follows a restart", test(), again)
	p.Bazel(t, "shutdown")
	overwrite("three")
	check.Equal(t, "after a change with no server running", test(), again)
	check.Mentions(t, p.Bazel(t, "test", "//version"), "0 packages loaded, 0 targets configured")

	// A stored directory has no stamps, so that its links take the libraries themselves.
	stored := filepath.Join(harness.TempDir(t), "stored")
	harness.Succeeds(t, p.Machine.Command(p.Dir, p.Env, harness.Program, "generate", "--out", stored))
	for _, linker := range [][]string{{"--linkopt=-fuse-ld=bfd"}, {"--linkopt=-fuse-ld=gold"}, {"--linkopt=-fuse-ld=lld", "--linkopt=-B" + found.LLVM.BinDir}} {
		link := func(flags ...string) string {
			p.Bazel(t, slices.Concat([]string{"build", "--features=-supports_start_end_lib", "//version"}, linker, flags)...)
			return harness.ReadFile(t, p.Path("bazel-bin/version/version"))
		}
		check.Equal(t, linker[0]+" makes the same program of the stubs", link() == link("--repo_env=TF_ROCM_CONFIG_REPO="+stored), true)
	}

	check.NoError(t, os.Remove(library))
	t.Run("a large library gains a need", func(t *testing.T) { startsAfterANewNeed(t, p, prefix, "first") })
	t.Run("and where Bazel trusts its output base", func(t *testing.T) {
		startsAfterANewNeed(t, p, prefix, "second", "--noexperimental_check_output_files")
	})
	t.Run("a Bazel that was not tested takes no shortcuts", func(t *testing.T) {
		rules, override := harness.CopyOfRules(t)
		harness.ReplaceInFile(t, filepath.Join(rules, "rocm/private/repositories/shortcuts.bzl"), "_TESTED_RELEASES = [", "_TESTED_RELEASES = [] # [")
		startsAfterANewNeed(t, p, prefix, "third", override)
		check.Omits(t, p.Answer(t, "aquery", override, "deps(//version)"), "RocmStub")
		test(override)
		// The program stays the same, byte for byte.
		check.NoError(t, os.Truncate(filepath.Join(prefix, "lib/libthird.so.1"), 3<<20))
		check.Equal(t, "the test runs again after a change", slices.Contains(test(override), "TestRunner"), true)

		// Bazel must not stumble over a directory that it has listed and that is gone.
		check.NoError(t, os.Rename(prefix, prefix+".new"))
		defer func() { check.NoError(t, os.Rename(prefix+".new", prefix)) }()
		p.Bazel(t, "test", override, "--repo_env=ROCM_PATH="+prefix+".new", "//version")
	})
}

// startsAfterANewNeed has a hipRAND of 2 MiB gain a need in place. No name in the prefix changes, and only the probe can see it.
func startsAfterANewNeed(t *testing.T, p *harness.Project, prefix, need string, flags ...string) {
	t.Helper()
	lib, work := filepath.Join(prefix, "lib"), harness.TempDir(t)
	build := func(soname, source string, options ...string) {
		harness.WriteFile(t, filepath.Join(work, "lib.c"), source)
		p.Run(t, append([]string{"gcc", "-shared", "-fPIC", "-Wl,-soname," + soname, "-o", work + "/lib.so", work + "/lib.c"}, options...)...)
		check.NoError(t, os.Truncate(work+"/lib.so", 2<<20))
		harness.WriteFile(t, filepath.Join(lib, soname), harness.ReadFile(t, work+"/lib.so"))
	}
	hiprand, needed := harness.Probe(t, p.Machine).Components["hiprand"].Soname, "lib"+need+".so.1"
	run := append([]string{"run", "//version"}, flags...)
	build(needed, `int puts(const char*); int report(void) { return puts("from `+need+`") < 0; }`)
	build(hiprand, "int hiprandGetVersion(int* version) { return 0; }")
	p.Bazel(t, run...)
	build(hiprand, "int report(void); int hiprandGetVersion(int* version) { return report(); }", filepath.Join(lib, needed))
	check.Mentions(t, p.Bazel(t, run...), "from "+need)
}
