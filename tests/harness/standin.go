package harness

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/rules-rocm/rules_rocm/tests/harness/check"
	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

const (
	// Sine is what the programs of kernel.txtar and xla.txtar print once their kernel has run.
	Sine = "sin(1) = 0.8415\n"
	// Cubes is the same for launch.txtar.
	Cubes = "the cubes are 8 27 64\n"
)

// Passes runs tests of launch.txtar on the stand-in, and checks that each one's kernel ran.
func (p *Project) Passes(t *testing.T, gpu string, flags []string, tests ...string) {
	t.Helper()
	args := append([]string{"test", "--test_output=all", Emulated(t, gpu)}, flags...)
	check.Equal(t, "the right answers", strings.Count(p.Bazel(t, append(args, tests...)...), Cubes), len(tests))
}

// StandIn returns the words that start a program on the stand-in GPU. The gpu is gfx90a, or gfx942, which HIP 5.2 lacks.
func StandIn(t *testing.T, gpu string) []string {
	t.Helper()
	launcher, err := devenv.StandIn()
	check.NoError(t, err)
	return []string{launcher, gpu}
}

// OnStandIn returns the command that launch runs.
func (p *Project) OnStandIn(t *testing.T, gpu string, words ...string) *exec.Cmd {
	t.Helper()
	return p.Machine.Command("/", nil, slices.Concat([]string{"env", "-i"}, StandIn(t, gpu), []string{"/usr/bin/env"}, words)...)
}

// Launch is start on the stand-in GPU. The words are as for env: variables, a built program, and its arguments.
func (p *Project) Launch(t *testing.T, gpu string, words ...string) string {
	t.Helper()
	return leakWarning.ReplaceAllString(Succeeds(t, p.OnStandIn(t, gpu, words...)), "")
}

// leakWarning is what Debian's build of ROCr 7.2 prints when a program ends.
var leakWarning = regexp.MustCompile(`Warning: Resource leak detected by SharedSignalPool, .*\n`)

// Emulated returns the flag with which `bazel test` runs GPU tests on the stand-in.
func Emulated(t *testing.T, gpu string) string {
	t.Helper()
	return "--test_env=ROCM_TEST_EMULATOR=" + shellquote.Join(StandIn(t, gpu)...)
}
