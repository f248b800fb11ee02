package settings

import (
	"slices"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

func TestDoctorCommandCanBePasted(t *testing.T) {
	h := host.New(modelgpu.Machine("").View(`ROCM_PATH=/my "own" $rocm`, "GPU_TARGETS=gfx90a;gfx942", "LLVM_PATH=", "HOME=/home/me"))
	s := Read(h, Flags{}, Module{Workspace: "/work"}, "/")
	got, err := shellquote.Split(s.DoctorCommand())
	want := []string{"bazel", "run", `--repo_env=ROCM_PATH=/my "own" $rocm`, "--repo_env=GPU_TARGETS=gfx90a;gfx942", "@rules_rocm//rocm:configure", "--", "doctor"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRemoteWorkers(t *testing.T) {
	for variable, want := range map[string]string{
		"REMOTE_GPU_TESTING=1": "REMOTE_GPU_TESTING", "TF_ROCM_RBE_POOL=gpus": "TF_ROCM_RBE_POOL",
		"REMOTE_GPU_TESTING=Off": "", "REMOTE_GPU_TESTING= no ": "", "REMOTE_GPU_TESTING=0": "", "REMOTE_GPU_TESTING=": "",
	} {
		if s := Read(host.New(modelgpu.Machine("").View(variable)), Flags{}, Module{}, "/"); s.RemoteWorkers() != want {
			t.Errorf("with %s it is %q", variable, s.RemoteWorkers())
		}
	}
}

func TestALockLeavesAModulesComponentToThePackageFlag(t *testing.T) {
	module := Module{Components: []Entry{{Name: "newdnn", Header: "newdnn/a.h"}}}
	s := ForLock(host.New("", func(string) (string, bool) { return "", false }), Flags{Require: []string{"newdnn,hip"}}, module, nil)
	if len(s.Diagnostics) > 0 || len(s.Requirements) != 1 || s.Requirements[0].Name != "hip_runtime" {
		t.Errorf("got %v, %v", s.Requirements, s.Diagnostics)
	}
}
