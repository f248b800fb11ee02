package gputest

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	model "github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

func TestEmulatorStartsGPUTests(t *testing.T) {
	m, emulator, test := model.NewMachine(t), program(t), program(t, "gfx90a")
	model.Must(t, os.Remove(m.Path("dev/kfd")))
	emulated := func(options string, env []string, argv ...string) result {
		return startWith(t, m, append(env, emulatorVariable+"="+emulator+" "+options), argv...).wait()
	}

	emulated(`args 'a b' \$c ""`, nil, test, "d e").want(t, 0, fmt.Sprintf("on any\n[%s][args][a b][$c][][%s][d e]", emulator, test))
	emulated("exec", []string{"ROCM_TEST_GPUS=2"}, test, "exit", "3").want(t, 3, "on any\non any\n")
	emulated("exec", nil, test, "raise", fmt.Sprint(int(syscall.SIGABRT))).want(t, 134, "on any\non any\n", test+" aborted")

	t.Run("a test of the root package", func(t *testing.T) {
		model.Must(t, os.Symlink(test, m.Path("root_test")))
		emulated("args", []string{"PATH=."}, "root_test").want(t, 0, fmt.Sprintf("on any\n[%s][args][%s]", emulator, m.Path("root_test")))
	})
	t.Run("other tests pass through", func(t *testing.T) {
		emulated("exit 9", nil, program(t)).want(t, 0, "on any\n")
		emulated("exit 9", []string{"ROCM_TEST_GPUS=0"}, test).want(t, 0, "on any\n")
	})
	t.Run("a wrapper inside a test starts no second one", func(t *testing.T) {
		emulated("exec", nil, test, "exec", self(t), test).want(t, 0, strings.Repeat("on any\n", 3))
	})
	t.Run("what describes the host's GPUs is removed", func(t *testing.T) {
		env := strings.Fields("ROCR_VISIBLE_DEVICES=1 HIP_VISIBLE_DEVICES=1 CUDA_VISIBLE_DEVICES=1 HSA_OVERRIDE_GFX_VERSION=10.3.0 HSA_XNACK=1")
		got := emulated("env", env, test).stdout
		if strings.Contains(got, "_VISIBLE_DEVICES") || strings.Contains(got, "HSA_OVERRIDE") || !strings.Contains(got, "\nHSA_XNACK=1\n") {
			t.Errorf("the emulator gets:\n%s", got)
		}
	})
}

func TestWrongEmulators(t *testing.T) {
	// No test falls back to this GPU.
	m, test := model.NewMachine(t, model.Gfx90a), program(t, "gfx90a")
	text := model.Write(t, m.Path("text"), []byte("echo\n"))
	for line, want := range map[string]struct {
		status int
		reason string
	}{
		"'' --":          {1, "names no program"},
		"emulator 'open": {1, "Unterminated single-quoted string"},
		"absent --":      {127, "cannot start absent"},
		"~/emulator":     {127, "No shell expands it"},
		text:             {126, "permission denied"},
	} {
		startWith(t, m, []string{emulatorVariable + "=" + line}, test).wait().
			want(t, want.status, "", fmt.Sprintf("ROCM_TEST_EMULATOR is %q", line), want.reason)
	}
	start(t, m, emulatorVariable+"=", test).wait().want(t, 0, "on 0\n")
}
