package host

import (
	"strings"
	"testing"
)

func TestRunEndsAProgramThatPrintsForever(t *testing.T) {
	if _, err := New("", nil).Run("/bin/sh", "-c", "yes"); err == nil || strings.Contains(err.Error(), "no answer") {
		t.Errorf("got %v, want it ended at the limit on output", err)
	}
}

func TestRunTakesTheAnswerOfAProgramThatLeavesAServer(t *testing.T) {
	// The server ends when its next write finds the pipe closed.
	output, err := New("", nil).Run("/bin/sh", "-c", "echo answer; while echo; do sleep 0.2; done &")
	if strings.TrimSpace(output) != "answer" || err != nil {
		t.Errorf("got %q, %v", output, err)
	}
}
