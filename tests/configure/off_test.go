package configure

import (
	"os"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

func TestROCmStaysOutOfTheWay(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnHost(t), "kernel")
	p.WithoutGo(t)

	t.Run("switched off, with no Go", func(t *testing.T) {
		p.Bazel(t, "build", harness.ROCmOff, "//...", "@local_config_rocm//...")
		check.Mentions(t, p.Start(t, p.Path("bazel-bin/cpu")), "ROCm 0 in <>")
		if _, err := os.Stat(p.Path("bazel-bin/plain")); err == nil {
			t.Error("a program with a kernel was built")
		}
		check.Mentions(t, p.BazelFails(t, "build", harness.ROCmOff, "//:plain"), "rocm_is_found_and_switched_on")
		p.Bazel(t, "build", harness.ROCmOff, "@local_config_rocm//rocm:rocm_headers", "@local_config_rocm//rocm:rocminfo")
		p.Bazel(t, "cquery", harness.ROCmOff, "deps(//...)")
	})
	t.Run("switched on, with no Go", func(t *testing.T) {
		check.Mentions(t, p.BazelFails(t, "build", "//:cpu"), "there is no go on PATH", "release archive", "--repo_env=TF_NEED_ROCM=0")
	})
	t.Run("CPU code on a module that has HIP code", func(t *testing.T) {
		p.Write(t, "mixed/MODULE.bazel", `module(name = "mixed")`+"\n"+harness.ModuleHeader()+
			`use_extension("@rules_rocm//rocm:extensions.bzl", "rocm").configure(require = ["rocshmem>=99"])`)
		p.Write(t, "mixed/BUILD.bazel", `load("@rules_cc//cc:defs.bzl", "cc_library")
load("@rules_rocm//rocm:defs.bzl", "hip_library", "requires_rocm")
cc_library(name = "cpu", srcs = ["cpu.cc"], visibility = ["//visibility:public"])
hip_library(name = "gpu", srcs = ["gpu.hip"], target_compatible_with = requires_rocm("rocm>=5"))
`)
		p.Write(t, "mixed/cpu.cc", "int main() {}\n")
		p.Write(t, "mixed/gpu.hip", "")
		p.Write(t, "MODULE.bazel", harness.ModuleHeader()+"bazel_dep(name = \"mixed\")\nlocal_path_override(module_name = \"mixed\", path = \"mixed\")\n")
		p.Write(t, "user/BUILD.bazel", "load(\"@rules_cc//cc:defs.bzl\", \"cc_binary\")\ncc_binary(name = \"user\", deps = [\"@mixed//:cpu\"])\n")
		p.Bazel(t, "run", "--repo_env=ROCM_PATH=/nonexistent", "//user")

		// That module's requirements count once ROCm is used, and its targets do not.
		p.Env = []string{"ROCM_CONFIGURE_TOOL=" + harness.Program}
		check.Mentions(t, p.BazelFails(t, "build", "@mixed//:gpu"), "Module mixed requires rocshmem>=99")
		harness.ReplaceInFile(t, p.Path("mixed/MODULE.bazel"), `require = ["rocshmem>=99"]`, `amdgpu_targets = ["gfx90a"]`)
		output := p.BazelFails(t, "build", "--repo_env=ROCR_VISIBLE_DEVICES=-1", "@mixed//:gpu")
		check.Mentions(t, output, "No GPU targets are set", "the root module's MODULE.bazel. Those of other modules are ignored.")
	})
	p.Env = []string{"ROCM_CONFIGURE_TOOL=" + harness.Program}
	t.Run("the labels are the same with ROCm on", func(t *testing.T) {
		p.Configure(t, "")
		check.Equal(t, "the labels", p.PublicLabels(t), p.PublicLabels(t, harness.ROCmOff))
	})
}

func TestROCmIsAbsent(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnWorker(t), "kernel")
	p.Bazel(t, "build", "//...")
	check.Equal(t, "the configuration", p.Configuration(t), "False (0, 0, 0)  without rocrand")
	check.Mentions(t, p.BazelFails(t, "build", "--repo_env=TF_NEED_ROCM=1", "//..."), "No ROCm was found", "/opt/rocm")
}
