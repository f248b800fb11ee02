package tests

import (
	"os/exec"
	"testing"
)

func TestDerivedFilesAreCurrent(t *testing.T) {
	cmd := exec.Command("go", "run", "./rocm_configure/internal/derive", "-check")
	cmd.Dir = checkout
	succeeds(t, cmd)
}
