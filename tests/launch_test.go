package tests

import (
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
)

const (
	// sine is what the programs of kernel.txtar and xla.txtar print once their kernel has run.
	sine = "sin(1) = 0.8415\n"
	// cubes is the same for launch.txtar.
	cubes = "the cubes are 8 27 64\n"
)

// passes runs tests of launch.txtar on the stand-in, and checks that each one's kernel ran.
func (p *project) passes(t *testing.T, gpu string, flags []string, tests ...string) {
	t.Helper()
	args := append([]string{"test", "--test_output=all", emulated(t, gpu)}, flags...)
	equal(t, "the right answers", strings.Count(p.bazel(t, append(args, tests...)...), cubes), len(tests))
}

func TestGPUTestsRunOnAnEmulator(t *testing.T) {
	slow(t)
	p := newProject(t, onSid(t), "launch")
	// Whatever GPUs the host has, none is usable.
	p.env = append(p.env, "TF_ROCM_AMDGPU_TARGETS=gfx90a", "ROCR_VISIBLE_DEVICES=-1")
	const right, loads, wrapped = "//launch:right", "//launch:loads", "--run_under=@rules_rocm//rocm:gpu_test_wrapper"

	t.Run("a static library, a shared one and a code object", func(t *testing.T) {
		p.passes(t, "gfx90a", nil, right, loads)
		p.passes(t, "gfx90a", []string{wrapped}, right, "//launch:by_cc_rule")
	})
	t.Run("inspect follows the shared library", func(t *testing.T) {
		binary := p.path("bazel-bin/launch/by_cc_rule")
		mentions(t, p.run(t, program, "inspect", "--amdgpu-targets=gfx90a", binary), "GPU targets  none", ".so: gfx90a")
		mentions(t, fails(t, p.machine.Command(p.dir, nil, program, "inspect", "--amdgpu-targets=gfx942", binary)), "cannot run on gfx942", "It loads")
	})
	t.Run("doctor reads the code of what is required", func(t *testing.T) {
		output := p.run(t, program, "doctor", "--require=hipsparse", "--amdgpu-targets=gfx942")
		mentions(t, output, "rocsparse has no kernels for gfx942")
		omits(t, output, "rocblas has", "hipblaslt has", "miopen has")
	})
	t.Run("a kernel that is wrong fails its test", func(t *testing.T) {
		mentions(t, p.bazelFails(t, "test", emulated(t, "gfx90a"), "//launch:wrong"), "the cubes are 9 28 65", "1 fails locally")
	})
	t.Run("so does one for another GPU", func(t *testing.T) {
		output := p.bazelFails(t, "test", emulated(t, "gfx942"), right)
		mentions(t, output, "1 fails locally")
		omits(t, output, "the cubes are")
	})
	t.Run("the variable comes from the shell", func(t *testing.T) {
		mentions(t, p.bazelFails(t, "test", right), "needs 1 GPU")
		env := append([]string{"ROCM_TEST_EMULATOR=" + shellquote.Join(standIn(t, "gfx90a")...)}, p.env...)
		mentions(t, succeeds(t, p.server.Command(p.dir, env, "test", "--test_output=all", right)), cubes)
	})
	t.Run("compressed bundles", func(t *testing.T) {
		p.passes(t, "gfx90a", []string{"--action_env=HIPCC_COMPILE_FLAGS_APPEND=--offload-compress"}, right, loads)
		for _, file := range []string{"right.hip_bin", "module.hsaco"} {
			equal(t, file+" is compressed", strings.Contains(readFile(t, p.path("bazel-bin/launch/"+file)), "CCOB"), true)
		}
	})
	t.Run("a generic target", func(t *testing.T) {
		p.passes(t, "gfx942", []string{"--@rules_rocm//rocm:amdgpu_targets=gfx9-4-generic"}, right, loads)
		holdsExactly(t, p.path("bazel-bin/launch/right.hip_bin"), "gfx9-4-generic")
	})
}
