package release

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.starlark.net/starlark"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
	"github.com/rules-rocm/rules_rocm/tools/bzl"
	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

// writeFormat1 makes the directory of format1.txtar. retarget gives each of its absolute links a target.
func writeFormat1(t *testing.T, dir string, retarget func(link, target string) string) {
	t.Helper()
	for _, file := range harness.Fixture(t, "format1") {
		if file.Name != "links" {
			harness.WriteFile(t, filepath.Join(dir, file.Name), string(file.Data))
			continue
		}
		for line := range strings.Lines(string(file.Data)) {
			link, target, _ := strings.Cut(strings.TrimSpace(line), " ")
			if filepath.IsAbs(target) {
				target = retarget(link, target)
			}
			check.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, link)), 0o755))
			check.NoError(t, os.Symlink(target, filepath.Join(dir, link)))
		}
	}
}

func unchanged(_, target string) string { return target }

// release is the part of a link's name that differs between installs.
var release = regexp.MustCompile(`(\.so)\.[\d.]+$|(/clang/)[\d.]+$`)

// counterparts returns a retarget that leads to the files of the project's machine, as today's generate links them.
// What that machine lacks leads to an empty library.
func counterparts(t *testing.T, p *harness.Project) func(link, target string) string {
	t.Helper()
	today := filepath.Join(harness.TempDir(t), "today")
	p.Run(t, harness.Program, "generate", "--out", today)
	return func(link, _ string) string {
		links, err := filepath.Glob(filepath.Join(today, release.ReplaceAllString(link, "${1}${2}[.0-9]*")))
		check.NoError(t, err)
		if len(links) == 0 {
			empty := filepath.Join(harness.TempDir(t), filepath.Base(link))
			p.Run(t, "gcc", "-shared", "-Wl,-soname,"+filepath.Base(link), "-x", "c", "/dev/null", "-o", empty)
			return empty
		}
		target, err := os.Readlink(links[0])
		check.NoError(t, err)
		return target
	}
}

// pinWins checks that all that tells the targets takes the pin's, and not the directory's gfx90a and gfx1030.
func pinWins(t *testing.T, p *harness.Project) {
	t.Helper()
	p.Write(t, "pinned/BUILD.bazel", `load("@rules_rocm//rocm:defs.bzl", "requires_amdgpu")
[filegroup(name = gpu, target_compatible_with = requires_amdgpu(gpu)) for gpu in ["gfx90a", "gfx1030"]]`)
	output := p.Bazel(t, "build", harness.PinOne, "--skip_incompatible_explicit_targets", "--show_result=9",
		"//:plain", "//config", "//pinned:gfx90a", "//pinned:gfx1030", "@rules_rocm//rocm:env")
	check.Mentions(t, output, "//pinned:gfx90a up-to-date", "//pinned:gfx1030 was skipped")
	harness.HoldsExactly(t, p.Path("bazel-bin/plain"), "gfx90a")
	check.Mentions(t, p.Launch(t, "gfx90a", p.Path("bazel-bin/plain")), harness.Sine)
	check.Mentions(t, harness.ReadFile(t, p.Path("bazel-bin/config/config.txt")), ") gfx90a with")
	check.Mentions(t, p.Run(t, "sh", "-c", "cat bazel-bin/external/*local_config_rocm/rocm/env.sh"), "GPU_TARGETS='gfx90a'")
}

func TestBuildsWithADirectoryOfFormat1(t *testing.T) {
	harness.OnBoth(t, func(t *testing.T, m devenv.Machine) {
		p, stored := harness.NewProject(t, m, "kernel"), filepath.Join(harness.TempDir(t), "format1")
		writeFormat1(t, stored, counterparts(t, p))
		binary, says := "plain", "started with HIP"
		if harness.Probe(t, m).Components["hiprand"].Library != "" {
			binary, says = "random", "hipRAND says 0"
		}
		// The directory says that its HIP is 5.2, whatever the machine has.
		p.Append(t, ".bazelrc", "build "+harness.HIPCopts+"-mcode-object-version=4\n")
		builds := func(flags ...string) {
			p.Bazel(t, append([]string{"build", "//:" + binary, "@rules_rocm//rocm:env"}, flags...)...)
			harness.HoldsExactly(t, p.Path("bazel-bin/"+binary), "gfx90a", "gfx1030")
			check.Mentions(t, p.Launch(t, "gfx90a", p.Path("bazel-bin/"+binary)), harness.Sine, says)
		}
		p.Configure(t, `generated_dir = "`+stored+`", require = ["hiprand"]`)
		builds()
		p.Bazel(t, "cquery", "@local_config_rocm//...")
		pinWins(t, p)
		// Such a directory asks for a visibility that would hide its targets from @local_config_rocm.
		p.Configure(t, `rocm_paths = ["/nonexistent"]`)
		p.Append(t, "MODULE.bazel", `rocm.install(name = "stored", generated_dir = "`+stored+`")`)
		builds("--@rules_rocm//rocm:install=stored", "--@local_config_rocm//rocm:rocm_path_type=hermetic")

		// It is also still a directory that generate may replace.
		p.Run(t, harness.Program, "generate", "--out", stored)
	})
}

func TestRulesTakeWhatFormat1GivesThem(t *testing.T) {
	root := t.TempDir()
	writeFormat1(t, filepath.Join(root, "stored"), unchanged)
	check.NoError(t, os.Symlink(filepath.Join(harness.Checkout, "rocm"), filepath.Join(root, "rocm")))
	loader := bzl.NewLoader(root)
	for _, file := range []string{"rocm/BUILD.bazel", "rocm/build_defs.bzl", "crosstool/BUILD.bazel"} {
		harness.LoadStarlark(t, loader, "stored/"+file)
	}
	targets := slices.DeleteFunc(loader.Calls, func(call *bzl.Term) bool { return !call.Callee.IsCallOf("rule") })
	check.Equal(t, "there are targets", len(targets) > 50, true)
	for _, target := range targets {
		attributes := target.Callee.Terms("attrs")
		for name := range target.Kwargs {
			if attributes[name] == nil && !slices.Contains([]string{"name", "tags", "target_compatible_with", "visibility"}, name) {
				t.Errorf("the rule of %s no longer takes %s", target.Text("name"), name)
			}
		}
		for name, attribute := range attributes {
			if attribute.Kwargs["mandatory"] == starlark.True && target.Kwargs[name] == nil {
				t.Errorf("the rule of %s now demands %s", target.Text("name"), name)
			}
		}
	}
}
