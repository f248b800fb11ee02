package tests

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

const (
	pinTwo   = "--repo_env=TF_ROCM_AMDGPU_TARGETS=gfx90a,gfx1030"
	pinOne   = "--repo_env=TF_ROCM_AMDGPU_TARGETS=gfx90a"
	rocmOff  = "--repo_env=TF_NEED_ROCM=0"
	hermetic = "--@rules_rocm//rocm:rocm_path_type=hermetic"
	// plainly spares a build the precompiling of HIP's headers, which takes longer than a few sources do.
	plainly             = "--features=-hip_pch"
	withoutPrecompiling = "build " + plainly + "\n"
)

// project is a user's workspace, with a Bazel server of its own.
type project struct {
	dir     string
	machine devenv.Machine
	server  *devenv.Bazel
	// env is added to Bazel's environment.
	env []string
}

// newProject makes a workspace of the files in testdata/NAME.txtar, for each name.
func newProject(t *testing.T, m devenv.Machine, fixtures ...string) *project {
	t.Helper()
	root := tempDir(t)
	server, err := devenv.NewBazel(m, filepath.Join(root, "bazel"))
	check(t, err)
	server = server.ShortLived()
	p := &project{filepath.Join(root, "workspace"), m, server, []string{"ROCM_CONFIGURE_TOOL=" + program}}
	p.write(t, "WORKSPACE.bzlmod", "")
	p.write(t, ".bazelrc", "common --noshow_progress --color=no\ntest --test_output=errors\n"+withoutPrecompiling)
	p.configure(t, "")
	for _, name := range fixtures {
		archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
		check(t, err)
		for _, file := range archive.Files {
			p.write(t, file.Name, string(file.Data))
		}
	}
	dir := p.dir
	t.Cleanup(func() { server.Shutdown(dir) })
	return p
}

// precompiling gives the project the default, which is to precompile HIP's headers.
func (p *project) precompiling(t *testing.T) *project {
	t.Helper()
	replaceInFile(t, p.path(".bazelrc"), withoutPrecompiling, "")
	return p
}

// moduleHeader is how a module gets rules_rocm from the checkout.
func moduleHeader() string {
	return fmt.Sprintf(`bazel_dep(name = "rules_cc", version = "0.0.11")
bazel_dep(name = "rules_rocm", version = "0.1.0")
local_path_override(module_name = "rules_rocm", path = %q)
`, checkout)
}

// configure writes MODULE.bazel, with these arguments for rocm.configure.
func (p *project) configure(t *testing.T, arguments string) {
	t.Helper()
	p.write(t, "MODULE.bazel", moduleHeader()+`rocm = use_extension("@rules_rocm//rocm:extensions.bzl", "rocm")
rocm.configure(`+arguments+`)
use_repo(rocm, "local_config_rocm")
`)
}

func (p *project) path(name string) string { return filepath.Join(p.dir, name) }

func (p *project) write(t *testing.T, name, content string) {
	t.Helper()
	writeFile(t, p.path(name), content)
}

// bazel runs a command that must succeed, and returns all that it printed.
func (p *project) bazel(t *testing.T, args ...string) string {
	t.Helper()
	return succeeds(t, p.server.Command(p.dir, p.env, args...))
}

// bazelFails runs a command that must fail, and returns all that it printed.
func (p *project) bazelFails(t *testing.T, args ...string) string {
	t.Helper()
	return fails(t, p.server.Command(p.dir, p.env, args...))
}

// answer runs a command that must succeed, and returns its standard output alone.
func (p *project) answer(t *testing.T, args ...string) string {
	t.Helper()
	return stdout(t, p.server.Command(p.dir, p.env, args...))
}

// run runs a program in the workspace, and returns all that it printed.
func (p *project) run(t *testing.T, argv ...string) string {
	t.Helper()
	return succeeds(t, p.machine.Command(p.dir, nil, argv...))
}

// start runs a built program from another directory, with no environment but these variables.
func (p *project) start(t *testing.T, binary string, variables ...string) string {
	t.Helper()
	return succeeds(t, p.machine.Command("/", nil, slices.Concat([]string{"env", "-i"}, variables, []string{binary})...))
}

func succeeds(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", brief(cmd), err, output)
	}
	return string(output)
}

func fails(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	output, err := cmd.CombinedOutput()
	if exit := new(exec.ExitError); !errors.As(err, &exit) {
		t.Fatalf("%s: got %v, want a failure\n%s", brief(cmd), err, output)
	}
	return string(output)
}

func stdout(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var messages strings.Builder
	cmd.Stderr = &messages
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", brief(cmd), err, &messages)
	}
	return strings.TrimSpace(string(output))
}

// brief leaves out the many options with which devenv starts a command.
func brief(cmd *exec.Cmd) string {
	const longest = 6
	return strings.Join(cmd.Args[max(0, len(cmd.Args)-longest):], " ")
}

func check(t *testing.T, err error) {
	t.Helper()
	if devenv.MaySkip(err) {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T string | int | bool | []string](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func mentions(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}

func omits(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, word := range unwanted {
		if strings.Contains(text, word) {
			t.Errorf("%q is in:\n%.4000s", word, text)
		}
	}
}

func tempDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp(scratch, "")
	check(t, err)
	t.Cleanup(func() { check(t, devenv.RemoveAll(dir)) })
	return dir
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return string(content)
}

// writeFile makes a script executable.
func writeFile(t *testing.T, path, content string) {
	t.Helper()
	mode := os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(content), mode))
}

func replaceInFile(t *testing.T, path, old, replacement string) {
	t.Helper()
	content := readFile(t, path)
	mentions(t, content, old)
	writeFile(t, path, strings.ReplaceAll(content, old, replacement))
}
