package rules

import (
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

func TestGPUTestsRunOnAnEmulator(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnSid(t), "launch")
	// Whatever GPUs the host has, none is usable.
	p.Env = append(p.Env, "TF_ROCM_AMDGPU_TARGETS=gfx90a", "ROCR_VISIBLE_DEVICES=-1")
	const right, loads, wrapped = "//launch:right", "//launch:loads", "--run_under=@rules_rocm//rocm:gpu_test_wrapper"

	t.Run("a static library, a shared one and a code object", func(t *testing.T) {
		p.Passes(t, "gfx90a", nil, right, loads)
		p.Passes(t, "gfx90a", []string{wrapped}, right, "//launch:by_cc_rule")
	})
	t.Run("inspect follows the shared library", func(t *testing.T) {
		p.Bazel(t, "build", "//launch:by_cc_rule")
		binary := p.Path("bazel-bin/launch/by_cc_rule")
		check.Mentions(t, p.Run(t, harness.Program, "inspect", "--amdgpu-targets=gfx90a", binary), "GPU targets  none", ".so: gfx90a")
		check.Mentions(t, harness.Fails(t, p.Machine.Command(p.Dir, nil, harness.Program, "inspect", "--amdgpu-targets=gfx942", binary)), "cannot run on gfx942", "It loads")
	})
	t.Run("doctor reads the code of what is required", func(t *testing.T) {
		output := p.Run(t, harness.Program, "doctor", "--require=hipsparse", "--amdgpu-targets=gfx942")
		check.Mentions(t, output, "rocsparse has no kernels for gfx942")
		check.Omits(t, output, "rocblas has", "hipblaslt has", "miopen has")
	})
	t.Run("a kernel that is wrong fails its test", func(t *testing.T) {
		check.Mentions(t, p.BazelFails(t, "test", harness.Emulated(t, "gfx90a"), "//launch:wrong"), "the cubes are 9 28 65", "1 fails locally")
	})
	t.Run("so does one for another GPU", func(t *testing.T) {
		output := p.BazelFails(t, "test", harness.Emulated(t, "gfx942"), right)
		check.Mentions(t, output, "1 fails locally")
		check.Omits(t, output, "the cubes are")
	})
	t.Run("the variable comes from the shell", func(t *testing.T) {
		check.Mentions(t, p.BazelFails(t, "test", right), "needs 1 GPU")
		env := append([]string{"ROCM_TEST_EMULATOR=" + shellquote.Join(harness.StandIn(t, "gfx90a")...)}, p.Env...)
		check.Mentions(t, harness.Succeeds(t, p.Server.Command(p.Dir, env, "test", "--test_output=all", right)), harness.Cubes)
	})
	t.Run("compressed bundles", func(t *testing.T) {
		p.Passes(t, "gfx90a", []string{"--action_env=HIPCC_COMPILE_FLAGS_APPEND=--offload-compress"}, right, loads)
		for _, file := range []string{"right.hip_bin", "module.hsaco"} {
			check.Equal(t, file+" is compressed", strings.Contains(harness.ReadFile(t, p.Path("bazel-bin/launch/"+file)), "CCOB"), true)
		}
	})
	t.Run("a generic target", func(t *testing.T) {
		p.Passes(t, "gfx942", []string{"--@rules_rocm//rocm:amdgpu_targets=gfx9-4-generic"}, right, loads)
		harness.HoldsExactly(t, p.Path("bazel-bin/launch/right.hip_bin"), "gfx9-4-generic")
	})
}
