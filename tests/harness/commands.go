package harness

import (
	"errors"
	"os/exec"
	"strings"
	"testing"
)

// Succeeds runs a command that must succeed, and returns all that it printed.
func Succeeds(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", brief(cmd), err, output)
	}
	return string(output)
}

// Fails runs a command that must fail, and returns all that it printed.
func Fails(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	output, err := cmd.CombinedOutput()
	if exit := new(exec.ExitError); !errors.As(err, &exit) {
		t.Fatalf("%s: got %v, want a failure\n%s", brief(cmd), err, output)
	}
	return string(output)
}

// Stdout is Succeeds for the standard output alone.
func Stdout(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var messages strings.Builder
	cmd.Stderr = &messages
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", brief(cmd), err, &messages)
	}
	return strings.TrimSpace(string(output))
}

// brief leaves out the many options with which devenv starts a command.
func brief(cmd *exec.Cmd) string {
	const longest = 6
	return strings.Join(cmd.Args[max(0, len(cmd.Args)-longest):], " ")
}
