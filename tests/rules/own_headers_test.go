package rules

import (
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

// Outside the sandbox, a compile sees all that lies in its include directories.
func TestADependencyBringsOnlyItsOwnHeaders(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnNewest(t), "own_headers")
	p.Bazel(t, "build", harness.PinOne, "--spawn_strategy=local", "//...")
	for program, want := range map[string]string{"cc": "own\n", "hip": "own\n", "installed": "the install's\n"} {
		check.Equal(t, "the Thrust of "+program, p.Start(t, p.Path("bazel-bin/"+program)), want)
	}
}

// clang has its own way into an install, which only a prefix other than /usr shows.
func TestTheCompilerFindsOnlyHIPsHeaders(t *testing.T) {
	harness.Slow(t)
	p, prefix := harness.NewProject(t, harness.OnHost(t), "own_headers"), harness.TempDir(t)
	harness.Probe(t, p.Machine).CopyRuntime(t, prefix)
	harness.WriteFile(t, prefix+"/include/rocwmma/rocwmma.hpp", "")
	p.Write(t, "first.hip", "#if __has_include(<rocwmma/rocwmma.hpp>)\n#error No dependency brings it.\n#endif\n")
	p.Bazel(t, "build", harness.PinOne, "--spawn_strategy=local", "--repo_env=ROCM_PATH="+prefix, "//:first")
}
