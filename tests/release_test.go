package tests

import (
	"debug/elf"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

// cloneWorkTree returns a git repository with one commit, of the files as they are now.
func cloneWorkTree(t *testing.T) (dir, commit string) {
	t.Helper()
	dir = tempDir(t)
	git := func(args ...string) string {
		options := []string{"git", "-c", "user.name=test", "-c", "user.email=test@example.com", "--git-dir=" + dir + "/.git"}
		return stdout(t, devenv.Host().Command(dir, nil, slices.Concat(options, args)...))
	}
	git("--work-tree="+dir, "init")
	git("--work-tree="+checkout, "add", "--all")
	git("commit", "--message=test")
	git("reset", "--hard")
	return dir, git("rev-parse", "HEAD")
}

func TestWaysToInstall(t *testing.T) {
	slow(t)
	p := newProject(t, onHost(t))
	clone, commit := cloneWorkTree(t)
	runsExample := func(t *testing.T, examples, override string, flags ...string) {
		p.useExample(t, examples, "quickstart", override)
		mentions(t, p.bazel(t, append([]string{"run", pinOne, "//:hipsparse_demo"}, flags...)...), "hipSPARSE counts from 0")
		holdsExactly(t, p.path("bazel-bin/hipsparse_demo"), "gfx90a")
		equal(t, "the program's version", p.answer(t, slices.Concat([]string{"run"}, flags, configureCommand("-- version")[1:])...), "0.1.0")
	}

	t.Run("a release, with no Go", func(t *testing.T) {
		const name = "rules_rocm-0.1.0"
		out, again := tempDir(t), tempDir(t)
		for _, dir := range []string{out, again} {
			succeeds(t, p.machine.Command(clone, nil, "tools/release", "--out", dir, "--url", "https://release.invalid/"+name+".tar.gz"))
			succeeds(t, p.machine.Command(clone, nil, "touch", "MODULE.bazel"))
		}
		succeeds(t, p.machine.Command(out, nil, "diff", "--recursive", out, again))
		succeeds(t, p.machine.Command(again, nil, "tar", "--extract", "--file", name+".tar.gz"))
		equal(t, "has the contributors' tools, with the stand-in GPU", exists(filepath.Join(again, name, "tools")), false)
		equal(t, "has the changelog", exists(filepath.Join(again, name, "CHANGELOG.md")), true)
		for architecture, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
			f, err := elf.Open(filepath.Join(again, name, "rocm_configure/prebuilt/linux_"+architecture, "rocm_configure"))
			check(t, err)
			equal(t, "the machine", f.Machine.String(), machine.String())
			equal(t, "has an interpreter", f.Section(".interp") != nil, false)
			check(t, f.Close())
		}
		p.withoutGo(t)
		runsExample(t, filepath.Join(again, name, "examples"), "", "--registry=file://"+out, "--repository_cache=",
			"--distdir="+out, "--distdir="+filepath.Join(out, "modules/rules_rocm/0.1.0"))
	})
	t.Run("a git URL", func(t *testing.T) {
		p.env = nil
		runsExample(t, filepath.Join(clone, "examples"), fmt.Sprintf(`git_override(module_name = "rules_rocm", remote = "file://%s", commit = %q)`, clone, commit))
	})
	t.Run("go install, and init", func(t *testing.T) {
		bin := tempDir(t)
		succeeds(t, p.machine.Command(clone, []string{"GOBIN=" + bin, "CGO_ENABLED=0"}, "go", "install", "-trimpath", "./rocm_configure"))
		p.run(t, "find", ".", "-mindepth", "1", "-not", "-name", ".bazelrc", "-not", "-name", "WORKSPACE.bzlmod", "-not", "-name", "saxpy.*", "-delete")
		p.run(t, filepath.Join(bin, "rocm_configure"), "init", "--rules-rocm", clone, "--amdgpu-targets", "gfx906")
		p.write(t, "BUILD.bazel", `load("@rules_rocm//rocm:defs.bzl", "hip_library")
hip_library(name = "saxpy", srcs = ["saxpy.hip", "saxpy.h"])`)
		p.bazel(t, "build", "//:saxpy")
		holdsExactly(t, p.path("bazel-bin/libsaxpy.a"), "gfx906")
	})
}
