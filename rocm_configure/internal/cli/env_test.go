package cli_test

import (
	"flag"
	"os"
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

func TestMain(m *testing.M) {
	// The same cases in every run, unless -rapid.seed asks for others.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestShellReadsBackWhatEnvWrites(t *testing.T) {
	t.Parallel()
	m := newTree(t, "use rocm /odd/rocm 1")
	pieces := rapid.SampledFrom([]string{"'", `"`, `\`, "$", "$HOME", "$(exit 1)", "`exit 1`", " ", ";", "&", "*", "#", "!", "~", "=", ",", "é", "日", "a", "-", "{", "}"})
	prefix := m.path("/odd/rocm")
	rapid.Check(t, func(r *rapid.T) {
		next := m.path("/odd/x" + strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(r, "name"), ""))
		if next != prefix {
			modelgpu.Must(t, os.Rename(prefix, next))
			prefix = next
		}
		exports := m.run("env", "--rocm-path", prefix, "--amdgpu-targets", "gfx90a:xnack-,gfx942")
		shell := exec.Command("sh", "-ec", exports.stdout+`printf '%s\n' "$ROCM_PATH" "$PATH" "$HIPCXX" "$CMAKE_PREFIX_PATH" "$GPU_TARGETS"`)
		shell.Env = []string{"PATH=/old path"}
		got, err := shell.CombinedOutput()
		want := strings.ReplaceAll("@\n@/bin:@/lib/llvm/bin:/old path\n@/lib/llvm/bin/clang++\n@\ngfx90a:xnack-;gfx942\n", "@", prefix)
		if err != nil || string(got) != want {
			r.Fatalf("sh read (%v):\n%s\nfrom:\n%s", err, got, exports)
		}
	})
}
