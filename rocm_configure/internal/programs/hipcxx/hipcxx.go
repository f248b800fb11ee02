// Package hipcxx is the program behind the make variable HIPCXX: the install's clang++ with the options and libraries
// that it needs. It works from any directory, as a nested build asks.
package hipcxx

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
)

// Suffix follows the program's name to give that of its config.
const Suffix = ".hipcxx.json"

// config has paths from the execution root.
type config struct {
	// Dir holds the program.
	Dir string `json:"dir"`
	// Root starts each path in the other fields.
	Root  string            `json:"root"`
	Clang string            `json:"clang"`
	Flags []string          `json:"flags"`
	Env   map[string]string `json:"env"`
}

// Exec becomes clang++. program is the path that this one was started by.
func Exec(program string, args []string) error {
	var c config
	execRoot, err := filepath.Abs(filepath.Dir(program))
	if err == nil {
		execRoot, err = filepath.EvalSymlinks(execRoot)
	}
	if err := errors.Join(err, files.ReadJSON(program+Suffix, &c)); err != nil {
		return err
	}
	execRoot += strings.Repeat("/..", strings.Count(c.Dir, "/")+1)
	absolute := strings.NewReplacer(c.Root, filepath.Join(execRoot, c.Root)).Replace

	argv := []string{absolute(c.Clang), "--driver-mode=g++", "--start-no-unused-arguments"}
	for _, flag := range c.Flags {
		argv = append(argv, absolute(flag))
	}
	argv = append(append(argv, "--end-no-unused-arguments"), args...)
	for name, value := range c.Env {
		if err := os.Setenv(name, absolute(value)); err != nil {
			return err
		}
	}
	return fmt.Errorf("cannot start %s: %w", argv[0], syscall.Exec(argv[0], argv, os.Environ()))
}
