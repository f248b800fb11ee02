package modes

import (
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

func TestTheCppRuntimesToolchain(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnHost(t), "runtimes")
	if major, _ := p.Server.Version(); major < 9 {
		t.Skip("needs Bazel 9")
	}
	p.Bazel(t, "build", harness.PinOne, quickly, "--extra_toolchains=//:toolchain", "//:cc", "//:hip")
	for _, twin := range []string{"cc", "hip"} {
		check.Equal(t, twin, p.Start(t, p.Path("bazel-bin/"+twin)), "4 5 6\n")
	}
}
