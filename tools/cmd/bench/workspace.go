package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

const workspaceModule = `bazel_dep(name = "rules_cc", version = "0.0.11")
bazel_dep(name = "rules_rocm", version = "0.1.0")
local_path_override(module_name = "rules_rocm", path = %q)
use_repo(use_extension("@rules_rocm//rocm:extensions.bzl", "rocm"), "local_config_rocm")
`

// workspace is a module with one warm Bazel server, and the times that were taken in it.
type workspace struct {
	machine      devenv.Machine
	bazel        *devenv.Bazel
	dir, program string
	times        map[string][]time.Duration
}

func newWorkspace(scratch string, on func() (devenv.Machine, error)) (*workspace, error) {
	machine, err := on()
	if err != nil {
		return nil, err
	}
	program, programErr := devenv.BuildProgram(scratch)
	checkout, checkoutErr := devenv.CheckoutDir()
	bazel, err := devenv.NewBazel(machine, filepath.Join(scratch, "bazel"))
	if err := errors.Join(programErr, checkoutErr, err); err != nil {
		return nil, err
	}
	w := &workspace{machine, bazel, filepath.Join(scratch, "workspace"), program, map[string][]time.Duration{}}
	return w, errors.Join(w.write("WORKSPACE.bzlmod", ""), w.write("MODULE.bazel", fmt.Sprintf(workspaceModule, checkout)))
}

func (w *workspace) write(name, content string) error {
	path := filepath.Join(w.dir, name)
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
}

// timed records how long work takes, under this name.
func (w *workspace) timed(name string, work func() error) error {
	start := time.Now()
	err := work()
	w.times[name] = append(w.times[name], time.Since(start))
	return err
}

// build times a whole `bazel build`.
func (w *workspace) build(name, targets string, args ...string) error {
	return w.timed(name, func() error {
		return w.run(append([]string{"build", "-c", "opt", "--jobs=2", "--repo_env=TF_ROCM_AMDGPU_TARGETS=" + targets}, args...)...)
	})
}

func (w *workspace) answer(args ...string) (string, error) {
	return output(w.bazel.Command(w.dir, []string{"ROCM_CONFIGURE_TOOL=" + w.program}, args...))
}

func (w *workspace) run(args ...string) error {
	_, err := w.answer(args...)
	return err
}

func (w *workspace) median(name string) measurement {
	times := slices.Sorted(slices.Values(w.times[name]))
	return measurement{Time: times[len(times)/2]}
}

// checkTargets makes sure that each file has code for just these GPUs.
func (w *workspace) checkTargets(targets string, files ...string) error {
	for _, file := range files {
		listing, err := output(devenv.Host().Command(w.dir, nil, w.program, "inspect", file))
		if err != nil {
			return err
		}
		if !slices.Equal(targetsIn(listing), targetsIn(targets)) {
			return fmt.Errorf("not built for %s: %s", targets, listing)
		}
	}
	return nil
}
