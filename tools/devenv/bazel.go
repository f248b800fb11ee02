package devenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// serverOptions suit many servers on a small machine.
var serverOptions = []string{
	"--max_idle_secs=900", "--host_jvm_args=-Xmx2g", "--host_jvm_args=-XX:+UseSerialGC",
}

// Bazel runs one Bazel server on a Machine.
type Bazel struct {
	program bazelProgram
	dir     string
	startup []string
}

// NewBazel returns a Bazel that keeps its state in outputBase.
//
// It is the program RULES_ROCM_BAZEL, else the user's own, else conda-forge's, else Debian's where m
// has it. Bazel 7 runs with downloads off, on modules from Debian's packages. Later releases need
// modules that only the registry has. The rc file RULES_ROCM_BAZELRC replaces both sources.
func NewBazel(m Machine, outputBase string) (*Bazel, error) {
	program, err := findBazel(m)
	if err != nil {
		return nil, err
	}
	flags := []string{"--lockfile_mode=off"}
	moduleRC := os.Getenv("RULES_ROCM_BAZELRC")
	if moduleRC != "" || program.major == 7 {
		flags = append(flags, "--repository_disable_download", "--registry=file://"+filepath.Join(outputBase, "empty_registry"))
	}
	if moduleRC == "" && program.major == 7 {
		overrides, err := moduleOverrides()
		if err != nil {
			return nil, err
		}
		flags = append(flags, overrides...)
	}
	var rc strings.Builder
	for _, flag := range flags {
		fmt.Fprintln(&rc, "common", shellquote.Join(flag))
	}
	files := map[string]string{"devenv.bazelrc": rc.String(), "empty_registry/bazel_registry.json": "{}\n"}
	if err := writeFiles(outputBase, files); err != nil {
		return nil, err
	}
	program.machine = program.machine.withMounts(outputBase)
	startup := slices.Concat(program.startup, serverOptions, []string{
		"--output_base=" + filepath.Join(outputBase, "base"), "--nosystem_rc", "--nohome_rc",
		"--bazelrc=" + filepath.Join(outputBase, "devenv.bazelrc"),
	})
	if moduleRC != "" {
		if moduleRC, err = filepath.Abs(moduleRC); err != nil {
			return nil, err
		}
		program.machine = program.machine.withMounts(moduleRC)
		startup = append(startup, "--bazelrc="+m.reach(moduleRC))
	}
	return &Bazel{program, outputBase, startup}, nil
}

// ForTests returns a Bazel that is tuned for many small commands. Benchmarks take the plain one.
func (b *Bazel) ForTests() (*Bazel, error) {
	// Java's optimising compiler costs a test more than it gains.
	startup := append(slices.Clone(b.startup), "--host_jvm_args=-XX:TieredStopAtLevel=1", "--host_jvm_args=-XX:ReservedCodeCacheSize=200m",
		"--host_jvm_args=-XX:+UseTransparentHugePages", "--host_jvm_args=-Xms500m", "--host_jvm_args=-Xmn300m")
	rc := "build --generate_json_trace_profile=false\n"
	if b.program.major == 7 {
		// Without that compiler, Java's own SHA-256 is slow. And rules_java has forty toolchains, which each analysis would load.
		startup = append(startup, "--digest_function=blake3")
		rc += "common " + shellquote.Join(overrideFlag("rules_java", filepath.Join(b.dir, "rules_java"))) + "\n"
	}
	err := errors.Join(writeFiles(b.dir, map[string]string{"tests.bazelrc": rc}), writeEmptyModule(b.dir, "rules_java"))
	return &Bazel{b.program, b.dir, append(startup, "--bazelrc="+filepath.Join(b.dir, "tests.bazelrc"))}, err
}

// OutputBase returns the server's directory.
func (b *Bazel) OutputBase() string { return filepath.Join(b.dir, "base") }

// Command returns the Bazel command args[0], run in workspace with env as for Machine.Command.
// Of the user's rc files, it reads only the workspace's.
func (b *Bazel) Command(workspace string, env []string, args ...string) *exec.Cmd {
	argv := slices.Concat([]string{b.program.path}, b.startup, args)
	return b.program.machine.Command(workspace, slices.Concat(b.program.env, env), argv...)
}

// Shutdown stops the server. One that does not answer stops by itself once it is idle.
func (b *Bazel) Shutdown(workspace string) {
	if err := run(b.Command(workspace, nil, "shutdown")); err != nil {
		fmt.Fprintln(os.Stderr, "rules_rocm:", err)
	}
}

// BytesRead returns how much the running server and its ended children have read.
func (b *Bazel) BytesRead() (count int, err error) {
	pid, err := os.ReadFile(filepath.Join(b.OutputBase(), "server/server.pid.txt"))
	if err != nil {
		return 0, err
	}
	counters, err := os.ReadFile("/proc/" + string(pid) + "/io")
	if err == nil {
		_, err = fmt.Sscanf(string(counters), "rchar: %d", &count)
	}
	return count, err
}

// Version returns Bazel's release, such as 7 and "7.7.1".
func (b *Bazel) Version() (major int, full string) { return b.program.major, b.program.version }
