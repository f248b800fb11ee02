package tests

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestRulesActAsTheCcRulesDo(t *testing.T) {
	slow(t)
	p := newProject(t, onHost(t), "rules")
	p.env = append(p.env, "TF_ROCM_AMDGPU_TARGETS=gfx90a", "ROCR_VISIBLE_DEVICES=-1")

	t.Run("attributes", func(t *testing.T) {
		mentions(t, p.bazel(t, "test", "--test_output=all", "//:user"), "two words, sum 7", "registered")
		p.bazel(t, "build", "--dynamic_mode=off", "//:user", "//:extension.so")
		user := p.path("bazel-bin/user")
		mentions(t, p.run(t, user), "registered")
		mentions(t, strings.Join(rpathsOf(t, user), " "), "/from_linkopts")
		mentions(t, p.run(t, program, "inspect", user), "gfx906", "gfx90a")
		holdsExactly(t, p.path("bazel-bin/extension.so"), "gfx90a")
	})
	t.Run("the toolchain's and the build's options", func(t *testing.T) {
		gcc, _, _ := strings.Cut(strings.TrimSpace(p.run(t, "g++", "-dumpversion")), ".")
		output := p.bazel(t, "run", "-c", "opt", "--cxxopt=-std=c++20", "--linkopt=-Wl,-rpath,/from_flag", "--repo_env=HIPCC_COMPILE_FLAGS_APPEND=-DEXTRA='1 + 2'", "//:follows")
		mentions(t, output, "optimised", "standard 2020", "extra 3", "library "+gcc, "DATA=", "data.txt")
		mentions(t, strings.Join(rpathsOf(t, p.path("bazel-bin/follows")), " "), "/from_flag")

		omits(t, p.bazel(t, "run", "-c", "dbg", "//:follows"), "optimised")
		mentions(t, string(bundles(t, p.path("bazel-bin/follows"))[0]["gfx90a"]), ".debug_info")
		omits(t, readFile(t, p.path("bazel-bin/follows")), filepath.Dir(p.dir))
	})
	t.Run("what cannot be honoured is refused", func(t *testing.T) {
		mentions(t, p.bazelFails(t, "build", "//:takes_over"), "--offload-arch=gfx906", "use amdgpu_targets")
		mentions(t, p.bazelFails(t, "build", "--@rules_rocm//rocm:copts=-fgpu-typo", "//:registers"), "unknown argument", "-fgpu-typo")
		mentions(t, p.bazelFails(t, "build", "//:undeclared"), "'forced.h' file not found")
	})
	t.Run("requires_rocm and requires_amdgpu", func(t *testing.T) {
		built := func(flags ...string) []string {
			p.bazel(t, "clean")
			p.bazel(t, append([]string{"build", "--build_tag_filters=conditional", "//..."}, flags...)...)
			files, err := filepath.Glob(p.path("bazel-bin/*.ran"))
			check(t, err)
			names := []string{}
			for _, file := range files {
				names = append(names, strings.TrimSuffix(filepath.Base(file), ".ran"))
			}
			return names
		}
		equal(t, "for gfx90a", built(), []string{"any_gpu", "both", "component"})
		equal(t, "for gfx90a:xnack+", built("--@rules_rocm//rocm:amdgpu_targets=gfx90a:xnack+"), []string{"any_gpu", "component"})
		equal(t, "for gfx906", built("--@rules_rocm//rocm:amdgpu_targets=gfx906"), []string{"component"})
		equal(t, "with ROCm off", built(rocmOff), []string{})

		p.write(t, "typo/BUILD.bazel", `load("@rules_rocm//rocm:defs.bzl", "requires_amdgpu", "requires_rocm")
filegroup(name = "component", target_compatible_with = requires_rocm("hipblass"))
filegroup(name = "gpu", target_compatible_with = requires_amdgpu("mi3000"))
`)
		mentions(t, p.bazelFails(t, "build", "--keep_going", "//typo:all"), `cannot read "hipblass"`, `does not know "mi3000"`)
	})
	t.Run("GPU tests", func(t *testing.T) {
		tagged := func(tag string) []string {
			return slices.Sorted(slices.Values(strings.Fields(p.answer(t, "query", `attr(tags, "\b`+tag+`\b", //:all)`))))
		}
		equal(t, "tagged gpu", tagged("gpu"), []string{"//:one_gpu", "//:two_gpus"})
		equal(t, "tagged multi_gpu", tagged("multi_gpu"), []string{"//:two_gpus"})

		output := p.bazelFails(t, "test", "//:one_gpu")
		mentions(t, output, "gpu_test_wrapper:", "ROCM_TEST_GPUS=0")
		omits(t, output, "standard 20")
		p.env = append(p.env, "HSA_OVERRIDE_GFX_VERSION=10.3.0")
		mentions(t, p.bazel(t, "test", "--test_output=all", "//:no_gpu"), "registered", "HSA_OVERRIDE_GFX_VERSION=10.3.0")
		mentions(t, p.bazel(t, "test", "--test_output=all", "--test_env=ROCM_TEST_GPUS=0", "--test_env=HSA_OVERRIDE_GFX_VERSION=9.0.0", "//:one_gpu"), "VERSION=9.0.0")
		mentions(t, p.start(t, p.path("bazel-bin/one_gpu"), "ROCM_TEST_GPUS=0"), "RUNFILES_DIR="+p.path("bazel-bin/one_gpu.runfiles"))

		const wrapped = "--run_under=@rules_rocm//rocm:gpu_test_wrapper"
		p.bazel(t, "test", wrapped, "//:cpu", "//:no_gpu")
		mentions(t, p.bazelFails(t, "test", wrapped, "//:user"), "gpu_test_wrapper:", "ROCM_TEST_GPUS=0")
	})
}
