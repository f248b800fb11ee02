package crosstool

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/variables"
)

const (
	// DriverName is the name under which this program is the toolchain's compiler.
	DriverName = "crosstool_wrapper_driver_is_not_gcc"

	// configVariable is how the toolchain tells the driver its commands.
	configVariable = "RULES_ROCM_CROSSTOOL"
)

type config struct {
	Host []string `json:"host"`
	HIP  []string `json:"hip"`

	HIPEnvironment map[string]string `json:"hip_environment"`
	ExtraFlags     string            `json:"extra_flags"`
	// Problem says why HIP cannot be compiled.
	Problem string `json:"problem"`
}

// command is one run of a compiler.
type command struct {
	Argv []string
	// Env is added to the environment.
	Env map[string]string
	// Stdout, if set, is the file that takes the standard output.
	Stdout string
}

// Exec replaces this process with the compiler that args are for. Sources marked `-x rocm` go to
// clang as HIP, and all else goes to the host's compiler untouched. It returns only if it fails.
func Exec(args []string, lookupEnv func(string) (string, bool)) error {
	c, err := plan(args, lookupEnv)
	if err != nil {
		return err
	}
	for name, value := range c.Env {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	if c.Stdout != "" {
		file, err := os.Create(c.Stdout)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := unix.Dup2(int(file.Fd()), unix.Stdout); err != nil {
			return err
		}
	}
	return fmt.Errorf("cannot start %s: %w", c.Argv[0], unix.Exec(c.Argv[0], c.Argv, os.Environ()))
}

func plan(args []string, lookupEnv func(string) (string, bool)) (command, error) {
	var c config
	text, _ := lookupEnv(configVariable)
	if json.Unmarshal([]byte(text), &c) != nil || len(c.Host) == 0 {
		return command{}, fmt.Errorf("%s is not set: this driver runs only in actions of the //crosstool toolchain", configVariable)
	}
	expanded, err := expandFiles(args, nil)
	if err != nil {
		return command{}, err
	}
	if !markAsHIP(expanded) {
		return command{Argv: append(c.Host, args...)}, nil
	}
	if c.Problem != "" {
		return command{}, errors.New(c.Problem)
	}
	if len(c.HIP) == 0 {
		return command{}, errors.New("-x rocm is only for compiling C and C++ sources")
	}
	if fromAction, _ := lookupEnv(variables.ExtraFlags); fromAction != "" {
		c.ExtraFlags = fromAction
	}
	expanded = append(expanded, splitWords(c.ExtraFlags)...)
	flags, dependencyFile := dependencyFlags(expanded)
	return command{slices.Concat(c.HIP, expanded, flags), c.HIPEnvironment, dependencyFile}, nil
}

// markAsHIP replaces XLA's marker, which is no language of clang's, and reports whether there was one.
func markAsHIP(args []string) (found bool) {
	for i, arg := range args {
		if arg == "-xrocm" || arg == "rocm" && i > 0 && args[i-1] == "-x" {
			args[i], found = strings.Replace(arg, "rocm", "hip", 1), true
		}
	}
	return found
}

// dependencyFlags makes the pass for each GPU add to the dependency file, by way of the standard output.
// Clang lists only the host pass's headers, so Bazel would miss the edit of one that only device code includes.
func dependencyFlags(args []string) (flags []string, file string) {
	file, object := valueOf(args, "-MF"), valueOf(args, "-o")
	// Passes that run at once would write into each other's lines.
	concurrent := slices.ContainsFunc(args, func(arg string) bool {
		return strings.HasPrefix(arg, "-parallel-jobs") || strings.HasPrefix(arg, "--offload-jobs")
	})
	if !slices.Contains(args, "-MD") || file == "" || object == "" || file == "-" || object == "-" || concurrent {
		return nil, ""
	}
	for _, flag := range []string{"-dependency-file", "-", "-MT", strings.ReplaceAll(object, " ", `\ `), "-sys-header-deps"} {
		flags = append(flags, "-Xclang", flag)
	}
	return flags, file
}

// valueOf returns the word after an option's last use.
func valueOf(args []string, option string) string {
	for i := len(args) - 1; i > 0; i-- {
		if args[i-1] == option {
			return args[i]
		}
	}
	return ""
}
