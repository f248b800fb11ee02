package configure

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

func TestRepositoryRules(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnHost(t), "kernel")
	external := filepath.Join(p.Server.OutputBase(), "external")

	t.Run("a program below /tmp runs in the sandbox", func(t *testing.T) {
		dir, err := os.MkdirTemp("/tmp", "rules_rocm")
		check.NoError(t, err)
		defer func() { check.NoError(t, os.RemoveAll(dir)) }()
		p.Run(t, "cp", harness.Program, dir)
		p.Bazel(t, "build", "--repo_env=ROCM_CONFIGURE_TOOL="+filepath.Join(dir, filepath.Base(harness.Program)), "@rules_rocm//rocm:env")
		copies, err := filepath.Glob(filepath.Join(external, "*rules_rocm_program", "rocm_configure"))
		check.NoError(t, err)
		info, err := os.Lstat(strings.Join(copies, " "))
		check.NoError(t, err)
		check.Equal(t, "is a copy", info.Mode().IsRegular() && harness.ReadFile(t, copies[0]) == harness.ReadFile(t, harness.Program), true)
	})
	t.Run("a step is told only what the program reads, and a crash leaves nothing", func(t *testing.T) {
		dir := harness.TempDir(t)
		tool, request := filepath.Join(dir, "crashes"), filepath.Join(dir, "request")
		harness.WriteFile(t, tool, fmt.Sprintf("#!/bin/sh\n[ \"$2\" != repository ] && exec %s \"$@\"\ncp $3 %s\nexit 7\n", harness.Program, request))
		check.Mentions(t, p.BazelFails(t, "build", "--repo_env=ROCM_CONFIGURE_TOOL="+tool, "--repo_env=DEPLOY_TOKEN=hunter2",
			"--repo_env=HSA_OVERRIDE_GFX_VERSION_1=9.0.6", harness.PinOne, "//:cpu"), "failed with status 7")
		check.Mentions(t, harness.ReadFile(t, request), "TF_ROCM_AMDGPU_TARGETS", "HSA_OVERRIDE_GFX_VERSION_1")
		check.Omits(t, harness.ReadFile(t, request), "DEPLOY_TOKEN", "hunter2")
		check.Equal(t, "what is left", p.Run(t, "find", external, "-name", "step.json"), "")
	})
	t.Run("a program of another release is refused", func(t *testing.T) {
		// Those that came before the check have today's version, and fail on an action that they do not know.
		older := filepath.Join(harness.TempDir(t), "older")
		harness.WriteFile(t, older, fmt.Sprintf("#!/bin/sh\n[ \"$2\" = check-sources ] && set -- internal unknown\nexec %s \"$@\"\n", harness.Program))
		check.Mentions(t, p.BazelFails(t, "build", "--repo_env=ROCM_CONFIGURE_TOOL="+older, "//:cpu"), "names "+older+", which is of another release", "build -o "+older)

		rules, override := harness.CopyOfRules(t)
		p.Bazel(t, "build", override, "@rules_rocm//rocm:env")
		harness.ReplaceInFile(t, filepath.Join(rules, "rocm_configure/internal/probe/settings/module.go"), `json:"lock"`, `json:"lock_file"`)
		check.Mentions(t, p.BazelFails(t, "build", override, "@rules_rocm//rocm:env"), "of another release", "built from another internal/probe/settings/module.go")
	})
	t.Run("a message that no command line can hold", func(t *testing.T) {
		p.Write(t, "long/BUILD.bazel", `load("@rules_rocm//rocm:defs.bzl", "hip_library")
hip_library(name = "long", srcs = ["long.hip"], amdgpu_targets = ["gfx90a"] * 30000 + ["banana"])`)
		p.Write(t, "long/long.hip", "")
		check.Mentions(t, p.BazelFails(t, "build", "//long"), "lists 30001 GPU targets")
	})
	t.Run("the commands describe the directory that a label names", func(t *testing.T) {
		p.Run(t, harness.Program, "generate", "--out", "stored", "--amdgpu-targets", "gfx908")
		const stored = "--repo_env=TF_ROCM_CONFIG_REPO=//stored --repo_env=TF_ROCM_AMDGPU_TARGETS= "
		check.Mentions(t, p.Bazel(t, harness.ConfigureCommand(stored+"-- doctor")...), "gfx908  (TF_ROCM_CONFIG_REPO)")
		p.Bazel(t, strings.Fields("build "+stored+"@rules_rocm//rocm:env")...)
		check.Equal(t, "env", p.Answer(t, harness.ConfigureCommand(stored+"-- env")...)+"\n", p.Run(t, "sh", "-c", "cat bazel-bin/external/*local_config_rocm/rocm/env.sh"))
	})
	t.Run("a list of targets that was pasted", func(t *testing.T) {
		p.Bazel(t, "build", "--@rules_rocm//rocm:amdgpu_targets=gfx906,\u00a0gfx908\vgfx90a", "@rules_rocm//rocm:env")
		check.Mentions(t, p.Run(t, "sh", "-c", "cat bazel-bin/external/*local_config_rocm/rocm/env.sh"), "'gfx906,gfx908,gfx90a'")
	})
	t.Run("the bzl_library targets hold all that is loaded", func(t *testing.T) {
		p.Write(t, "docs/all.bzl", `load("@local_config_rocm//rocm:build_defs.bzl", "if_rocm")
load("@rules_rocm//rocm:defs.bzl", "hip_library")
load("@rules_rocm//rocm:extensions.bzl", "rocm")
load("@rules_rocm//rocm:toolchain.bzl", "find_rocm_toolchain")
load("@rules_rocm//third_party/gpus:rocm_configure.bzl", "rocm_configure")
library, extension = hip_library, rocm
`)
		p.Write(t, "docs/BUILD.bazel", `starlark_doc_extract(name = "docs", src = "all.bzl", deps = [
    "@local_config_rocm//rocm:build_defs_bzl",
    "@rules_rocm//rocm:defs_bzl",
    "@rules_rocm//rocm:extensions_bzl",
    "@rules_rocm//rocm:toolchain_bzl",
    "@rules_rocm//third_party/gpus:rocm_configure_bzl",
])`)
		p.Bazel(t, "build", harness.ROCmOff, "//docs")
		check.Mentions(t, harness.ReadFile(t, p.Path("bazel-bin/docs/docs.binaryproto")), "whose C++ sources are HIP", "The GPUs to build for")
	})
	t.Run("the extensions report their repository", func(t *testing.T) {
		const complaint = "reported incorrect imports"
		for _, extension := range []string{`"@rules_rocm//rocm:extensions.bzl", "rocm"`, `"@rules_rocm//third_party/gpus:rocm_configure.bzl", "rocm_configure_ext"`} {
			for _, dev := range []string{"False", "True"} {
				use := harness.ModuleHeader() + fmt.Sprintf("gpus = use_extension(%s, dev_dependency = %s)\n", extension, dev)
				p.Write(t, "MODULE.bazel", use+`use_repo(gpus, "local_config_rocm")`)
				check.Omits(t, p.Bazel(t, "query", harness.ROCmOff, "@local_config_rocm//rocm:hip"), complaint)
				p.Write(t, "MODULE.bazel", use+`use_repo(gpus, "mistaken")`)
				check.Mentions(t, p.BazelFails(t, "query", "@mistaken//:all"), complaint, "to fail):\n    local_config_rocm\n")
			}
		}
	})
}
