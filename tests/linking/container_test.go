package linking

import (
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

func TestATarFileCompilesKernelsWhereThereIsNoROCm(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnSid(t), "hiprtc")
	// Debian's modules are too old for a later Bazel.
	if major, _ := p.Server.Version(); major == 7 {
		flag, err := devenv.RulesPkgFlag()
		check.NoError(t, err)
		p.Append(t, ".bazelrc", "common "+flag+"\n")
	}
	p.Append(t, "MODULE.bazel", `bazel_dep(name = "rules_pkg", version = "1.2.0")`)
	p.Env = append(p.Env, "TF_ROCM_AMDGPU_TARGETS=gfx90a")
	section, _ := harness.Section(t, "docs/linking.md", "A tar file for a container")
	check.Mentions(t, p.Follow(t, section), "image.tar(opt/app/app)\n  GPU targets  gfx90a", "libhiprtc.so")

	root := harness.TempDir(t)
	p.Run(t, "tar", "--extract", "--file=bazel-bin/image/image.tar", "--directory="+root)
	p.Machine = harness.OnWorker(t)
	check.Equal(t, "what it prints", p.Launch(t, "gfx90a", root+"/opt/app/app"), "compiled 42\nbuilt 42\n")
}
