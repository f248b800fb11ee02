package tests

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

func TestXLACrosstool(t *testing.T) { onBoth(t, xlaCrosstool) }

func xlaCrosstool(t *testing.T, m devenv.Machine) {
	const resolution = "--config=resolved"
	p := xlaModule(t, m)
	app := p.path("bazel-bin/app")
	buildsApp := func(t *testing.T, compiler string, flags ...string) {
		t.Helper()
		omits(t, p.bazel(t, append([]string{"build", "//:app"}, flags...)...), "warning:")
		holdsExactly(t, app, "gfx90a", "gfx1030")
		equal(t, "the program's output", p.launch(t, "gfx90a", app), sine+"ROCm and "+compiler+", 7\n")
	}

	t.Run("gcc builds the host's side", func(t *testing.T) {
		buildsApp(t, "gcc", resolution, "//:names_headers", "//:selects_headers")
		omits(t, string(bundles(t, app)[0]["gfx90a"]), "hostcall")
		mentions(t, p.bazel(t, "test", resolution, "--test_output=all", "--run_under="+shellquote.Join(standIn(t, "gfx90a")...), "//:app_test"), sine)
	})
	t.Run("an edit of a header that only one GPU's code includes rebuilds", func(t *testing.T) {
		p.write(t, "device_only.h", "#error the edit was seen\n")
		defer p.write(t, "device_only.h", "")
		mentions(t, p.bazelFails(t, "build", resolution, "//:kernel"), "the edit was seen")
	})
	t.Run("an imported library, and no_solib_rpaths", func(t *testing.T) {
		importer := p.path("bazel-bin/importer")
		p.bazel(t, "build", resolution, "//:importer")
		p.start(t, importer)
		p.bazel(t, "build", resolution, "--features=no_solib_rpaths", "--@local_config_rocm//rocm:rocm_path_type=link_only", "//:importer")
		equal(t, "the rpaths", len(rpathsOf(t, importer)), 0)
	})
	t.Run("every flag is kept, from an argument file too, in one compile", func(t *testing.T) {
		output := p.bazel(t, "build", resolution, "--subcommands", "--@rules_rocm//rocm:amdgpu_targets=gfx90a",
			"--action_env=HIPCC_COMPILE_FLAGS_APPEND=-DFROM_THE_ACTION", "//:flags")
		mentions(t, output, "crosstool_wrapper_driver_is_not_gcc @", "[-Wshadow]")
		equal(t, "the host passes", strings.Count(output, "warning: the host pass ran"), 1)
		holdsExactly(t, p.path("bazel-bin/_objs/flags/flags.cu.pic.o"), "gfx90a", "gfx906")
	})
	t.Run("a compiler's own directory behind a link", func(t *testing.T) {
		dir := tempDir(t)
		writeFile(t, filepath.Join(dir, "real/given.h"), "")
		writeFile(t, filepath.Join(dir, "real/resolved.h"), "")
		check(t, os.Symlink("real", filepath.Join(dir, "link")))
		writeFile(t, filepath.Join(dir, "cc"), "#!/bin/sh\nexec gcc -isystem "+dir+"/link \"$@\"\n")
		p.write(t, "builtin/BUILD.bazel", "load(\"@rules_cc//cc:defs.bzl\", \"cc_library\")\ncc_library(name = \"builtin\", srcs = [\"both.cc\"])\n")
		p.write(t, "builtin/both.cc", "#include <given.h>\n#include \""+dir+"/real/resolved.h\"\n")
		p.bazel(t, "build", resolution, "--repo_env=GCC_HOST_COMPILER_PATH="+filepath.Join(dir, "cc"), "//builtin")
	})
	t.Run("clang builds the host's side of a hermetic program, with nothing on PATH", func(t *testing.T) {
		flags := []string{resolution}
		if major, _ := p.server.Version(); major == 7 {
			// As in JAX. Later releases always resolve toolchains.
			flags = []string{"--config=suite", "--action_env=PATH=/nonexistent", "--repo_env=PATH=/usr/bin:/bin"}
		}
		clang := filepath.Join(probe(t, m).LLVM.BinDir, "clang")
		buildsApp(t, "clang", slices.Concat(flags, []string{"-c", "opt", "--copt=-fcf-protection", "--repo_env=CLANG_COMPILER_PATH=" + clang,
			"--@local_config_rocm//rocm:rocm_path_type=hermetic"})...)
		mentions(t, loadedLibraries(t, p.start(t, app, "LD_DEBUG=libs"))["libamdhip64"], "/bazel-out/")
	})
	t.Run("with no targets a kernel fails with the setting", func(t *testing.T) {
		mentions(t, p.bazelFails(t, "build", resolution, "--repo_env=TF_ROCM_AMDGPU_TARGETS=", "--repo_env=ROCR_VISIBLE_DEVICES=-1", "//:kernel"),
			"No GPU targets are set, and this host has no GPU to take them from.\nSet --repo_env=TF_ROCM_AMDGPU_TARGETS=LIST")
	})
}
