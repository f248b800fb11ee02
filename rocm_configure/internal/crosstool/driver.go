package crosstool

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

const (
	// DriverName is the name under which this program is the toolchain's compiler.
	DriverName = "crosstool_wrapper_driver_is_not_gcc"

	// configVariable is how the toolchain tells the driver its commands.
	configVariable = "RULES_ROCM_CROSSTOOL"
	maxFileDepth   = 16
)

type config struct {
	Host []string `json:"host"`
	HIP  []string `json:"hip"`

	HIPEnvironment map[string]string `json:"hip_environment"`
	ExtraFlags     string            `json:"extra_flags"`
	// Problem says why HIP cannot be compiled.
	Problem string `json:"problem"`
}

// Command returns the one command that does what args ask, and the variables to add for it.
// Sources marked `-x rocm` go to clang as HIP. All else goes to the host's compiler untouched.
func Command(args []string, lookupEnv func(string) (string, bool)) (argv []string, env map[string]string, err error) {
	var c config
	text, _ := lookupEnv(configVariable)
	if json.Unmarshal([]byte(text), &c) != nil || len(c.Host) == 0 {
		return nil, nil, fmt.Errorf("%s is not set: this driver runs only in actions of the //crosstool toolchain", configVariable)
	}
	expanded, err := expandFiles(args, 0)
	if err != nil {
		return nil, nil, err
	}
	if !markAsHIP(expanded) {
		return append(c.Host, args...), nil, nil
	}
	if c.Problem != "" {
		return nil, nil, errors.New(c.Problem)
	}
	if fromAction, _ := lookupEnv("HIPCC_COMPILE_FLAGS_APPEND"); fromAction != "" {
		c.ExtraFlags = fromAction
	}
	extra, err := shellquote.Split(c.ExtraFlags)
	if err != nil {
		return nil, nil, fmt.Errorf("HIPCC_COMPILE_FLAGS_APPEND: %w", err)
	}
	return slices.Concat(c.HIP, expanded, extra), c.HIPEnvironment, nil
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

// expandFiles reads @file arguments. As with gcc, one that names no file stays as it is.
func expandFiles(args []string, depth int) ([]string, error) {
	var expanded []string
	for _, arg := range args {
		path, isFile := strings.CutPrefix(arg, "@")
		if !isFile {
			expanded = append(expanded, arg)
			continue
		}
		content, err := os.ReadFile(path)
		if err != nil {
			expanded = append(expanded, arg)
			continue
		}
		if depth == maxFileDepth {
			return nil, fmt.Errorf("%s: argument files nest more than %d deep", path, maxFileDepth)
		}
		words, err := shellquote.Split(strings.ReplaceAll(string(content), "\r\n", "\n"))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if words, err = expandFiles(words, depth+1); err != nil {
			return nil, err
		}
		expanded = append(expanded, words...)
	}
	return expanded, nil
}
