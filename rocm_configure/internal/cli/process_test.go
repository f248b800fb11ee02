package cli_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

// program is the built rocm_configure, for what only a process of its own can show.
type program string

// command runs under the limits of a shell's ulimit, and is ended where it hangs.
func (p program) command(m *tree, limit string, args ...string) (cmd *exec.Cmd, output *strings.Builder) {
	ctx, cancel := context.WithTimeout(m.t.Context(), 2*time.Minute)
	m.t.Cleanup(cancel)
	cmd = exec.CommandContext(ctx, "sh", append([]string{"-c", "ulimit " + limit + ` && exec "$0" "$@"`, string(p), "--sysroot", m.root}, args...)...)
	output = new(strings.Builder)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = m.path("/work"), []string{"PATH=" + os.Getenv("PATH"), "GOMAXPROCS=2"}, output, output
	return cmd, output
}

func expectFailure(t *testing.T, cmd *exec.Cmd, output *strings.Builder, messages ...string) {
	t.Helper()
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
		t.Fatalf("want status 1, got %v:\n%s", err, output)
	}
	for _, message := range messages {
		if !strings.Contains(output.String(), message) {
			t.Errorf("%q is not in:\n%s", message, output)
		}
	}
}

func TestBuiltProgram(t *testing.T) {
	t.Parallel()
	p := program(filepath.Join(t.TempDir(), "rocm_configure"))
	build := exec.Command("go", "build", "-buildvcs=false", "-o", string(p), "../..")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	t.Run("bad input under caps", p.testBadInput)
	t.Run("a large member", p.testLargeMember)
	t.Run("full disk", p.testFullDisk)
	t.Run("kill", p.testKill)
	t.Run("many pins at once", p.testConcurrentPins)
	t.Run("started from PATH", p.testStartedFromPath)
}

func (p program) testConcurrentPins(t *testing.T) {
	m := newTree(t, "touch /work/MODULE.bazel")
	var all []*exec.Cmd
	for i := range 8 {
		cmd, _ := p.command(m, "-c 0", "pin", "--config", fmt.Sprint("c", i), "--amdgpu-targets", "gfx90a")
		modelgpu.Must(t, cmd.Start())
		all = append(all, cmd)
	}
	for _, cmd := range all {
		modelgpu.Must(t, cmd.Wait())
	}
	if rc := snapshot(t, m.path("/work"))[".bazelrc"]; strings.Count(rc, "gfx90a") != len(all) {
		t.Errorf("pins were lost:\n%s", rc)
	}
}

func (p program) testStartedFromPath(t *testing.T) {
	m := newTree(t, "use rocm /opt/rocm 1", "script /work/rocm_configure.hip_bin 'echo obeyed'",
		`file /work/rocm_configure.context.json '{"installs": {"default": {"rocm_paths": ["/obeyed"]}}}'`)
	for _, path := range []string{filepath.Dir(string(p)), "/nonexistent"} {
		cmd := exec.Command(string(p), "--sysroot", m.root, "version", "--rocm")
		cmd.Args[0], cmd.Dir, cmd.Env = "rocm_configure", m.path("/work"), []string{"PATH=" + path}
		if output, err := cmd.CombinedOutput(); err != nil || string(output) != "6.4.1\n" {
			t.Errorf("with PATH=%s: %v\n%s", path, err, output)
		}
	}
}

// All of it is in one tree, so that the compiler's time limit is waited for once.
func (p program) testBadInput(t *testing.T) {
	m := newTree(t, "use rocm /opt/rocm 1", "in /opt/rocm", "use blas lib 6",
		"script lib/llvm/bin/clang 'sleep 600 & echo $! > child; wait'",
		"bitcode amdgcn/bitcode 19 950",
		"size .info/version 100000000000", "size lib/libamdhip64.so.6.4.43482 100000000000",
		"size lib/librocblas.so.4.4 200", "lib lib/librccl.so.1 foreign", "fifo lib/libMIOpen.so",
		"link lib64 lib64", "link lib/libhipfft.so nowhere",
		"file /etc/ld.so.conf 'include /etc/*.conf /etc/*.conf'", "link /etc/again.conf ld.so.conf",
		"file .spack/spec.json "+strings.Repeat("[", 1<<20))
	const memoryKiB = 256 << 10
	cmd, output := p.command(m, fmt.Sprint("-d ", memoryKiB), "generate", "--out", "out")
	modelgpu.Must(t, cmd.Start())
	expectFailure(t, cmd, output, "-print-resource-dir` gave no answer within 10s", "larger than the limit", "cut-off ELF", "another architecture",
		"not a regular file", "too many levels", "link to nothing", "not Spack's JSON")

	files := snapshot(t, m.path("/work"))
	if len(files) != 1 {
		t.Errorf("a failed run left %v", files)
	}
	// A process that has ended has no command line, even before it is reaped.
	if command, _ := os.ReadFile("/proc/" + strings.TrimSpace(files["child"]) + "/cmdline"); strings.HasPrefix(string(command), "sleep") {
		t.Error("the wrapper's child is still running")
	}
}

func (p program) testLargeMember(t *testing.T) {
	m := newTree(t, "lib /work/k.so.1 gpus=gfx942", fmt.Sprint("size /work/k.so.1 ", 1<<30))
	m.shell("tar --sparse -czf a.tgz k.so.1")
	for limit, message := range map[string]string{"-v 2000000": "a.tgz(k.so.1) cannot run on gfx90a", "-f 4": "Set TMPDIR"} {
		cmd, output := p.command(m, limit, "inspect", "--amdgpu-targets=gfx90a", "a.tgz")
		modelgpu.Must(t, cmd.Start())
		expectFailure(t, cmd, output, message)
	}
}

// A limit on the size of files fails a write halfway, as a full disk does.
func (p program) testFullDisk(t *testing.T) {
	m := newTree(t, "use rocm /opt/rocm 1")
	m.generate()
	before := snapshot(t, m.path("/work"))
	for _, dir := range []string{"out", "new"} {
		cmd, output := p.command(m, "-f 4", "generate", "--out", dir, "--amdgpu-targets", "gfx942")
		modelgpu.Must(t, cmd.Start())
		expectFailure(t, cmd, output, dir+" is unchanged", "file too large")
	}
	if changes := cmp.Diff(before, snapshot(t, m.path("/work"))); changes != "" {
		t.Error(changes)
	}
}

func (p program) testKill(t *testing.T) {
	m := newTree(t, "use rocm /opt/rocm 1", "in /opt/rocm", "use blas lib 6")
	fresh := m.generate("TF_ROCM_AMDGPU_TARGETS=gfx942")
	// Each run is killed once it has come as far as one of these.
	for _, milestone := range []string{".", "crosstool/BUILD.bazel", "rocm/config.bzl", "rocm/rocm_dist/lib", "rocm_configure.json"} {
		old := m.generate("TF_ROCM_AMDGPU_TARGETS=gfx90a")
		if entries, _ := os.ReadDir(m.path("/work")); len(entries) != 1 {
			t.Fatalf("a whole run did not clear up after a killed one: %v", entries)
		}
		cmd, _ := p.command(m, "-c 0", "generate", "--out", "out", "--amdgpu-targets", "gfx942")
		modelgpu.Must(t, cmd.Start())
		done := make(chan error, 1)
		go func() { done <- cmd.Wait() }()
		for len(done) == 0 {
			if _, err := os.Lstat(m.path("/work/.out.rocm_configure/" + milestone)); err == nil {
				_ = cmd.Process.Kill()
			}
		}
		if now := snapshot(t, m.path("/work/out")); !maps.Equal(now, old) && !maps.Equal(now, fresh) {
			t.Errorf("killed at %s, the directory is neither the old nor the new:\n%s", milestone, cmp.Diff(old, now))
		}
	}
}
