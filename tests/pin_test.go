package tests

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// Each project sets gfx908 somewhere, and then pins gfx90a. Bazel says which of the two wins.
func TestPinAgreesWithBazel(t *testing.T) {
	slow(t)
	p := newProject(t, onHost(t))
	base, module := readFile(t, p.path(".bazelrc")), readFile(t, p.path("MODULE.bazel"))
	rival := strings.NewReplacer("VARIABLE", "TF_ROCM_AMDGPU_TARGETS=gfx908", "FLAG", "@rules_rocm//rocm:amdgpu_targets")
	targets := func(t *testing.T, flags ...string) string {
		t.Helper()
		p.bazel(t, append([]string{"build", "@rules_rocm//rocm:env"}, flags...)...)
		return regexp.MustCompile(`gfx\w+`).FindString(p.run(t, "sh", "-c", "cat bazel-bin/external/*local_config_rocm/rocm/env.sh"))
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
			p.write(t, ".bazelrc", rc)
			p.write(t, "more.rc", rival.Replace(c.imported))
			p.write(t, "MODULE.bazel", module)
			var flags []string
			if c.config != "" {
				flags = []string{"--config=" + c.config}
			}
			pin := p.machine.Command(p.dir, nil, append([]string{program, "pin", "--amdgpu-targets=gfx90a"}, flags...)...)
			if c.winner == "" {
				succeeds(t, pin)
				equal(t, "the targets", targets(t, flags...), "gfx90a")
				return
			}
			mentions(t, fails(t, pin), p.path(c.winner))
			equal(t, "the files", readFile(t, p.path(".bazelrc"))+readFile(t, p.path("MODULE.bazel")), rc+module)
			// The refusal was right: the same pins, written by hand, lose.
			p.write(t, ".bazelrc", rc+"common:gpu "+pinOne+"\n")
			p.configure(t, `amdgpu_targets = ["gfx90a"]`)
			equal(t, "the targets", targets(t, flags...), "gfx908")
		})
	}

	t.Run("an included file", func(t *testing.T) {
		p.write(t, ".bazelrc", base)
		p.configure(t, `amdgpu_targets = ["gfx908"]`)
		p.write(t, "deps/BUILD.bazel", "")
		p.write(t, "deps/rocm.MODULE.bazel", strings.TrimPrefix(readFile(t, p.path("MODULE.bazel")), moduleHeader()))
		root := moduleHeader() + `include("//deps:rocm.MODULE.bazel")` + "\n"
		p.write(t, "MODULE.bazel", root)
		p.run(t, program, "init")
		p.bazel(t, "run", "@rules_rocm//rocm:configure", "--", "pin", "--amdgpu-targets=gfx90a")
		equal(t, "MODULE.bazel", readFile(t, p.path("MODULE.bazel")), root)
		equal(t, "the targets", targets(t), "gfx90a")
	})
	t.Run("rules_rocm by a relative path", func(t *testing.T) {
		check(t, os.Symlink(checkout, p.path("../rules_rocm")))
		p.write(t, "MODULE.bazel", "")
		succeeds(t, p.machine.Command(p.path("deps"), nil, program, "init", "--rules-rocm", "../../rules_rocm", "--amdgpu-targets=gfx906"))
		mentions(t, readFile(t, p.path("MODULE.bazel")), `path = "../rules_rocm"`)
		equal(t, "the targets", targets(t), "gfx906")
	})
}
