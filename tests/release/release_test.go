package release

import (
	"debug/elf"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

func TestWaysToInstall(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnHost(t))
	clone, commit := harness.CloneWorkTree(t)
	runsExample := func(t *testing.T, examples, override string, flags ...string) {
		p.UseExample(t, examples, "quickstart", override)
		check.Mentions(t, p.Bazel(t, append([]string{"run", harness.PinOne, "//:hipsparse_demo"}, flags...)...), "hipSPARSE counts from 0")
		harness.HoldsExactly(t, p.Path("bazel-bin/hipsparse_demo"), "gfx90a")
		check.Equal(t, "the program's version", p.Answer(t, slices.Concat([]string{"run"}, flags, harness.ConfigureCommand("-- version")[1:])...), "0.1.0")
	}

	t.Run("a release, with no Go", func(t *testing.T) {
		const name = harness.ReleaseName
		out, again := harness.TempDir(t), harness.TempDir(t)
		for _, dir := range []string{out, again} {
			harness.Release(t, clone, dir)
			harness.Succeeds(t, p.Machine.Command(clone, nil, "touch", "MODULE.bazel"))
		}
		harness.Succeeds(t, p.Machine.Command(out, nil, "diff", "--recursive", out, again))
		check.Equal(t, "has the contributors' tools, with the stand-in GPU", harness.Exists(filepath.Join(again, name, "tools")), false)
		check.Equal(t, "has the changelog", harness.Exists(filepath.Join(again, name, "CHANGELOG.md")), true)
		for architecture, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
			f, err := elf.Open(filepath.Join(again, name, "rocm_configure/prebuilt/linux_"+architecture, "rocm_configure"))
			check.NoError(t, err)
			check.Equal(t, "the machine", f.Machine.String(), machine.String())
			check.Equal(t, "has an interpreter", f.Section(".interp") != nil, false)
			check.NoError(t, f.Close())
		}
		p.WithoutGo(t)
		runsExample(t, filepath.Join(again, name, "examples"), "", "--registry=file://"+out, "--repository_cache=",
			"--distdir="+out, "--distdir="+filepath.Join(out, "modules/rules_rocm/0.1.0"))
	})
	t.Run("a git URL", func(t *testing.T) {
		p.Env = nil
		runsExample(t, filepath.Join(clone, "examples"), fmt.Sprintf(`git_override(module_name = "rules_rocm", remote = "file://%s", commit = %q)`, clone, commit))
	})
	t.Run("go install, and init", func(t *testing.T) {
		bin := harness.TempDir(t)
		p.UseOwnExample(t, "quickstart")
		harness.Succeeds(t, p.Machine.Command(clone, []string{"GOBIN=" + bin, "CGO_ENABLED=0"}, "go", "install", "-trimpath", "./rocm_configure"))
		p.Run(t, "find", ".", "-mindepth", "1", "-not", "-name", ".bazelrc", "-not", "-name", "WORKSPACE.bzlmod", "-not", "-name", "saxpy.*", "-delete")
		p.Run(t, filepath.Join(bin, "rocm_configure"), "init", "--rules-rocm", clone, "--amdgpu-targets", "gfx906")
		p.Write(t, "BUILD.bazel", `load("@rules_rocm//rocm:defs.bzl", "hip_library")
hip_library(name = "saxpy", srcs = ["saxpy.hip", "saxpy.h"])`)
		p.Bazel(t, "build", "//:saxpy")
		harness.HoldsExactly(t, p.Path("bazel-bin/libsaxpy.a"), "gfx906")
	})
}
