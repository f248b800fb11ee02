package project

import (
	"strings"
	"testing"
)

func TestActionEnvCountsOnlyBeforeBazel9(t *testing.T) {
	const ignores = "--incompatible_repo_env_ignores_action_env"
	for _, c := range []struct{ bazel, option, want string }{
		{"7.7.1", "", "action"},
		{"8.4.0", ignores, "shell"},
		{"9.0.0", "", "shell"},
		{"10.0.0-pre.20260101.1", "", "shell"},
		{"9.0.0", strings.Replace(ignores, "--", "--no", 1), "action"},
		{"", "", "action shell"},
		{"", ignores, "shell"},
	} {
		rc := RC{options: map[string][]option{"build": {{name: "--action_env", value: "TF_ROCM_AMDGPU_TARGETS=action"}, {name: c.option}}}}
		effects, err := rc.Effects(c.bazel, "build", "", func(string) string { return "shell" })
		var got []string
		for _, effect := range effects {
			got = append(got, effect.Targets.Value)
		}
		if strings.Join(got, " ") != c.want || err != nil {
			t.Errorf("%+v gives %q and %v", c, got, err)
		}
	}
}
