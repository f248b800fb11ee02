package tests

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func (p *project) configuration(t *testing.T, flags ...string) string {
	t.Helper()
	p.bazel(t, append([]string{"build", "//config"}, flags...)...)
	return strings.TrimSpace(readFile(t, p.path("bazel-bin/config/config.txt")))
}

func TestBuildFindsTheHostsROCm(t *testing.T) {
	slow(t)
	p := newProject(t, onHost(t), "kernel", "launch")
	// As a user of a checkout has it: the repository rule builds the program, whatever flags they have for Go.
	p.env = []string{"GOFLAGS=-mod=vendor -race"}
	sparse := p.path("bazel-bin/sparse")

	t.Run("a kernel and a caller that gcc compiled", func(t *testing.T) {
		p.bazel(t, "build", pinTwo, "//:sparse")
		holdsExactly(t, sparse, "gfx90a", "gfx1030")
		mentions(t, p.start(t, sparse), "hipSPARSE says 0")
		mentions(t, p.launch(t, "gfx90a", sparse), sine)
		object, err := elf.Open(p.path("bazel-bin/_objs/sparse/sparse.pic.o"))
		check(t, err)
		defer object.Close()
		comment, err := object.Section(".comment").Data()
		check(t, err)
		mentions(t, string(comment), "GCC")
	})
	t.Run("a code object that a test loads", func(t *testing.T) {
		p.passes(t, "gfx90a", []string{pinTwo}, "//launch:loads")
	})
	t.Run("another pin, as people type it", func(t *testing.T) {
		p.bazel(t, "build", "--repo_env=TF_ROCM_AMDGPU_TARGETS= GFX906; mi100 ", "//:sparse")
		holdsExactly(t, sparse, "gfx906", "gfx908")
	})
	t.Run("the variable beats the module, and the flag both", func(t *testing.T) {
		p.configure(t, `amdgpu_targets = ["gfx906"], require = ["rocm>=5", "hipsparse"]`)
		defer p.configure(t, "")
		p.bazel(t, "build", "//:sparse")
		holdsExactly(t, sparse, "gfx906")
		p.bazel(t, "build", pinOne, "//:sparse")
		holdsExactly(t, sparse, "gfx90a")
		p.bazel(t, "build", pinOne, "--@rules_rocm//rocm:amdgpu_targets=MI100; gfx90a:XNACK-", "//:sparse")
		holdsExactly(t, sparse, "gfx908", "gfx90a:xnack-")
		mentions(t, p.launch(t, "gfx90a", sparse), sine)
	})
	t.Run("with no targets only host code builds", func(t *testing.T) {
		const noGPU = "--repo_env=ROCR_VISIBLE_DEVICES=-1"
		p.bazel(t, "build", noGPU, "//:cpu")
		mentions(t, p.bazelFails(t, "build", noGPU, "//:kernel"), "No GPU targets are set", "--repo_env=TF_ROCM_AMDGPU_TARGETS=LIST")
	})
	t.Run("tests follow a library that the loader finds by itself", func(t *testing.T) {
		p.bazel(t, "build", pinTwo, "//:sparse")
		digest, _, _ := strings.Cut(p.run(t, "sha256sum", probe(t, p.machine).Components["hsa_runtime"].Library), " ")
		mentions(t, p.run(t, "sh", "-c", "cat bazel-bin/sparse.runfiles/*local_config_rocm/rocm/digests/*"), digest)
	})
	t.Run("a wrong build flag", func(t *testing.T) {
		mentions(t, p.bazelFails(t, "build", "--@rules_rocm//rocm:amdgpu_targets=gfx90a,gfx1o30", "//:kernel"), "amdgpu_targets", "Did you mean gfx1030?")
		mentions(t, p.bazelFails(t, "build", "--@rules_rocm//rocm:amdgpu_targets=gfx90a,gfx90a:xnack+", "//:kernel"), "cannot hold together")
	})
	t.Run("every cause comes in one message, ahead of any trace", func(t *testing.T) {
		defer p.configure(t, "")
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
			p.configure(t, c.module)
			cmd := p.server.Command(p.dir, nil, "build", c.flag, "//:sparse")
			beforeTrace, _, _ := strings.Cut(fails(t, cmd), "Traceback")
			equal(t, "the exit status", cmd.ProcessState.ExitCode(), 1)
			mentions(t, beforeTrace, c.wanted...)
		}
		written, err := filepath.Glob(filepath.Join(p.answer(t, "info", "output_base"), "external", "*local_config_rocm", "*"))
		check(t, err)
		equal(t, "what a failure left", len(written), 0)
	})
	t.Run("a wrong ROCM_CONFIGURE_TOOL", func(t *testing.T) {
		mentions(t, p.bazelFails(t, "build", "--repo_env=ROCM_CONFIGURE_TOOL=/nonexistent", "//:cpu"), "ROCM_CONFIGURE_TOOL names /nonexistent")
	})
}

func TestOnePrefixForEachPackage(t *testing.T) {
	slow(t)
	p := newProject(t, onHost(t), "kernel")
	found, store := probe(t, p.machine), tempDir(t)
	var prefixes []string
	for _, name := range []string{"hip_runtime", "hsa_runtime", "hiprand", "rocrand"} {
		prefixes = append(prefixes, filepath.Join(store, name))
		found.copyComponents(t, filepath.Join(store, name), name)
	}
	found.copyInto(t, filepath.Join(store, "bitcode"), found.Bitcode.Dir+"/.")
	p.env = append(p.env, "ROCM_PATH="+prefixes[0], "TF_ROCM_MULTIPLE_PATHS="+strings.Join(prefixes[1:], ":"),
		"LLVM_PATH="+filepath.Dir(found.LLVM.BinDir), "HIP_DEVICE_LIB_PATH="+filepath.Join(store, "bitcode"))

	for _, flags := range []string{"", "--features=-supports_start_end_lib --linkopt=-fuse-ld=bfd --@local_config_rocm//rocm:rocm_path_type=multiple"} {
		p.bazel(t, append([]string{"build", pinTwo, "//:random"}, strings.Fields(flags)...)...)
		holdsExactly(t, p.path("bazel-bin/random"), "gfx90a", "gfx1030")
		output := p.launch(t, "gfx90a", "LD_DEBUG=libs", p.path("bazel-bin/random"))
		mentions(t, output, sine, "hipRAND says 0")
		for i, stem := range []string{"libamdhip64", "libhsa-runtime64", "libhiprand", "librocrand"} {
			loadedFrom(t, loadedLibraries(t, output), prefixes[i], stem)
		}
	}

	t.Run("the prefix's headers beat the system's, and an edit of one rebuilds", func(t *testing.T) {
		header := filepath.Join(prefixes[0], "include/hip/hip_runtime.h")
		writeFile(t, header, "#error the copy was read\n")
		mentions(t, p.bazelFails(t, "build", pinTwo, "//:kernel"), "the copy was read")
	})
	t.Run("an absent component costs only its users", func(t *testing.T) {
		mentions(t, p.bazelFails(t, "build", pinTwo, "//:blas"), "hipblas is not installed in "+prefixes[0], "--repo_env=TF_ROCM_MULTIPLE_PATHS")
		p.bazel(t, "build", pinTwo, "//:cpu", "@local_config_rocm//rocm:all")
		mentions(t, p.answer(t, "query", pinTwo, "deps(//:blas)"), "rocm:hipblas")
		mentions(t, p.answer(t, "cquery", pinTwo, "@local_config_rocm//... + //:blas"), "rocm:hipblas", "//:blas")
	})
}

func TestChangesOfTheInstallTakeEffect(t *testing.T) {
	slow(t)
	p := newProject(t, onHost(t), "kernel")
	found, opt := probe(t, p.machine), tempDir(t)
	release := func(name string, minor int) {
		writeFile(t, filepath.Join(opt, name, "include/rocm-core/rocm_version.h"),
			fmt.Sprintf("#define ROCM_VERSION_MAJOR 5\n#define ROCM_VERSION_MINOR %d\n#define ROCM_VERSION_PATCH 1\n", minor))
	}
	for _, name := range []string{"old", "new"} {
		found.copyRuntime(t, filepath.Join(opt, name))
	}
	release("old", 2)
	release("new", 7)
	root, runs := filepath.Join(opt, "rocm"), filepath.Join(opt, "runs")
	check(t, os.Symlink("old", root))
	counting := filepath.Join(opt, "counting")
	writeFile(t, counting, fmt.Sprintf("#!/bin/sh\necho \"$2\" >> %s\nexec %s \"$@\"\n", runs, program))
	p.env = []string{"ROCM_PATH=" + root, "ROCM_CONFIGURE_TOOL=" + counting, "TF_ROCM_AMDGPU_TARGETS=gfx90a"}
	probes := func() int { return strings.Count(readFile(t, runs), "repository") }

	equal(t, "at first", p.configuration(t), "True (5, 2, 1) gfx90a without rocrand")
	p.configuration(t)
	p.configuration(t, "--@rules_rocm//rocm:amdgpu_targets=gfx906", "--repo_env=UNRELATED=1")
	p.bazel(t, "shutdown")
	p.configuration(t)
	equal(t, "probes with nothing changed", probes(), 1)

	release("old", 3)
	equal(t, "after an upgrade in place", p.configuration(t), "True (5, 3, 1) gfx90a without rocrand")
	check(t, os.Remove(root))
	check(t, os.Symlink("new", root))
	equal(t, "after repointing the root", p.configuration(t), "True (5, 7, 1) gfx90a without rocrand")
	found.copyComponents(t, root, "rocrand")
	equal(t, "after installing a library", p.configuration(t), "True (5, 7, 1) gfx90a with rocrand")
	// Too large to be watched by content, so only the directory's listing tells of it.
	library := filepath.Join(root, "lib", found.Components["rocrand"].Soname)
	check(t, os.Rename(library, library+".away"))
	equal(t, "after removing a large library", p.configuration(t), "True (5, 7, 1) gfx90a without rocrand")
	before := probes()
	p.configuration(t)
	equal(t, "probes after that, with nothing changed", probes()-before, 0)
	p.bazel(t, "shutdown")
	check(t, os.Rename(library+".away", library))
	equal(t, "after its return, with no server running", p.configuration(t), "True (5, 7, 1) gfx90a with rocrand")
	check(t, os.RemoveAll(filepath.Join(opt, "new")))
	equal(t, "after deleting the install", p.configuration(t, "--repo_env=ROCM_PATH="+filepath.Join(opt, "old")), "True (5, 3, 1) gfx90a without rocrand")
	check(t, os.Rename(filepath.Join(opt, "old"), filepath.Join(opt, "new")))
	equal(t, "switched off", p.configuration(t, rocmOff), "False (0, 0, 0)  without rocrand")

	p.configuration(t)
	before = probes()
	p.bazel(t, "fetch", "--force", "--repo=@local_config_rocm")
	equal(t, "probes by the manual's command", probes()-before, 1)
}

func TestOddPrefixNames(t *testing.T) {
	slow(t)
	p := newProject(t, onHost(t), "kernel")
	opt := tempDir(t)
	prefix := filepath.Join(opt, "plain")
	probe(t, p.machine).copyRuntime(t, prefix)
	rename := func(name string) string {
		check(t, os.Rename(prefix, filepath.Join(opt, name)))
		prefix = filepath.Join(opt, name)
		return "--repo_env=ROCM_PATH=" + prefix
	}
	for _, name := range []string{`my "ROCm's" -x, $HOME $(touch pwned) %s`, `back\slash\n`, "größe-日本"} {
		p.bazel(t, "build", pinOne, rename(name), "//:plain", "//:cpu", "@rules_rocm//rocm:env")
		loadedFrom(t, loadedLibraries(t, p.start(t, p.path("bazel-bin/plain"), "LD_DEBUG=libs")), prefix, "libamdhip64", "libhsa-runtime64")
		mentions(t, p.start(t, p.path("bazel-bin/cpu")), "<"+prefix+">")
		equal(t, "ROCM_PATH from the env target", p.run(t, "sh", "-c", `. bazel-bin/external/*local_config_rocm/rocm/env.sh; printf %s "$ROCM_PATH"`), prefix)
	}
	mentions(t, p.bazelFails(t, "build", pinOne, rename("a:b"), "//:plain"), "a:b/lib cannot be an rpath")
}
