package linking

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

func TestChangedLibrariesAreFollowed(t *testing.T) {
	harness.Slow(t)
	const size, unlinkedSize = 100 << 20, 1 << 30
	p := harness.NewProject(t, harness.OnHost(t), "kernel")
	found, prefix := harness.Probe(t, p.Machine), harness.TempDir(t)
	found.CopyRuntime(t, prefix, "hiprand", "rocrand")
	// The program reaches this one only through hipRAND.
	library := filepath.Join(prefix, "lib", found.Components["rocrand"].Soname)
	check.NoError(t, os.Truncate(library, size))
	// The probe reads this one too, but no program links it.
	found.CopyComponents(t, prefix, "hipsparse")
	check.NoError(t, os.Truncate(filepath.Join(prefix, "lib", found.Components["hipsparse"].Soname), unlinkedSize))
	p.Env = append(p.Env, "ROCM_PATH="+prefix, "TF_ROCM_AMDGPU_TARGETS=gfx90a")
	p.Write(t, "version/BUILD.bazel", `load("@rules_cc//cc:defs.bzl", "cc_test")
cc_test(name = "version", srcs = ["version.cc"], deps = ["@local_config_rocm//rocm:hiprand"])`)
	p.Write(t, "version/version.cc", "#include <hiprand/hiprand.h>\nint main() { int version; return hiprandGetVersion(&version); }\n")
	test := func() []string {
		p.Bazel(t, "test", "--execution_log_json_file="+p.ExecutionLog(), "//version")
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
	again := []string{"RocmCheckLibrary", "CppLink", "TestRunner"}

	test()
	check.Equal(t, "with nothing changed", test(), []string{})
	overwrite("one")
	check.Equal(t, "after a change", test(), again)
	overwrite("one")
	check.Equal(t, "after the same content is written", test(), []string{})
	p.Bazel(t, "shutdown")
	check.Equal(t, "after a restart", test(), []string{})
	if read, err := p.Server.BytesRead(); err != nil || read >= unlinkedSize {
		t.Errorf("with nothing to do, Bazel read %d MB: %v", read>>20, err)
	}
	p.Bazel(t, "shutdown")
	overwrite("two")
	check.Equal(t, "after a change with no server running", test(), again)
	check.Mentions(t, p.Bazel(t, "test", "//version"), "0 packages loaded, 0 targets configured")

	check.NoError(t, os.Remove(library))
	t.Run("a large library gains a need", func(t *testing.T) { startsAfterANewNeed(t, p, prefix, "first") })
	t.Run("and in a hermetic build", func(t *testing.T) { startsAfterANewNeed(t, p, prefix, "second", harness.Hermetic) })
	t.Run("a directory that was listed is gone", func(t *testing.T) {
		check.NoError(t, os.Rename(prefix, prefix+".new"))
		p.Bazel(t, "build", "--repo_env=ROCM_PATH="+prefix+".new", "//config")
	})
}

// startsAfterANewNeed has a hipRAND of 2 MiB gain a need in place. No name in the prefix changes, so Bazel need not probe again.
// The build must then stop, and say what to run.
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
	if output, err := p.Server.Command(p.Dir, p.Env, run...).CombinedOutput(); err != nil {
		check.Mentions(t, string(output), hiprand+" has changed since it was probed, and now needs "+needed, "Run `bazel shutdown`")
		p.Bazel(t, "shutdown")
	}
	check.Mentions(t, p.Bazel(t, run...), "from "+need)
}
