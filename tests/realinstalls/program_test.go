// Package realinstalls runs the built rocm_configure on ROCm as Debian and conda-forge package it.
package realinstalls

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

// scratch is a directory that every machine sees.
var scratch string

func TestMain(m *testing.M) {
	status := m.Run()
	if scratch != "" {
		if err := devenv.RemoveAll(scratch); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
	}
	os.Exit(status)
}

var buildProgram = sync.OnceValues(func() (string, error) {
	var err error
	if scratch, err = devenv.ScratchDir("realinstalls"); err != nil {
		return "", err
	}
	return devenv.BuildProgram(scratch)
})

// user runs commands on a machine, in a directory of its own.
type user struct {
	t            *testing.T
	machine      devenv.Machine
	program, dir string
	env          []string
}

// newUser skips the test under -short, so it comes before anything that installs.
func newUser(t *testing.T) *user {
	t.Helper()
	if testing.Short() {
		t.Skip("needs real ROCm installs")
	}
	program, err := buildProgram()
	must(t, err)
	dir, err := os.MkdirTemp(scratch, "")
	must(t, err)
	return &user{t: t, machine: devenv.Host(), program: program, dir: dir}
}

func must(t *testing.T, err error) {
	t.Helper()
	if devenv.MaySkip(err) {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// expect returns the standard output of a command that must end with status.
func (u *user) expect(status int, argv ...string) string {
	u.t.Helper()
	cmd := u.machine.Command(u.dir, u.env, argv...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	var exit *exec.ExitError
	if err != nil && !errors.As(err, &exit) || cmd.ProcessState.ExitCode() != status {
		u.t.Fatalf("%q: want status %d, got %v:\n%s%s", argv, status, err, output, &stderr)
	}
	return string(output)
}

func (u *user) run(argv ...string) string {
	u.t.Helper()
	return strings.TrimSpace(u.expect(0, argv...))
}

func (u *user) equal(what, got, want string) {
	u.t.Helper()
	if got != want {
		u.t.Errorf("%s:\n%s", what, cmp.Diff(want, got))
	}
}

// report is the public JSON of probe and doctor.
type report struct {
	Prefixes, Rpaths []string
	Version          struct{ Major, Minor, Patch int }
	LLVM             struct {
		BinDir      string `json:"bin_dir"`
		ResourceDir string `json:"resource_dir"`
	}
	Bitcode     struct{ Dir, Source string }
	Targets     struct{ Supported []string } `json:"amdgpu_targets"`
	Components  map[string]component
	Diagnostics []struct{ ID, Message string }
}

type component struct {
	State, Version, Library string
	Needs, Data             []string
}

func (u *user) doctor(status int, args ...string) report {
	u.t.Helper()
	var r report
	must(u.t, json.Unmarshal([]byte(u.expect(status, append([]string{u.program, "doctor", "--json"}, args...)...)), &r))
	return r
}

// says reports whether a diagnostic of this id holds text.
func (r report) says(id, text string) bool {
	return slices.ContainsFunc(r.Diagnostics, func(d struct{ ID, Message string }) bool { return d.ID == id && strings.Contains(d.Message, text) })
}
