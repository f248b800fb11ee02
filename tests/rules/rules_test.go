package rules

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

func TestRulesActAsTheCcRulesDo(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnHost(t), "rules")
	p.Env = append(p.Env, "TF_ROCM_AMDGPU_TARGETS=gfx90a", "ROCR_VISIBLE_DEVICES=-1")

	t.Run("attributes", func(t *testing.T) {
		check.Mentions(t, p.Bazel(t, "test", "--test_output=all", "//:user"), "two words, sum 7", "registered")
		p.Bazel(t, "build", "--dynamic_mode=off", "//:user", "//:extension.so")
		user := p.Path("bazel-bin/user")
		check.Mentions(t, p.Run(t, user), "registered")
		check.Mentions(t, strings.Join(harness.RpathsOf(t, user), " "), "/from_linkopts")
		check.Mentions(t, p.Run(t, harness.Program, "inspect", user), "gfx906", "gfx90a")
		harness.HoldsExactly(t, p.Path("bazel-bin/extension.so"), "gfx90a")
	})
	t.Run("the toolchain's and the build's options", func(t *testing.T) {
		gcc, _, _ := strings.Cut(strings.TrimSpace(p.Run(t, "g++", "-dumpversion")), ".")
		output := p.Bazel(t, "run", "-c", "opt", "--cxxopt=-std=c++20", "--linkopt=-Wl,-rpath,/from_flag", "--repo_env=HIPCC_COMPILE_FLAGS_APPEND=-DEXTRA='1 + 2'", "//:follows")
		check.Mentions(t, output, "optimised", "standard 2020", "extra 3", "library "+gcc, "DATA=", "data.txt")
		check.Mentions(t, strings.Join(harness.RpathsOf(t, p.Path("bazel-bin/follows")), " "), "/from_flag")

		check.Omits(t, p.Bazel(t, "run", "-c", "dbg", "//:follows"), "optimised")
		check.Mentions(t, string(harness.Bundles(t, p.Path("bazel-bin/follows"))[0]["gfx90a"]), ".debug_info")
		check.Omits(t, harness.ReadFile(t, p.Path("bazel-bin/follows")), filepath.Dir(p.Dir))
	})
	t.Run("what cannot be honoured is refused", func(t *testing.T) {
		check.Mentions(t, p.BazelFails(t, "build", "//:takes_over"), "--offload-arch=gfx906", "use amdgpu_targets")
		check.Mentions(t, p.BazelFails(t, "build", "--@rules_rocm//rocm:copts=-fgpu-typo", "//:registers"), "unknown argument", "-fgpu-typo")
		check.Mentions(t, p.BazelFails(t, "build", "//:undeclared"), "'forced.h' file not found")
	})
	t.Run("requires_rocm and requires_amdgpu", func(t *testing.T) {
		built := func(flags ...string) []string {
			p.Bazel(t, "clean")
			p.Bazel(t, append([]string{"build", "--build_tag_filters=conditional", "//..."}, flags...)...)
			files, err := filepath.Glob(p.Path("bazel-bin/*.ran"))
			check.NoError(t, err)
			names := []string{}
			for _, file := range files {
				names = append(names, strings.TrimSuffix(filepath.Base(file), ".ran"))
			}
			return names
		}
		check.Equal(t, "for gfx90a", built(), []string{"any_gpu", "both", "component"})
		check.Equal(t, "for gfx90a:xnack+", built("--@rules_rocm//rocm:amdgpu_targets=gfx90a:xnack+"), []string{"any_gpu", "component"})
		check.Equal(t, "for gfx906", built("--@rules_rocm//rocm:amdgpu_targets=gfx906"), []string{"component"})
		check.Equal(t, "with ROCm off", built(harness.ROCmOff), []string{})

		p.Write(t, "typo/BUILD.bazel", `load("@rules_rocm//rocm:defs.bzl", "requires_amdgpu", "requires_rocm")
filegroup(name = "component", target_compatible_with = requires_rocm("hipblass"))
filegroup(name = "gpu", target_compatible_with = requires_amdgpu("mi3000"))
`)
		check.Mentions(t, p.BazelFails(t, "build", "--keep_going", "//typo:all"), `cannot read "hipblass"`, `does not know "mi3000"`)
	})
	t.Run("GPU tests", func(t *testing.T) {
		tagged := func(tag string) []string {
			return slices.Sorted(slices.Values(strings.Fields(p.Answer(t, "query", `attr(tags, "\b`+tag+`\b", //:all)`))))
		}
		check.Equal(t, "tagged gpu", tagged("gpu"), []string{"//:one_gpu", "//:two_gpus"})
		check.Equal(t, "tagged multi_gpu", tagged("multi_gpu"), []string{"//:two_gpus"})

		output := p.BazelFails(t, "test", "//:one_gpu")
		check.Mentions(t, output, "gpu_test_wrapper:", "ROCM_TEST_GPUS=0")
		check.Omits(t, output, "standard 20")
		p.Env = append(p.Env, "HSA_OVERRIDE_GFX_VERSION=10.3.0")
		check.Mentions(t, p.Bazel(t, "test", "--test_output=all", "//:no_gpu"), "registered", "HSA_OVERRIDE_GFX_VERSION=10.3.0")
		check.Mentions(t, p.Bazel(t, "test", "--test_output=all", "--test_env=ROCM_TEST_GPUS=0", "--test_env=HSA_OVERRIDE_GFX_VERSION=9.0.0", "//:one_gpu"), "VERSION=9.0.0")
		check.Mentions(t, p.Start(t, p.Path("bazel-bin/one_gpu"), "ROCM_TEST_GPUS=0"), "RUNFILES_DIR="+p.Path("bazel-bin/one_gpu.runfiles"))

		const wrapped = "--run_under=@rules_rocm//rocm:gpu_test_wrapper"
		p.Bazel(t, "test", wrapped, "//:cpu", "//:no_gpu")
		check.Mentions(t, p.BazelFails(t, "test", wrapped, "//:user"), "gpu_test_wrapper:", "ROCM_TEST_GPUS=0")
	})
}
