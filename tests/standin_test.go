package tests

import (
	"os/exec"
	"slices"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

// standIn returns the words that start a program on the stand-in GPU. The gpu is gfx90a, or gfx942, which HIP 5.2 lacks.
func standIn(t *testing.T, gpu string) []string {
	t.Helper()
	launcher, err := devenv.StandIn()
	check(t, err)
	return []string{launcher, gpu}
}

// onStandIn returns the command that launch runs.
func (p *project) onStandIn(t *testing.T, gpu string, words ...string) *exec.Cmd {
	t.Helper()
	return p.machine.Command("/", nil, slices.Concat([]string{"env", "-i"}, standIn(t, gpu), []string{"/usr/bin/env"}, words)...)
}

// launch is start on the stand-in GPU. The words are as for env: variables, a built program, and its arguments.
func (p *project) launch(t *testing.T, gpu string, words ...string) string {
	t.Helper()
	return succeeds(t, p.onStandIn(t, gpu, words...))
}

// emulated returns the flag with which `bazel test` runs GPU tests on the stand-in.
func emulated(t *testing.T, gpu string) string {
	t.Helper()
	return "--test_env=ROCM_TEST_EMULATOR=" + shellquote.Join(standIn(t, gpu)...)
}
