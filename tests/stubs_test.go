package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
)

// bytesRead returns how much Bazel's server has read since its start.
func (p *project) bytesRead(t *testing.T) int {
	t.Helper()
	count, err := strconv.Atoi(matches(regexp.MustCompile(`rchar: (\d+)`), readFile(t, "/proc/"+p.answer(t, "info", "server_pid")+"/io"))[0])
	check(t, err)
	return count
}

func TestLibrariesAreReadOnlyWhenTheyChange(t *testing.T) {
	slow(t)
	const size = 400 << 20
	p := newProject(t, onHost(t), "kernel")
	found, prefix := probe(t, p.machine), tempDir(t)
	found.copyRuntime(t, prefix, "hiprand", "rocrand")
	// The program reaches this one only through hipRAND.
	library := filepath.Join(prefix, "lib", found.Components["rocrand"].Soname)
	check(t, os.Truncate(library, size))
	p.env = append(p.env, "ROCM_PATH="+prefix, "TF_ROCM_AMDGPU_TARGETS=gfx90a")
	p.write(t, "version/BUILD.bazel", `load("@rules_cc//cc:defs.bzl", "cc_test")
cc_test(name = "version", srcs = ["version.cc"], deps = ["@local_config_rocm//rocm:hiprand"])`)
	p.write(t, "version/version.cc", "#include <hiprand/hiprand.h>\nint main() { int version; return hiprandGetVersion(&version); }\n")
	test := func(flags ...string) []string {
		p.bazel(t, append([]string{"test", "--execution_log_json_file=" + p.executionLog(), "//version"}, flags...)...)
		names := []string{}
		for _, s := range p.spawns(t) {
			names = append(names, s.Mnemonic)
		}
		return slices.Compact(names)
	}
	// It keeps the size and the time, as a copy with `cp -p` may.
	overwrite := func(content string) {
		info, err := os.Stat(library)
		check(t, err)
		f, err := os.OpenFile(library, os.O_WRONLY, 0)
		check(t, err)
		_, err = f.WriteAt([]byte(content), size-100)
		check(t, err)
		check(t, f.Close())
		check(t, os.Chtimes(library, info.ModTime(), info.ModTime()))
	}
	again := []string{"RocmStub", "CppLink", "TestRunner"}

	test()
	equal(t, "with nothing changed", test(), []string{})
	overwrite("one")
	equal(t, "after a change", test(), again)
	overwrite("other")
	equal(t, "after one, where Bazel trusts its output base", test("--noexperimental_check_output_files"), again)
	overwrite("other")
	equal(t, "after the same content is written", test(), again[:1])
	p.bazel(t, "shutdown")
	equal(t, "after a restart", test(), []string{})
	if read := p.bytesRead(t); read >= size {
		t.Errorf("with nothing to do, Bazel read %d MB", read>>20)
	}
	overwrite("two")
	equal(t, "after a change that follows a restart", test(), again)
	p.bazel(t, "shutdown")
	overwrite("three")
	equal(t, "after a change with no server running", test(), again)
	mentions(t, p.bazel(t, "test", "//version"), "0 packages loaded, 0 targets configured")

	// A stored directory has no stamps, so that its links take the libraries themselves.
	stored := filepath.Join(tempDir(t), "stored")
	succeeds(t, p.machine.Command(p.dir, p.env, program, "generate", "--out", stored))
	for _, linker := range [][]string{{"--linkopt=-fuse-ld=bfd"}, {"--linkopt=-fuse-ld=gold"}, {"--linkopt=-fuse-ld=lld", "--linkopt=-B" + found.LLVM.BinDir}} {
		link := func(flags ...string) string {
			p.bazel(t, slices.Concat([]string{"build", "--features=-supports_start_end_lib", "//version"}, linker, flags)...)
			return readFile(t, p.path("bazel-bin/version/version"))
		}
		equal(t, linker[0]+" makes the same program of the stubs", link() == link("--repo_env=TF_ROCM_CONFIG_REPO="+stored), true)
	}

	check(t, os.Remove(library))
	t.Run("a large library gains a need", func(t *testing.T) { p.startsAfterANewNeed(t, prefix, "first") })
	t.Run("and where Bazel trusts its output base", func(t *testing.T) {
		p.startsAfterANewNeed(t, prefix, "second", "--noexperimental_check_output_files")
	})
	t.Run("a Bazel that was not tested takes no shortcuts", func(t *testing.T) {
		rules, override := copyOfRules(t)
		replaceInFile(t, filepath.Join(rules, "rocm/private/repositories/shortcuts.bzl"), "_TESTED_RELEASES = [", "_TESTED_RELEASES = [] # [")
		p.startsAfterANewNeed(t, prefix, "third", override)
		omits(t, p.answer(t, "aquery", override, "deps(//version)"), "RocmStub")
		test(override)
		// The program stays the same, byte for byte.
		check(t, os.Truncate(filepath.Join(prefix, "lib/libthird.so.1"), 3<<20))
		equal(t, "the test runs again after a change", slices.Contains(test(override), "TestRunner"), true)

		// Bazel must not stumble over a directory that it has listed and that is gone.
		check(t, os.Rename(prefix, prefix+".new"))
		defer func() { check(t, os.Rename(prefix+".new", prefix)) }()
		p.bazel(t, "test", override, "--repo_env=ROCM_PATH="+prefix+".new", "//version")
	})
}

// startsAfterANewNeed has a hipRAND of 2 MiB gain a need in place. No name in the prefix changes, and only the probe can see it.
func (p *project) startsAfterANewNeed(t *testing.T, prefix, need string, flags ...string) {
	t.Helper()
	lib, work := filepath.Join(prefix, "lib"), tempDir(t)
	build := func(soname, source string, options ...string) {
		writeFile(t, filepath.Join(work, "lib.c"), source)
		p.run(t, append([]string{"gcc", "-shared", "-fPIC", "-Wl,-soname," + soname, "-o", work + "/lib.so", work + "/lib.c"}, options...)...)
		check(t, os.Truncate(work+"/lib.so", 2<<20))
		writeFile(t, filepath.Join(lib, soname), readFile(t, work+"/lib.so"))
	}
	hiprand, needed := probe(t, p.machine).Components["hiprand"].Soname, "lib"+need+".so.1"
	run := append([]string{"run", "//version"}, flags...)
	build(needed, `int puts(const char*); int report(void) { return puts("from `+need+`") < 0; }`)
	build(hiprand, "int hiprandGetVersion(int* version) { return 0; }")
	p.bazel(t, run...)
	build(hiprand, "int report(void); int hiprandGetVersion(int* version) { return report(); }", filepath.Join(lib, needed))
	mentions(t, p.bazel(t, run...), "from "+need)
}
