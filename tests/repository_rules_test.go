package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.starlark.net/starlark"

	"github.com/rules-rocm/rules_rocm/tools/bzl"
	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

// copyOfRules returns a copy of rules_rocm that a test may edit, and the flag with which a build uses it.
func copyOfRules(t *testing.T) (dir, flag string) {
	t.Helper()
	dir = tempDir(t)
	succeeds(t, devenv.Host().Command(checkout, nil, "cp", "-R", "BUILD.bazel", "MODULE.bazel", "go.mod", "rocm", "rocm_configure", dir))
	return dir, "--override_module=rules_rocm=" + dir
}

func TestRepositoryRules(t *testing.T) {
	slow(t)
	p := newProject(t, onHost(t), "kernel")
	external := func(t *testing.T) string { return filepath.Join(p.answer(t, "info", "output_base"), "external") }

	t.Run("a program below /tmp runs in the sandbox", func(t *testing.T) {
		dir, err := os.MkdirTemp("/tmp", "rules_rocm")
		check(t, err)
		defer func() { check(t, os.RemoveAll(dir)) }()
		p.run(t, "cp", program, dir)
		p.bazel(t, "build", "--repo_env=ROCM_CONFIGURE_TOOL="+filepath.Join(dir, filepath.Base(program)), "@rules_rocm//rocm:env")
		copies, err := filepath.Glob(filepath.Join(external(t), "*rules_rocm_program", "rocm_configure"))
		check(t, err)
		info, err := os.Lstat(strings.Join(copies, " "))
		check(t, err)
		equal(t, "is a copy", info.Mode().IsRegular() && readFile(t, copies[0]) == readFile(t, program), true)
	})
	t.Run("a step is told only what the program reads, and a crash leaves nothing", func(t *testing.T) {
		dir := tempDir(t)
		tool, request := filepath.Join(dir, "crashes"), filepath.Join(dir, "request")
		writeFile(t, tool, fmt.Sprintf("#!/bin/sh\n[ \"$2\" != repository ] && exec %s \"$@\"\ncp $3 %s\nexit 7\n", program, request))
		mentions(t, p.bazelFails(t, "build", "--repo_env=ROCM_CONFIGURE_TOOL="+tool, "--repo_env=DEPLOY_TOKEN=hunter2",
			"--repo_env=HSA_OVERRIDE_GFX_VERSION_1=9.0.6", pinOne, "//:cpu"), "failed with status 7")
		mentions(t, readFile(t, request), "TF_ROCM_AMDGPU_TARGETS", "HSA_OVERRIDE_GFX_VERSION_1")
		omits(t, readFile(t, request), "DEPLOY_TOKEN", "hunter2")
		equal(t, "what is left", p.run(t, "find", external(t), "-name", "step.json"), "")
	})
	t.Run("a program of another release is refused", func(t *testing.T) {
		// Those that came before the check have today's version, and fail on an action that they do not know.
		older := filepath.Join(tempDir(t), "older")
		writeFile(t, older, fmt.Sprintf("#!/bin/sh\n[ \"$2\" = check-sources ] && set -- internal unknown\nexec %s \"$@\"\n", program))
		mentions(t, p.bazelFails(t, "build", "--repo_env=ROCM_CONFIGURE_TOOL="+older, "//:cpu"), "names "+older+", which is of another release", "build -o "+older)

		rules, override := copyOfRules(t)
		p.bazel(t, "build", override, "@rules_rocm//rocm:env")
		replaceInFile(t, filepath.Join(rules, "rocm_configure/internal/probe/settings/settings.go"), `json:"lock"`, `json:"lock_file"`)
		mentions(t, p.bazelFails(t, "build", override, "@rules_rocm//rocm:env"), "of another release", "built from another internal/probe/settings/settings.go")
	})
	t.Run("a message that no command line can hold", func(t *testing.T) {
		p.write(t, "long/BUILD.bazel", `load("@rules_rocm//rocm:defs.bzl", "hip_library")
hip_library(name = "long", srcs = ["long.hip"], amdgpu_targets = ["gfx90a"] * 30000 + ["banana"])`)
		p.write(t, "long/long.hip", "")
		mentions(t, p.bazelFails(t, "build", "//long"), "lists 30001 GPU targets")
	})
	t.Run("the commands describe the directory that a label names", func(t *testing.T) {
		p.run(t, program, "generate", "--out", "stored", "--amdgpu-targets", "gfx908")
		const stored = "--repo_env=TF_ROCM_CONFIG_REPO=//stored --repo_env=ROCM_PATH=/nonexistent "
		mentions(t, p.bazel(t, configureCommand(stored+"-- doctor")...), "gfx908  (TF_ROCM_CONFIG_REPO)", "ROCM_PATH had no effect")
		p.bazel(t, strings.Fields("build "+stored+"@rules_rocm//rocm:env")...)
		equal(t, "env", p.answer(t, configureCommand(stored+"-- env")...)+"\n", p.run(t, "sh", "-c", "cat bazel-bin/external/*local_config_rocm/rocm/env.sh"))
	})
	t.Run("a list of targets that was pasted", func(t *testing.T) {
		p.bazel(t, "build", "--@rules_rocm//rocm:amdgpu_targets=gfx906,\u00a0gfx908\vgfx90a", "@rules_rocm//rocm:env")
		mentions(t, p.run(t, "sh", "-c", "cat bazel-bin/external/*local_config_rocm/rocm/env.sh"), "'gfx906,gfx908,gfx90a'")
	})
	t.Run("the bzl_library targets hold all that is loaded", func(t *testing.T) {
		p.write(t, "docs/all.bzl", `load("@local_config_rocm//rocm:build_defs.bzl", "if_rocm")
load("@rules_rocm//rocm:defs.bzl", "hip_library")
load("@rules_rocm//rocm:extensions.bzl", "rocm")
load("@rules_rocm//third_party/gpus:rocm_configure.bzl", "rocm_configure")
library, extension = hip_library, rocm
`)
		p.write(t, "docs/BUILD.bazel", `starlark_doc_extract(name = "docs", src = "all.bzl", deps = [
    "@local_config_rocm//rocm:build_defs_bzl",
    "@rules_rocm//rocm:defs_bzl",
    "@rules_rocm//rocm:extensions_bzl",
    "@rules_rocm//third_party/gpus:rocm_configure_bzl",
])`)
		p.bazel(t, "build", rocmOff, "//docs")
		mentions(t, readFile(t, p.path("bazel-bin/docs/docs.binaryproto")), "whose C++ sources are HIP", "The GPUs to build for")
	})
	t.Run("the extensions report their repository", func(t *testing.T) {
		const complaint = "reported incorrect imports"
		for _, extension := range []string{`"@rules_rocm//rocm:extensions.bzl", "rocm"`, `"@rules_rocm//third_party/gpus:rocm_configure.bzl", "rocm_configure_ext"`} {
			for _, dev := range []string{"False", "True"} {
				use := moduleHeader() + fmt.Sprintf("gpus = use_extension(%s, dev_dependency = %s)\n", extension, dev)
				p.write(t, "MODULE.bazel", use+`use_repo(gpus, "local_config_rocm")`)
				omits(t, p.bazel(t, "query", rocmOff, "@local_config_rocm//rocm:hip"), complaint)
				p.write(t, "MODULE.bazel", use+`use_repo(gpus, "local_config_rocm_watcher")`)
				mentions(t, p.bazel(t, "query", pinOne, "@local_config_rocm_watcher//:all"), complaint, "to fail):\n    local_config_rocm\n")
			}
		}
	})
}

func TestWhichBazelTakesShortcuts(t *testing.T) {
	for version, want := range map[string]bool{
		"7.7.1": true, "7.7.1- (@non-git)": true, "9.0.0": true,
		"7.7.10": false, "8.7.0": false, "9.0.0rc1": false, "9.0.0-pre.20250101.1": false, "9.3.0": false, "10.0.0": false, "": false,
	} {
		got, err := bzl.NewLoader(checkout).Call("rocm/private/repositories/shortcuts.bzl", "takes_shortcuts", starlark.String(version))
		check(t, err)
		equal(t, version, bool(got.Truth()), want)
	}
}
