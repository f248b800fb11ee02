package devenv

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// testRunVariable tells the processes of one run its directory.
const testRunVariable = "RULES_ROCM_TEST_RUN"

// AllTestsVariable is set where the tests are to take every compiler and mode.
const AllTestsVariable = "RULES_ROCM_ALL_TESTS"

// TestRun is what the packages of one run of the tests share: a directory, the program, and Bazel's servers.
type TestRun struct {
	// Dir is seen by every Machine, and is not in /tmp, which Bazel's sandbox hides.
	Dir string
	// Program is the checkout's rocm_configure.
	Program string
	owned   bool
}

// JoinTestRun returns the run that this process is a part of. Outside one, it starts one, which child processes then join.
func JoinTestRun() (r TestRun, err error) {
	if dir := os.Getenv(testRunVariable); dir != "" {
		return TestRun{Dir: dir, Program: filepath.Join(dir, programName)}, nil
	}
	if r.Dir, err = ScratchDir("tests"); err != nil {
		return r, err
	}
	r.owned = true
	r.Program, err = BuildProgram(r.Dir)
	return r, errors.Join(err, os.Setenv(testRunVariable, r.Dir))
}

// Lease waits for one of count directories of a kind that no other test holds, in any process.
func (r TestRun) Lease(kind string, count int) (dir string, release func() error, err error) {
	for ; ; time.Sleep(200 * time.Millisecond) {
		for i := range count {
			dir := filepath.Join(r.Dir, "leases", fmt.Sprint(kind, i))
			if err := os.MkdirAll(dir, 0o755); err != nil {
				return "", nil, err
			}
			lock, err := os.Open(dir)
			if err != nil {
				return "", nil, err
			}
			if syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
				return dir, lock.Close, nil
			}
			if err := lock.Close(); err != nil {
				return "", nil, err
			}
		}
	}
}

// End stops the servers in the leased directories and removes all, if this process started the run.
func (r TestRun) End() error {
	if !r.owned {
		return nil
	}
	files, err := filepath.Glob(filepath.Join(r.Dir, "leases/*/*/base/server/server.pid.txt"))
	for _, file := range files {
		text, _ := os.ReadFile(file)
		// A server that has ended may have left its number to another program.
		commandLine, _ := os.ReadFile("/proc/" + string(text) + "/cmdline")
		if pid, err := strconv.Atoi(string(text)); err == nil && strings.Contains(string(commandLine), r.Dir) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
	return errors.Join(err, RemoveAll(r.Dir))
}
