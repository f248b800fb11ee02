package xla

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

func TestXLACrosstool(t *testing.T) { harness.OnBoth(t, xlaCrosstool) }

func xlaCrosstool(t *testing.T, m devenv.Machine) {
	const resolution = "--config=resolved"
	p := xlaModule(t, m)
	app := p.Path("bazel-bin/app")
	buildsApp := func(t *testing.T, compiler string, flags ...string) {
		t.Helper()
		check.Omits(t, p.Bazel(t, append([]string{"build", "//:app"}, flags...)...), "warning:")
		harness.HoldsExactly(t, app, "gfx90a", "gfx1030")
		check.Equal(t, "the program's output", p.Launch(t, "gfx90a", app), harness.Sine+"ROCm and "+compiler+", 7\n")
	}

	t.Run("gcc builds the host's side", func(t *testing.T) {
		buildsApp(t, "gcc", resolution, "//:names_headers", "//:selects_headers")
		check.Omits(t, string(harness.Bundles(t, app)[0]["gfx90a"]), "hostcall")
		check.Mentions(t, p.Bazel(t, "test", resolution, "--test_output=all", "--run_under="+shellquote.Join(harness.StandIn(t, "gfx90a")...), "//:app_test"), harness.Sine)
	})
	t.Run("rocm_library has the HIP rules' actions, and the instructions of one call", func(t *testing.T) {
		const library = "bazel-bin/libkernel.a"
		check.Equal(t, "the compiles with the feature off", harness.CompiledFor(p.Logged(t, resolution, "--features=-hip_actions", "//:kernel")), []string{})
		want := p.Instructions(t, harness.Probe(t, m).LLVM.BinDir, p.Path(library))
		check.Mentions(t, strings.Join(want, ""), "wave", "s_endpgm")
		p.Append(t, "kernel.cu.cc", "// An edit.\n")
		check.Mentions(t, p.Bazel(t, "build", resolution, "//:own_targets"), "it has --offload-arch=gfx906, so each source is compiled for all GPUs in one call")
		spawns := p.Logged(t, resolution, "//:kernel", "//:no_sources", "//:own_targets")
		check.Equal(t, "the compiles", harness.CompiledFor(spawns), []string{"gfx1030", "gfx90a"})
		check.Equal(t, "the instructions", p.Instructions(t, harness.Probe(t, m).LLVM.BinDir, p.Path(library)), want)
		harness.HoldsExactly(t, p.Path("bazel-bin/libown_targets.a"), "gfx90a", "gfx1030", "gfx906")
	})
	t.Run("an edit of a header that only one GPU's code includes rebuilds", func(t *testing.T) {
		defer p.Write(t, "device_only.h", "")
		for _, feature := range []string{"--features=hip_actions", "--features=-hip_actions"} {
			p.Write(t, "device_only.h", "")
			p.Bazel(t, "build", resolution, feature, "//:kernel")
			p.Write(t, "device_only.h", "#error the edit was seen\n")
			check.Mentions(t, p.BazelFails(t, "build", resolution, feature, "//:kernel"), "the edit was seen")
		}
	})
	t.Run("an imported library, and no_solib_rpaths", func(t *testing.T) {
		importer := p.Path("bazel-bin/importer")
		p.Bazel(t, "build", resolution, "//:importer")
		p.Start(t, importer)
		p.Bazel(t, "build", resolution, "--features=no_solib_rpaths", "--@local_config_rocm//rocm:rocm_path_type=link_only", "//:importer")
		check.Equal(t, "the rpaths", len(harness.RpathsOf(t, importer)), 0)
	})
	t.Run("every flag is kept, from an argument file too, in one compile", func(t *testing.T) {
		output := p.Bazel(t, "build", resolution, "--subcommands", "--@rules_rocm//rocm:amdgpu_targets=gfx90a",
			"--action_env=HIPCC_COMPILE_FLAGS_APPEND=-DFROM_THE_ACTION", "//:flags")
		check.Mentions(t, output, "crosstool_wrapper_driver_is_not_gcc @", "[-Wshadow]")
		check.Equal(t, "the host passes", strings.Count(output, "warning: the host pass ran"), 1)
		harness.HoldsExactly(t, p.Path("bazel-bin/_objs/flags/flags.cu.pic.o"), "gfx90a", "gfx906")
	})
	t.Run("a compiler's own directory behind a link", func(t *testing.T) {
		dir := harness.TempDir(t)
		harness.WriteFile(t, filepath.Join(dir, "real/given.h"), "")
		harness.WriteFile(t, filepath.Join(dir, "real/resolved.h"), "")
		check.NoError(t, os.Symlink("real", filepath.Join(dir, "link")))
		harness.WriteFile(t, filepath.Join(dir, "cc"), "#!/bin/sh\nexec gcc -isystem "+dir+"/link \"$@\"\n")
		p.Write(t, "builtin/BUILD.bazel", "load(\"@rules_cc//cc:defs.bzl\", \"cc_library\")\ncc_library(name = \"builtin\", srcs = [\"both.cc\"])\n")
		p.Write(t, "builtin/both.cc", "#include <given.h>\n#include \""+dir+"/real/resolved.h\"\n")
		p.Bazel(t, "build", resolution, "--repo_env=GCC_HOST_COMPILER_PATH="+filepath.Join(dir, "cc"), "//builtin")
	})
	t.Run("clang builds the host's side of a hermetic program, with nothing on PATH", func(t *testing.T) {
		flags := []string{resolution}
		if major, _ := p.Server.Version(); major == 7 {
			// As in JAX. Later releases always resolve toolchains.
			flags = []string{"--config=suite", "--action_env=PATH=/nonexistent", "--repo_env=PATH=/usr/bin:/bin"}
		}
		clang := filepath.Join(harness.Probe(t, m).LLVM.BinDir, "clang")
		buildsApp(t, "clang", slices.Concat(flags, []string{"-c", "opt", "--copt=-fcf-protection", "--repo_env=CLANG_COMPILER_PATH=" + clang,
			"--@local_config_rocm//rocm:rocm_path_type=hermetic"})...)
		check.Mentions(t, harness.LoadedLibraries(t, p.Start(t, app, "LD_DEBUG=libs"))["libamdhip64"], "/bazel-out/")
	})
	t.Run("with no targets a kernel fails with the setting", func(t *testing.T) {
		check.Mentions(t, p.BazelFails(t, "build", resolution, "--repo_env=TF_ROCM_AMDGPU_TARGETS=", "--repo_env=ROCR_VISIBLE_DEVICES=-1", "//:kernel"),
			"No GPU targets are set, and this host has no GPU to take them from.\nSet --repo_env=TF_ROCM_AMDGPU_TARGETS=LIST")
	})
}
