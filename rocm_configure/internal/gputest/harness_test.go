package gputest

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	model "github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

// machineVariable makes this program the wrapper, on the model machine that it names.
const machineVariable = "MODEL_MACHINE"

func TestMain(m *testing.M) {
	if root := os.Getenv(machineVariable); root != "" {
		os.Exit(Run(host.New(root, os.LookupEnv), os.Args[1:], os.Stderr))
	}
	m.Run()
}

// programSource is the test under the wrapper. It prints its GPUs, and then does as its arguments say.
const programSource = `
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>
extern char **environ;
static void leave(int number) { _exit(100 + number); }
int main(int argc, char **argv) {
	const char *gpus = getenv("ROCR_VISIBLE_DEVICES");
	prctl(PR_SET_DUMPABLE, 0);
	setbuf(stdout, NULL);
	if (argc > 2 && !strcmp(argv[1], "catch")) signal(atoi(argv[2]), leave);
	printf("on %s\n", gpus ? gpus : "any");
	for (char **arg = argv + 1; *arg; arg++) {
		if (!strcmp(*arg, "exit")) return atoi(arg[1]);
		if (!strcmp(*arg, "raise")) raise(atoi(arg[1]));
		if (!strcmp(*arg, "exec")) execv(arg[1], arg + 1);
		if (!strcmp(*arg, "daemon") && fork()) return 0;
		if (!strcmp(*arg, "hold")) for (int c; (c = getchar()) != EOF;) putchar(c);
		if (!strcmp(*arg, "pid")) printf("%d\n", getpid());
		if (!strcmp(*arg, "args")) for (int i = 0; i < argc; i++) printf("[%s]", argv[i]);
		if (!strcmp(*arg, "env")) for (char **e = environ; *e; e++) puts(*e);
	}
}
`

// kernels returns C that holds one bundle for each list of targets.
func kernels(lists ...string) string {
	var source string
	for i, list := range lists {
		source += fmt.Sprintf(`__attribute__((used, section(".hip_fatbin"))) static const char bundle%d[] = {`, i)
		for _, b := range model.Bundle(strings.Fields(list)...) {
			source += fmt.Sprint(b, ",")
		}
		source += "};\n"
	}
	return source
}

func program(t *testing.T, targetLists ...string) string {
	t.Helper()
	return model.GCC(t, filepath.Join(t.TempDir(), "a_test"), programSource+kernels(targetLists...))
}

func self(t *testing.T) string {
	t.Helper()
	path, err := os.Executable()
	model.Must(t, err)
	return path
}

// process is a wrapper that has been started. Its test's "hold" lasts until its input is closed.
type process struct {
	t              *testing.T
	cmd            *exec.Cmd
	input          io.WriteCloser
	output, errors *bufio.Reader
}

// start runs the wrapper with the variables in env, which are split at spaces.
func start(t *testing.T, m model.Machine, env string, argv ...string) *process {
	t.Helper()
	return startWith(t, m, strings.Fields(env), argv...)
}

func startWith(t *testing.T, m model.Machine, env []string, argv ...string) *process {
	t.Helper()
	cmd := exec.Command(self(t), argv...)
	// GOCOVERDIR keeps a wrapper that is built for coverage quiet.
	cmd.Env = append(env, machineVariable+"="+string(m), "GOCOVERDIR="+string(m))
	cmd.Dir = string(m)
	// Pipes of our own, since exec's are closed when the wrapper ends, and its test may outlive it.
	pipe := func() (r, w *os.File) {
		r, w, err := os.Pipe()
		model.Must(t, err)
		// Only so that a wrapper that hangs fails the test.
		model.Must(t, r.SetReadDeadline(time.Now().Add(time.Minute)))
		t.Cleanup(func() { _, _ = r.Close(), w.Close() })
		return r, w
	}
	stdin, input := pipe()
	output, stdout := pipe()
	messages, stderr := pipe()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	model.Must(t, errors.Join(cmd.Start(), stdin.Close(), stdout.Close(), stderr.Close()))
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	return &process{t, cmd, input, bufio.NewReader(output), bufio.NewReader(messages)}
}

func (p *process) line(r *bufio.Reader) string {
	p.t.Helper()
	line, err := r.ReadString('\n')
	model.Must(p.t, err)
	return strings.TrimSuffix(line, "\n")
}

// runsOn waits for the test to start.
func (p *process) runsOn(gpus string) *process {
	p.t.Helper()
	if got := p.line(p.output); got != "on "+gpus {
		p.t.Fatalf("the test runs %s, want on %s", got, gpus)
	}
	return p
}

// waits waits for the wrapper to say that it does.
func (p *process) waits() *process {
	p.t.Helper()
	if got := p.line(p.errors); !strings.HasPrefix(got, "gpu_test_wrapper: waiting for ") {
		p.t.Fatalf("the wrapper says %q, and not that it waits", got)
	}
	return p
}

type result struct {
	status         int
	stdout, stderr string
}

// wait returns when the wrapper and all that it started have ended.
func (p *process) wait() result {
	p.t.Helper()
	stdout, outErr := io.ReadAll(p.output)
	stderr, errErr := io.ReadAll(p.errors)
	model.Must(p.t, errors.Join(outErr, errErr))
	_ = p.cmd.Wait() // The status tells.
	return result{p.cmd.ProcessState.ExitCode(), string(stdout), string(stderr)}
}

func (p *process) finish() result {
	p.t.Helper()
	model.Must(p.t, p.input.Close())
	return p.wait()
}

// want checks the status, the whole output, and that the messages have these parts.
func (r result) want(t *testing.T, status int, stdout string, parts ...string) {
	t.Helper()
	if r.status != status || r.stdout != stdout {
		t.Errorf("got %+v, want status %d and output %q", r, status, stdout)
	}
	for _, part := range parts {
		if !strings.Contains(r.stderr, part) {
			t.Errorf("%q is not in:\n%s", part, r.stderr)
		}
	}
}
