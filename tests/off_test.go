package tests

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// withoutGo takes from the project both ways to get the program.
func (p *project) withoutGo(t *testing.T) {
	t.Helper()
	// It outlives a subtest, since Bazel remembers where it found gcc.
	bin, err := os.MkdirTemp(scratch, "")
	check(t, err)
	entries, err := os.ReadDir(p.machine.Path("/usr/bin"))
	check(t, err)
	for _, entry := range entries {
		if entry.Name() != "go" {
			check(t, os.Symlink("/usr/bin/"+entry.Name(), filepath.Join(bin, entry.Name())))
		}
	}
	p.env = []string{"PATH=" + bin}
}

func (p *project) publicLabels(t *testing.T, flags ...string) []string {
	t.Helper()
	query := `attr(visibility, "//visibility:public", @local_config_rocm//...)`
	labels := strings.Fields(p.answer(t, append([]string{"query", query}, flags...)...))
	return slices.DeleteFunc(labels, func(label string) bool { return strings.Contains(label, ":_") })
}

func TestROCmStaysOutOfTheWay(t *testing.T) {
	slow(t)
	p := newProject(t, onHost(t), "kernel")
	p.withoutGo(t)
	var labelsWhenOff []string

	t.Run("switched off, with no Go", func(t *testing.T) {
		p.bazel(t, "build", rocmOff, "//...", "@local_config_rocm//...")
		mentions(t, p.start(t, p.path("bazel-bin/cpu")), "ROCm 0 in <>")
		if _, err := os.Stat(p.path("bazel-bin/plain")); err == nil {
			t.Error("a program with a kernel was built")
		}
		mentions(t, p.bazelFails(t, "build", rocmOff, "//:plain"), "rocm_is_found_and_switched_on")
		p.bazel(t, "build", rocmOff, "@local_config_rocm//rocm:rocm_headers", "@local_config_rocm//rocm:rocminfo")
		p.bazel(t, "cquery", rocmOff, "deps(//...)")
		labelsWhenOff = p.publicLabels(t, rocmOff)
	})
	t.Run("switched on, with no Go", func(t *testing.T) {
		mentions(t, p.bazelFails(t, "build", "//:cpu"), "there is no go on PATH", "release archive", "--repo_env=TF_NEED_ROCM=0")
	})
	t.Run("CPU code on a module that has HIP code", func(t *testing.T) {
		p.write(t, "mixed/MODULE.bazel", `module(name = "mixed")`+"\n"+moduleHeader()+
			`use_extension("@rules_rocm//rocm:extensions.bzl", "rocm").configure(require = ["rocshmem>=99"])`)
		p.write(t, "mixed/BUILD.bazel", `load("@rules_cc//cc:defs.bzl", "cc_library")
load("@rules_rocm//rocm:defs.bzl", "hip_library", "requires_rocm")
cc_library(name = "cpu", srcs = ["cpu.cc"], visibility = ["//visibility:public"])
hip_library(name = "gpu", srcs = ["gpu.hip"], target_compatible_with = requires_rocm("rocm>=5"))
`)
		p.write(t, "mixed/cpu.cc", "int main() {}\n")
		p.write(t, "mixed/gpu.hip", "")
		p.write(t, "MODULE.bazel", moduleHeader()+"bazel_dep(name = \"mixed\")\nlocal_path_override(module_name = \"mixed\", path = \"mixed\")\n")
		p.write(t, "user/BUILD.bazel", "load(\"@rules_cc//cc:defs.bzl\", \"cc_binary\")\ncc_binary(name = \"user\", deps = [\"@mixed//:cpu\"])\n")
		p.bazel(t, "run", "--repo_env=ROCM_PATH=/nonexistent", "//user")
	})
	p.env = []string{"ROCM_CONFIGURE_TOOL=" + program}
	t.Run("that module's requirements count once ROCm is used", func(t *testing.T) {
		mentions(t, p.bazelFails(t, "build", "@mixed//:gpu"), "Module mixed requires rocshmem>=99")
	})
	t.Run("the labels are the same with ROCm on", func(t *testing.T) {
		p.configure(t, "")
		equal(t, "the labels", p.publicLabels(t), labelsWhenOff)
	})
}

func TestROCmIsAbsent(t *testing.T) {
	slow(t)
	p := newProject(t, onWorker(t), "kernel")
	p.bazel(t, "build", "//...")
	equal(t, "the configuration", p.configuration(t), "False (0, 0, 0)  without rocrand")
	mentions(t, p.bazelFails(t, "build", "--repo_env=TF_NEED_ROCM=1", "//..."), "No ROCm was found", "/opt/rocm")
}
