package devenv

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// run runs cmd. Only if it fails does it show its output, and then the end, where the cause is.
func run(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		const shown = 4000
		return fmt.Errorf("%.200s: %w\n%s", cmd, err, out[max(0, len(out)-shown):])
	}
	return nil
}

// output returns what cmd prints, less the white space around it.
func output(cmd *exec.Cmd) (string, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

func asRoot(argv ...string) *exec.Cmd {
	if os.Geteuid() != 0 {
		argv = append([]string{"sudo"}, argv...)
	}
	return exec.Command(argv[0], argv[1:]...)
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
