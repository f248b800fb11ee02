// Command demo shows the ROCm that is found, builds examples/quickstart with it, and runs its kernel.
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

// userSettings reach the build and the program, beside the variables that locate ROCm.
var userSettings = []string{"TF_NEED_ROCM", "ROCM_CONFIGURE_TOOL", "ROCM_DISTRO_URL", "ROCM_DISTRO_HASH", "ROCM_DISTRO_VERSION"}

// rightAnswer is how the example says that it has checked its kernel. Without a GPU it succeeds too.
const rightAnswer = "which is right"

func main() {
	log.SetFlags(0)
	log.SetPrefix("demo: ")
	if len(os.Args) > 1 {
		log.Print("takes no arguments; set TF_ROCM_AMDGPU_TARGETS to choose the GPUs")
		os.Exit(2)
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	checkout, err := devenv.CheckoutDir()
	if err != nil {
		return err
	}
	bazel, err := setUp()
	if err != nil {
		return err
	}
	example := filepath.Join(checkout, "examples", "quickstart")
	defer bazel.Shutdown(example)

	gpu, err := chooseDevice(hasGPU(), os.Getenv("TF_ROCM_AMDGPU_TARGETS"), devenv.StandIn)
	if err != nil {
		return err
	}
	bazelRun := func(program ...string) (output string, err error) {
		args := slices.Concat([]string{"--repo_env=TF_ROCM_AMDGPU_TARGETS=" + gpu.targets}, gpu.flags, program)
		fmt.Println("\n$ bazel run", shellquote.Join(args...))
		cmd := bazel.Command(example, devenv.UserVariables(slices.Concat(userSettings, gpu.variables)...),
			append([]string{"run", "--experimental_convenience_symlinks=ignore"}, args...)...)
		var printed strings.Builder
		cmd.Stdout, cmd.Stderr = io.MultiWriter(os.Stdout, &printed), os.Stderr
		if err := cmd.Run(); err != nil {
			return "", fmt.Errorf("bazel run %s: %w", program[0], err)
		}
		return printed.String(), nil
	}
	if _, err := bazelRun("@rules_rocm//rocm:configure", "--", "probe"); err != nil {
		return err
	}
	fmt.Println("\n" + gpu.announcement)
	output, err := bazelRun("//:hipsparse_demo")
	if err == nil && !strings.Contains(output, rightAnswer) {
		return errors.New("the kernel did not run. To learn why, run `bazel run @rules_rocm//rocm:configure -- doctor` in examples/quickstart")
	}
	return err
}

// setUp returns a Bazel on a machine that has ROCm.
func setUp() (*devenv.Bazel, error) {
	state := filepath.Join(devenv.CacheDir(), "demo")
	bazel, err := devenv.NewBazel(devenv.Host(), filepath.Join(state, "host"))
	if err == nil {
		return bazel, devenv.HostROCm()
	}
	if !errors.Is(err, devenv.ErrUnavailable) {
		return nil, err
	}
	log.Print("this host has no Bazel 7.1 or later, and no conda tool to install one with. " +
		"The demo runs in a Debian sid root (7 GB), with its Bazel and its ROCm.")
	sid, err := devenv.Sid()
	if err != nil {
		return nil, err
	}
	return devenv.NewBazel(sid, filepath.Join(state, "sid"))
}
