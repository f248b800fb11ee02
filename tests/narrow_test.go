package tests

import (
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

func TestCodeForSomeGPUs(t *testing.T) {
	onBoth(t, func(t *testing.T, m devenv.Machine) {
		p := newProject(t, m, "narrow")
		p.env = append(p.env, "TF_ROCM_AMDGPU_TARGETS=gfx90a,gfx906")
		inspect := func(file, gpus string) []string {
			return []string{program, "inspect", "--amdgpu-targets=" + gpus, "bazel-bin/" + file}
		}
		output := p.bazel(t, "test", "--test_output=all", emulated(t, "gfx90a"), "//...")
		equal(t, "the right answers", strings.Count(output, "the other kernel gives 7\n"), 2)
		for _, name := range []string{"program", "program_rdc"} {
			equal(t, "the kernels of "+name, p.kernelNames(t, "bazel-bin/"+name), []string{"gfx906 narrow(int*)", "gfx906 wide(int*)", "gfx90a wide(int*)"})
			p.run(t, inspect(name, "gfx90a,gfx906")...)
			mentions(t, fails(t, m.Command(p.dir, nil, inspect(name, "gfx908")...)), "cannot run on gfx908")
		}
		mentions(t, fails(t, p.onStandIn(t, "gfx90a", p.path("bazel-bin/program.hip_bin"), "narrow")), "Cannot find Symbol")
		mentions(t, fails(t, m.Command(p.dir, nil, inspect("mistaken", "gfx90a")...)), "cannot run on gfx90a")
		equal(t, "the kernels of the module", p.kernelNames(t, "bazel-bin/module.hsaco"), []string{"gfx906 narrow(int*)"})
		holdsExactly(t, p.path("bazel-bin/libown_targets.a"), "gfx906", "gfx908")
		equal(t, "the selected branch", readFile(t, p.path("bazel-bin/selected.txt")), "yes\n")
		mentions(t, p.bazelFails(t, "build", "//:typo"), "amdgpu_only of", `typo does not know "gfx9o6"`)

		output = p.bazelFails(t, "test", "//:gate", "//:gate_of_library")
		mentions(t, output, "narrow(int*) has ", "VGPRs on gfx906, and max_vgprs is 0.", "over its limits in 3 of 3", "//:narrow_rdc has no kernel")

		if m.Path("/") != "/" {
			p.bazel(t, "test", hipCopts+newDriver, emulated(t, "gfx90a"), "//:program", "//:program_rdc")
		}

		const without = "--@rules_rocm//rocm:amdgpu_targets=MI250X"
		mentions(t, p.bazel(t, "test", without, "//:all"), "2 were skipped")
		mentions(t, p.bazelFails(t, "build", without, "//:narrow"), "amdgpu_is_among_the_targets")
		p.bazel(t, "build", without, "//:own_targets")
		equal(t, "the selected branch without the GPU", readFile(t, p.path("bazel-bin/selected.txt")), "no\n")
		p.bazel(t, "build", "--@rules_rocm//rocm:amdgpu_targets=gfx906:xnack-", "//:selected")
		equal(t, "the selected branch with a feature", readFile(t, p.path("bazel-bin/selected.txt")), "yes\n")
		p.bazel(t, "build", rocmOff, "//:all")
		equal(t, "the selected branch with ROCm off", readFile(t, p.path("bazel-bin/selected.txt")), "no\n")
	})
}
