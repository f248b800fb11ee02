package configure

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

func TestBuildFindsTheHostsROCm(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnHost(t), "kernel", "launch")
	// As a user of a checkout has it: the repository rule builds the program, whatever flags they have for Go.
	p.Env = []string{"GOFLAGS=-mod=vendor -race"}
	sparse := p.Path("bazel-bin/sparse")

	t.Run("a kernel and a caller that gcc compiled", func(t *testing.T) {
		p.Bazel(t, "build", harness.PinTwo, "//:sparse")
		harness.HoldsExactly(t, sparse, "gfx90a", "gfx1030")
		check.Mentions(t, p.Start(t, sparse), "hipSPARSE says 0")
		check.Mentions(t, p.Launch(t, "gfx90a", sparse), harness.Sine)
		object, err := elf.Open(p.Path("bazel-bin/_objs/sparse/sparse.pic.o"))
		check.NoError(t, err)
		defer object.Close()
		comment, err := object.Section(".comment").Data()
		check.NoError(t, err)
		check.Mentions(t, string(comment), "GCC")
	})
	t.Run("a code object that a test loads", func(t *testing.T) {
		p.Passes(t, "gfx90a", []string{harness.PinTwo}, "//launch:loads")
	})
	t.Run("another pin, as people type it", func(t *testing.T) {
		p.Bazel(t, "build", "--repo_env=TF_ROCM_AMDGPU_TARGETS= GFX906; mi100 ", "//:sparse")
		harness.HoldsExactly(t, sparse, "gfx906", "gfx908")
	})
	t.Run("the variable beats the module, and the flag both", func(t *testing.T) {
		p.Configure(t, `amdgpu_targets = ["gfx906"], require = ["rocm>=5", "hipsparse"]`)
		defer p.Configure(t, "")
		p.Bazel(t, "build", "//:sparse")
		harness.HoldsExactly(t, sparse, "gfx906")
		p.Bazel(t, "build", harness.PinOne, "//:sparse")
		harness.HoldsExactly(t, sparse, "gfx90a")
		p.Bazel(t, "build", harness.PinOne, "--@rules_rocm//rocm:amdgpu_targets=MI100; gfx90a:XNACK-", "//:sparse")
		harness.HoldsExactly(t, sparse, "gfx908", "gfx90a:xnack-")
		check.Mentions(t, p.Launch(t, "gfx90a", sparse), harness.Sine)
	})
	t.Run("with no targets only host code builds", func(t *testing.T) {
		const noGPU = "--repo_env=ROCR_VISIBLE_DEVICES=-1"
		p.Bazel(t, "build", noGPU, "//:cpu")
		check.Mentions(t, p.BazelFails(t, "build", noGPU, "//:kernel"), "No GPU targets are set", "--repo_env=TF_ROCM_AMDGPU_TARGETS=LIST")
	})
	t.Run("tests follow a library that the loader finds by itself", func(t *testing.T) {
		p.Bazel(t, "build", harness.PinTwo, "//:sparse")
		digest, _, _ := strings.Cut(p.Run(t, "sha256sum", harness.Probe(t, p.Machine).Components["hsa_runtime"].Library), " ")
		check.Mentions(t, p.Run(t, "sh", "-c", "cat bazel-bin/sparse.runfiles/*local_config_rocm/rocm/digests/*"), digest)
	})
	t.Run("a wrong build flag", func(t *testing.T) {
		check.Mentions(t, p.BazelFails(t, "build", "--@rules_rocm//rocm:amdgpu_targets=gfx90a,gfx1o30", "//:kernel"), "amdgpu_targets", "Did you mean gfx1030?")
		check.Mentions(t, p.BazelFails(t, "build", "--@rules_rocm//rocm:amdgpu_targets=gfx90a,gfx90a:xnack+", "//:kernel"), "cannot hold together")
	})
	t.Run("every cause comes in one message, ahead of any trace", func(t *testing.T) {
		defer p.Configure(t, "")
		for _, c := range []struct {
			module, flag string
			wanted       []string
		}{
			{"", "--repo_env=ROCM_PATH=/nonexistent", []string{"ROCM_PATH names /nonexistent, which does not exist", "fix: Set --repo_env=ROCM_PATH=DIR",
				"bazel run --repo_env=ROCM_PATH=/nonexistent @rules_rocm//rocm:configure -- doctor"}},
			{"", "--repo_env=TF_ROCM_AMDGPU_TARGETS=gfx9999", []string{"gfx9999, which this ROCm cannot compile for", "gfx90a", "--repo_env=TF_ROCM_AMDGPU_TARGETS=LIST"}},
			{`require = ["rocm>=99", "hipsparse<1", "rocshmem"]`, "--repo_env=TF_ROCM_AMDGPU_TARGETS=banana",
				[]string{"requires rocm>=99", "requires hipsparse<1", "requires rocshmem", "banana"}},
		} {
			p.Configure(t, c.module)
			cmd := p.Server.Command(p.Dir, nil, "build", c.flag, "//:sparse")
			beforeTrace, _, _ := strings.Cut(harness.Fails(t, cmd), "Traceback")
			check.Equal(t, "the exit status", cmd.ProcessState.ExitCode(), 1)
			check.Mentions(t, beforeTrace, c.wanted...)
		}
		written, err := filepath.Glob(filepath.Join(p.Server.OutputBase(), "external", "*local_config_rocm", "*"))
		check.NoError(t, err)
		check.Equal(t, "what a failure left", len(written), 0)
	})
	t.Run("a wrong ROCM_CONFIGURE_TOOL", func(t *testing.T) {
		check.Mentions(t, p.BazelFails(t, "build", "--repo_env=ROCM_CONFIGURE_TOOL=/nonexistent", "//:cpu"), "ROCM_CONFIGURE_TOOL names /nonexistent")
	})
}

func TestOnePrefixForEachPackage(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnHost(t), "kernel")
	found, store := harness.Probe(t, p.Machine), harness.TempDir(t)
	var prefixes []string
	for _, name := range []string{"hip_runtime", "hsa_runtime", "hiprand", "rocrand"} {
		prefixes = append(prefixes, filepath.Join(store, name))
		found.CopyComponents(t, filepath.Join(store, name), name)
	}
	found.CopyInto(t, filepath.Join(store, "bitcode"), found.Bitcode.Dir+"/.")
	p.Env = append(p.Env, "ROCM_PATH="+prefixes[0], "TF_ROCM_MULTIPLE_PATHS="+strings.Join(prefixes[1:], ":"),
		"LLVM_PATH="+filepath.Dir(found.LLVM.BinDir), "HIP_DEVICE_LIB_PATH="+filepath.Join(store, "bitcode"))

	for _, flags := range []string{"", "--features=-supports_start_end_lib --linkopt=-fuse-ld=bfd --@local_config_rocm//rocm:rocm_path_type=multiple"} {
		p.Bazel(t, append([]string{"build", harness.PinTwo, "//:random"}, strings.Fields(flags)...)...)
		harness.HoldsExactly(t, p.Path("bazel-bin/random"), "gfx90a", "gfx1030")
		output := p.Launch(t, "gfx90a", "LD_DEBUG=libs", p.Path("bazel-bin/random"))
		check.Mentions(t, output, harness.Sine, "hipRAND says 0")
		for i, stem := range []string{"libamdhip64", "libhsa-runtime64", "libhiprand", "librocrand"} {
			harness.LoadedFrom(t, harness.LoadedLibraries(t, output), prefixes[i], stem)
		}
	}

	t.Run("the prefix's headers beat the system's, and an edit of one rebuilds", func(t *testing.T) {
		header := filepath.Join(prefixes[0], "include/hip/hip_runtime.h")
		harness.WriteFile(t, header, "#error the copy was read\n")
		check.Mentions(t, p.BazelFails(t, "build", harness.PinTwo, "//:kernel"), "the copy was read")
	})
	t.Run("an absent component costs only its users", func(t *testing.T) {
		check.Mentions(t, p.BazelFails(t, "build", harness.PinTwo, "//:blas"), "hipblas is not installed in "+prefixes[0], "--repo_env=TF_ROCM_MULTIPLE_PATHS")
		p.Bazel(t, "build", harness.PinTwo, "//:cpu", "@local_config_rocm//rocm:all")
		check.Mentions(t, p.Answer(t, "query", harness.PinTwo, "deps(//:blas)"), "rocm:hipblas")
		check.Mentions(t, p.Answer(t, "cquery", harness.PinTwo, "@local_config_rocm//... + //:blas"), "rocm:hipblas", "//:blas")
	})
}

func TestChangesOfTheInstallTakeEffect(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnHost(t), "kernel")
	found, opt := harness.Probe(t, p.Machine), harness.TempDir(t)
	release := func(name string, minor int) {
		harness.WriteFile(t, filepath.Join(opt, name, "include/rocm-core/rocm_version.h"),
			fmt.Sprintf("#define ROCM_VERSION_MAJOR 5\n#define ROCM_VERSION_MINOR %d\n#define ROCM_VERSION_PATCH 1\n", minor))
	}
	for _, name := range []string{"old", "new"} {
		found.CopyRuntime(t, filepath.Join(opt, name))
	}
	release("old", 2)
	release("new", 7)
	root, runs := filepath.Join(opt, "rocm"), filepath.Join(opt, "runs")
	check.NoError(t, os.Symlink("old", root))
	counting := filepath.Join(opt, "counting")
	harness.WriteFile(t, counting, fmt.Sprintf("#!/bin/sh\necho \"$2\" >> %s\nexec %s \"$@\"\n", runs, harness.Program))
	p.Env = []string{"ROCM_PATH=" + root, "ROCM_CONFIGURE_TOOL=" + counting, "TF_ROCM_AMDGPU_TARGETS=gfx90a"}
	probes := func() int { return strings.Count(harness.ReadFile(t, runs), "repository") }

	check.Equal(t, "at first", p.Configuration(t), "True (5, 2, 1) gfx90a without rocrand")
	p.Configuration(t)
	p.Configuration(t, "--@rules_rocm//rocm:amdgpu_targets=gfx906")
	check.Equal(t, "probes with nothing changed", probes(), 1)

	release("old", 3)
	check.Equal(t, "after an upgrade in place", p.Configuration(t), "True (5, 3, 1) gfx90a without rocrand")
	check.NoError(t, os.Remove(root))
	check.NoError(t, os.Symlink("new", root))
	check.Equal(t, "after repointing the root", p.Configuration(t), "True (5, 7, 1) gfx90a without rocrand")
	found.CopyComponents(t, root, "rocrand")
	check.Equal(t, "after installing a library", p.Configuration(t), "True (5, 7, 1) gfx90a with rocrand")
	// Too large to be watched by content, so only the directory's listing tells of it.
	library := filepath.Join(root, "lib", found.Components["rocrand"].Soname)
	check.NoError(t, os.Rename(library, library+".away"))
	check.Equal(t, "after removing a large library", p.Configuration(t), "True (5, 7, 1) gfx90a without rocrand")
	before := probes()
	p.Configuration(t)
	check.Equal(t, "probes after that, with nothing changed", probes()-before, 0)
	p.Bazel(t, "shutdown")
	check.NoError(t, os.Rename(library+".away", library))
	check.Equal(t, "after its return, with no server running", p.Configuration(t), "True (5, 7, 1) gfx90a with rocrand")
	check.NoError(t, os.RemoveAll(filepath.Join(opt, "new")))
	check.Equal(t, "after deleting the install", p.Configuration(t, "--repo_env=ROCM_PATH="+filepath.Join(opt, "old")), "True (5, 3, 1) gfx90a without rocrand")
	check.NoError(t, os.Rename(filepath.Join(opt, "old"), filepath.Join(opt, "new")))
	check.Equal(t, "switched off", p.Configuration(t, harness.ROCmOff), "False (0, 0, 0)  without rocrand")

	p.Configuration(t)
	before = probes()
	p.Bazel(t, "fetch", "--force", "--repo=@local_config_rocm")
	check.Equal(t, "probes by the manual's command", probes()-before, 1)
}

func TestOddPrefixNames(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnHost(t), "kernel")
	opt := harness.TempDir(t)
	prefix := filepath.Join(opt, "plain")
	harness.Probe(t, p.Machine).CopyRuntime(t, prefix)
	rename := func(name string) string {
		check.NoError(t, os.Rename(prefix, filepath.Join(opt, name)))
		prefix = filepath.Join(opt, name)
		return "--repo_env=ROCM_PATH=" + prefix
	}
	for _, name := range []string{`my "ROCm's" -x, $HOME $(touch pwned) %s`, `back\slash\n`, "größe-日本"} {
		p.Bazel(t, "build", harness.PinOne, rename(name), "//:plain", "//:cpu", "@rules_rocm//rocm:env")
		harness.LoadedFrom(t, harness.LoadedLibraries(t, p.Start(t, p.Path("bazel-bin/plain"), "LD_DEBUG=libs")), prefix, "libamdhip64", "libhsa-runtime64")
		check.Mentions(t, p.Start(t, p.Path("bazel-bin/cpu")), "<"+prefix+">")
		check.Equal(t, "ROCM_PATH from the env target", p.Run(t, "sh", "-c", `. bazel-bin/external/*local_config_rocm/rocm/env.sh; printf %s "$ROCM_PATH"`), prefix)
	}
	check.Mentions(t, p.BazelFails(t, "build", harness.PinOne, rename("a:b"), "//:plain"), "a:b/lib cannot be an rpath")
}
