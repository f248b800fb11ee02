package configure

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

// Each project sets gfx908 somewhere, and then pins gfx90a. Bazel says which of the two wins.
func TestPinAgreesWithBazel(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnHost(t))
	base, module := harness.ReadFile(t, p.Path(".bazelrc")), harness.ReadFile(t, p.Path("MODULE.bazel"))
	rival := strings.NewReplacer("VARIABLE", "TF_ROCM_AMDGPU_TARGETS=gfx908", "FLAG", "@rules_rocm//rocm:amdgpu_targets")
	targets := func(t *testing.T, flags ...string) string {
		t.Helper()
		p.Bazel(t, append([]string{"build", "@rules_rocm//rocm:env"}, flags...)...)
		return regexp.MustCompile(`gfx\w+`).FindString(p.Run(t, "sh", "-c", "cat bazel-bin/external/*local_config_rocm/rocm/env.sh"))
	}
	for name, c := range map[string]struct {
		config, rc, imported string
		// winner is the line that the command must name. It is empty where the pin wins.
		winner string
	}{
		"a later config":             {"gpu", "build:base --repo_env=VARIABLE\nbuild:gpu --config=base", "", ".bazelrc:1"},
		"an earlier config":          {"gpu", "build:base --repo_env=VARIABLE\ncommon:gpu --config=base", "", ""},
		"the flag":                   {"gpu", "build:gpu --FLAG=gfx908", "", ".bazelrc:1"},
		"an alias of the flag":       {"gpu", "build --flag_alias=gpus=FLAG\nbuild --gpus=gfx908", "", ".bazelrc:2"},
		"the flag, emptied":          {"gpu", "build --FLAG=gfx908\nbuild:gpu --FLAG=", "", ""},
		"a plain line":               {"gpu", "build --repo_env=VARIABLE", "", ""},
		"an import":                  {"gpu", "import %workspace%/more.rc", "#\nbuild:gpu --repo_env VARIABLE", "more.rc:2"},
		"--action_env in an import":  {"gpu", "try-import %workspace%/more.rc", "build:gpu --action_env=VARIABLE", ""},
		"the module, under a line":   {"", "build --repo_env=VARIABLE", "", ".bazelrc:1"},
		"the module, under Linux's":  {"", "build --enable_platform_specific_config\nbuild:linux --action_env=VARIABLE", "", ".bazelrc:2"},
		"the module, beside configs": {"", "build:linux --repo_env=VARIABLE", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			rc := rival.Replace(c.rc) + "\n" + base
			if major, _ := p.Server.Version(); major >= 9 {
				rc += "common --noincompatible_repo_env_ignores_action_env\n"
			}
			p.Write(t, ".bazelrc", rc)
			p.Write(t, "more.rc", rival.Replace(c.imported))
			p.Write(t, "MODULE.bazel", module)
			var flags []string
			if c.config != "" {
				flags = []string{"--config=" + c.config}
			}
			pin := p.Machine.Command(p.Dir, nil, append([]string{harness.Program, "pin", "--amdgpu-targets=gfx90a"}, flags...)...)
			if c.winner == "" {
				harness.Succeeds(t, pin)
				check.Equal(t, "the targets", targets(t, flags...), "gfx90a")
				return
			}
			check.Mentions(t, harness.Fails(t, pin), p.Path(c.winner))
			check.Equal(t, "the files", harness.ReadFile(t, p.Path(".bazelrc"))+harness.ReadFile(t, p.Path("MODULE.bazel")), rc+module)
			// The refusal was right: the same pins, written by hand, lose.
			p.Write(t, ".bazelrc", rc+"common:gpu "+harness.PinOne+"\n")
			p.Configure(t, `amdgpu_targets = ["gfx90a"]`)
			check.Equal(t, "the targets", targets(t, flags...), "gfx908")
		})
	}

	t.Run("--action_env, as this Bazel takes it", func(t *testing.T) {
		p.Write(t, ".bazelrc", base+rival.Replace("build --action_env=VARIABLE\n"))
		p.Configure(t, `amdgpu_targets = ["gfx90a"]`)
		pin := harness.ConfigureCommand("-- pin --amdgpu-targets=gfx90a")
		if targets(t) == "gfx90a" {
			p.Bazel(t, pin...)
		} else {
			check.Mentions(t, p.BazelFails(t, pin...), "nothing is pinned")
		}
	})
	t.Run("an included file", func(t *testing.T) {
		p.Write(t, ".bazelrc", base)
		p.Configure(t, `amdgpu_targets = ["gfx908"]`)
		p.Write(t, "deps/BUILD.bazel", "")
		p.Write(t, "deps/rocm.MODULE.bazel", strings.TrimPrefix(harness.ReadFile(t, p.Path("MODULE.bazel")), harness.ModuleHeader()))
		root := harness.ModuleHeader() + `include("//deps:rocm.MODULE.bazel")` + "\n"
		p.Write(t, "MODULE.bazel", root)
		p.Run(t, harness.Program, "init")
		p.Bazel(t, "run", "@rules_rocm//rocm:configure", "--", "pin", "--amdgpu-targets=gfx90a")
		check.Equal(t, "MODULE.bazel", harness.ReadFile(t, p.Path("MODULE.bazel")), root)
		check.Equal(t, "the targets", targets(t), "gfx90a")
	})
	t.Run("rules_rocm by a relative path", func(t *testing.T) {
		check.NoError(t, os.Symlink(harness.Checkout, p.Path("../rules_rocm")))
		defer func() { check.NoError(t, os.Remove(p.Path("../rules_rocm"))) }()
		p.Write(t, ".bazelrc", base)
		p.Write(t, "deps/BUILD.bazel", "")
		p.Write(t, "MODULE.bazel", "")
		harness.Succeeds(t, p.Machine.Command(p.Path("deps"), nil, harness.Program, "init", "--rules-rocm", "../../rules_rocm", "--amdgpu-targets=gfx906"))
		check.Mentions(t, harness.ReadFile(t, p.Path("MODULE.bazel")), `path = "../rules_rocm"`)
		check.Equal(t, "the targets", targets(t), "gfx906")
	})
}
