package rules

import (
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

func TestCodeForSomeGPUs(t *testing.T) {
	harness.OnBoth(t, func(t *testing.T, m devenv.Machine) {
		p := harness.NewProject(t, m, "gpu_targets")
		p.Env = append(p.Env, "TF_ROCM_AMDGPU_TARGETS=gfx90a,gfx906")
		inspect := func(file, gpus string) []string {
			return []string{harness.Program, "inspect", "--amdgpu-targets=" + gpus, "bazel-bin/" + file}
		}
		output := p.Bazel(t, "test", "--test_output=all", harness.Emulated(t, "gfx90a"), "//...")
		check.Equal(t, "the right answers", strings.Count(output, "the other kernel gives 7\n"), 2)
		for _, name := range []string{"program", "program_rdc"} {
			check.Equal(t, "the kernels of "+name, p.KernelNames(t, "bazel-bin/"+name), []string{"gfx906 narrow(int*)", "gfx906 wide(int*)", "gfx90a wide(int*)"})
			p.Run(t, inspect(name, "gfx90a,gfx906")...)
			check.Mentions(t, harness.Fails(t, m.Command(p.Dir, nil, inspect(name, "gfx908")...)), "cannot run on gfx908")
		}
		check.Mentions(t, harness.Fails(t, p.OnStandIn(t, "gfx90a", p.Path("bazel-bin/program.hip_bin"), "narrow")), "Cannot find Symbol")
		check.Mentions(t, harness.Fails(t, m.Command(p.Dir, nil, inspect("mistaken", "gfx90a")...)), "cannot run on gfx90a")
		check.Equal(t, "the kernels of the module", p.KernelNames(t, "bazel-bin/module.hsaco"), []string{"gfx906 narrow(int*)"})
		harness.HoldsExactly(t, p.Path("bazel-bin/libown_targets.a"), "gfx906", "gfx908")
		check.Equal(t, "the selected branch", harness.ReadFile(t, p.Path("bazel-bin/selected.txt")), "yes\n")
		check.Mentions(t, p.BazelFails(t, "build", "//:typo"), "amdgpu_only of", `typo does not know "gfx9o6"`)

		output = p.BazelFails(t, "test", "//:gate", "//:gate_of_library")
		check.Mentions(t, output, "narrow(int*) has ", "VGPRs on gfx906, and max_vgprs is 0.", "over its limits in 3 of 3", "narrow.hip.gfx906.bc has bitcode")

		if m.Path("/") != "/" {
			p.Bazel(t, "test", harness.HIPCopts+harness.NewDriver, harness.Emulated(t, "gfx90a"), "//:program", "//:program_rdc")
		}

		const without = "--@rules_rocm//rocm:amdgpu_targets=MI250X"
		check.Mentions(t, p.Bazel(t, "test", without, "//:all"), "2 were skipped")
		check.Mentions(t, p.BazelFails(t, "build", without, "//:narrow"), "amdgpu_is_among_the_targets")
		p.Bazel(t, "build", without, "//:own_targets")
		check.Equal(t, "the selected branch without the GPU", harness.ReadFile(t, p.Path("bazel-bin/selected.txt")), "no\n")
		p.Bazel(t, "build", "--@rules_rocm//rocm:amdgpu_targets=gfx906:xnack-", "//:selected")
		check.Equal(t, "the selected branch with a feature", harness.ReadFile(t, p.Path("bazel-bin/selected.txt")), "yes\n")
		p.Bazel(t, "build", harness.ROCmOff, "//:all")
		check.Equal(t, "the selected branch with ROCm off", harness.ReadFile(t, p.Path("bazel-bin/selected.txt")), "no\n")
	})
}
