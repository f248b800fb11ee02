package rules

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

func TestAnalysis(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnHost(t), "analysis")
	p.Append(t, "MODULE.bazel", `bazel_dep(name = "bazel_skylib", version = "1.7.1")`)
	// An analysis test may have only so many dependencies, and each header of ROCm is one.
	output := p.Bazel(t, "test", "--analysis_testing_deps_limit=100000", "--execution_log_json_file="+p.ExecutionLog(), "//analysis:tests")
	written := len(harness.Matches(regexp.MustCompile(`(?m)^def _(\w+)\(env, (?:_|target)\):`), harness.ReadFile(t, p.Path("analysis/tests.bzl"))))
	check.Mentions(t, output, fmt.Sprintf("%d tests pass", written))
	check.Equal(t, "the HIP actions that ran", harness.ActionsRun(p.Spawns(t)), []string{})
}
