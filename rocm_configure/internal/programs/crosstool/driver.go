// Package crosstool is the compiler driver of the C++ toolchain for XLA's builds.
package crosstool

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/hostlib"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/variables"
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
	// SearchPath is where the host's compiler seeks headers.
	SearchPath []string `json:"search_path"`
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
	// Object, if set, is the HIP object that the command makes.
	Object string
}

// Exec runs the compiler that args are for, in place of this process where nothing is left to do.
// Sources marked `-x rocm` go to clang as HIP, and all else goes to the host's compiler untouched.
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
	if c.Object != "" || clang.Job(c.Argv).IsLong() {
		return run(c)
	}
	return fmt.Errorf("cannot start %s: %w", c.Argv[0], unix.Exec(c.Argv[0], c.Argv, os.Environ()))
}

// run waits for the compiler, since its object is to be completed or its argument file removed.
func run(c command) (err error) {
	r, err := clang.NewRunner(c.Argv[0], os.Stderr)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	cmd, err := r.Command(c.Argv)
	if err != nil {
		return err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", filepath.Base(c.Argv[0]), err)
	}
	if c.Object == "" {
		return nil
	}
	return hostlib.Complete(r, clang.Parse(c.Argv[1:]), c.Object)
}

func plan(args []string, lookupEnv func(string) (string, bool)) (command, error) {
	var c config
	text, _ := lookupEnv(configVariable)
	if json.Unmarshal([]byte(text), &c) != nil || len(c.Host) == 0 {
		return command{}, fmt.Errorf("%s is not set: this driver runs only in actions of the //crosstool toolchain", configVariable)
	}
	expanded, _, err := clang.ExpandFiles(args)
	if err != nil {
		return command{}, err
	}
	if !MarkAsHIP(expanded) {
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
	expanded = append(expanded, clang.SplitArgs(c.ExtraFlags)...)
	flags, dependencyFile := dependencyFlags(expanded)
	if dependencyFile != "" {
		expanded = inTurn(expanded)
	}
	all := clang.Parse(slices.Concat(c.HIP, expanded))
	first := slices.Concat(c.HIP, clang.CodeObjectFlags(all.Only("--offload-arch=").Args()...), all.LibraryFlags(c.SearchPath))
	hip := command{Argv: slices.Concat(first, keepFromGPU(expanded), flags), Env: c.HIPEnvironment, Stdout: dependencyFile}
	if slices.Contains(expanded, "-c") {
		hip.Object = clang.Job(expanded).Value("-o")
	}
	return hip, nil
}

// keepFromGPU gives the options for the CPU to the host's pass alone.
func keepFromGPU(args []string) []string {
	var kept []string
	for i, arg := range args {
		if (clang.Option{arg}).Is(clang.CPUOnly...) && (i == 0 || !strings.HasPrefix(args[i-1], "-X")) {
			kept = append(kept, "-Xarch_host")
		}
		kept = append(kept, arg)
	}
	return kept
}

// MarkAsHIP replaces XLA's marker, which is no language of clang's, and reports whether there was one.
func MarkAsHIP(args []string) (found bool) {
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
	file, object := clang.Job(args).Value("-MF"), clang.Job(args).Value("-o")
	if !slices.Contains(args, "-MD") || file == "" || object == "" || file == "-" || object == "-" {
		return nil, ""
	}
	for _, flag := range []string{"-dependency-file", "-", "-MT", strings.ReplaceAll(object, " ", `\ `), "-sys-header-deps"} {
		flags = append(flags, "-Xclang", flag)
	}
	return flags, file
}

// inTurn drops the options that have the passes run at once. They would write into each other's lines of the dependency file.
func inTurn(args []string) []string {
	var kept []string
	for i := 0; i < len(args); i++ {
		switch name, _, joined := strings.Cut(args[i], "="); {
		case !slices.Contains(clang.Parallel, name):
			kept = append(kept, args[i])
		case !joined:
			i++
		}
	}
	return kept
}
