// Command demo builds and runs examples/quickstart, and shows the ROCm that it was built with.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

// defaultTargets are for a host with no GPU. Every ROCm compiles for them.
const defaultTargets = "gfx90a,gfx1030"

// userSettings reach the build and the program, beside the variables that locate ROCm.
var userSettings = []string{
	"TF_NEED_ROCM", "ROCM_CONFIGURE_TOOL", "ROCM_DISTRO_URL", "ROCM_DISTRO_HASH", "ROCM_DISTRO_VERSION",
	"HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HSA_OVERRIDE_GFX_VERSION",
}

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

	fallback := defaultTargets
	if _, err := os.Stat("/dev/kfd"); err == nil {
		fallback = "native"
	}
	targets := "--repo_env=TF_ROCM_AMDGPU_TARGETS=" + cmp.Or(os.Getenv("TF_ROCM_AMDGPU_TARGETS"), fallback)
	for _, program := range [][]string{{"//:hipsparse_demo"}, {"@rules_rocm//rocm:configure", "--", "probe"}} {
		fmt.Println("\n$ bazel run", targets, strings.Join(program, " "))
		args := slices.Concat([]string{"run", targets, "--experimental_convenience_symlinks=ignore"}, program)
		cmd := bazel.Command(example, devenv.UserVariables(userSettings...), args...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("bazel run %s: %w", program[0], err)
		}
	}
	return nil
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
