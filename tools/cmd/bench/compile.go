package main

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

//go:embed testdata/gemm.hip
var kernel string

const (
	nineTargets = "gfx908,gfx90a,gfx942,gfx950,gfx1030,gfx1100,gfx1101,gfx1200,gfx1201"
	tenTargets  = nineTargets + ",gfx1151"
	// kernelFiles keeps both cores busy to the end of a clean build, also with one call for each file.
	kernelFiles   = 4
	compileRounds = 5
)

const compileModule = `bazel_dep(name = "rules_cc", version = "0.0.11")
bazel_dep(name = "rules_rocm", version = "0.1.0")
local_path_override(module_name = "rules_rocm", path = %q)
use_repo(use_extension("@rules_rocm//rocm:extensions.bzl", "rocm"), "local_config_rocm")
`

// Both sides end in a library that can be linked. The genrule declares nothing of ROCm, so its sandbox costs it little.
const compileBuild = `load("@local_config_rocm//rocm:config.bzl", "ROCM_AMDGPU_TARGETS", "ROCM_LLVM_BIN_DIR")
load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_rocm//rocm:defs.bzl", "hip_library")

FILES = glob(["*.hip"])

[hip_library(name = "split_" + file, srcs = [file], copts = ["-std=c++17"], linkstatic = True) for file in FILES]

[cc_library(name = "whole_" + file, srcs = [file + ".o"], linkstatic = True) for file in FILES]

[
    genrule(
        name = "call_" + file,
        srcs = [file],
        outs = [file + ".o"],
        cmd = ROCM_LLVM_BIN_DIR + "/clang -x hip -std=c++17 -O2 -DNDEBUG -fPIC -c $< -o $@" + "".join([" --offload-arch=" + gpu for gpu in ROCM_AMDGPU_TARGETS]),
    )
    for file in FILES
]

[filegroup(name = side, srcs = [side + "_" + file for file in FILES]) for side in ["split", "whole"]]
`

// compileRace builds the same kernels with hip_library and with a genrule, on one warm server.
type compileRace struct {
	bazel   *devenv.Bazel
	dir     string
	program string
	times   map[string][]time.Duration
}

func benchCompile(scratch string) ([]figure, error) {
	r, err := newCompileRace(scratch)
	if err != nil {
		return nil, err
	}
	defer r.bazel.Shutdown(r.dir)
	// This warms the server, and is not timed.
	if err := r.build("", nineTargets, "//:split_0.hip"); err != nil {
		return nil, err
	}
	for round := range compileRounds {
		for _, side := range []string{"whole", "split"} {
			if err := r.round(side, round); err != nil {
				return nil, err
			}
		}
	}
	if err := r.checkOutputs(); err != nil {
		return nil, err
	}
	compare := func(work, what string, limit float64) figure {
		return ratio(what, r.median(work+"split"), r.median(work+"whole"), atMost(limit))
	}
	return []figure{
		compare("add", "add a tenth target / genrule", 0.25),
		compare("edit", "edit one file, nine targets / genrule", 0.6),
		compare("clean", "clean build / genrule", 1.05),
	}, nil
}

func newCompileRace(scratch string) (*compileRace, error) {
	sid, err := newOnSid(scratch)
	if err != nil {
		return nil, err
	}
	checkout, checkoutErr := devenv.CheckoutDir()
	bazel, err := devenv.NewBazel(sid.Machine, filepath.Join(scratch, "bazel"))
	if err := errors.Join(checkoutErr, err); err != nil {
		return nil, err
	}
	r := &compileRace{bazel, filepath.Join(scratch, "workspace"), sid.program, map[string][]time.Duration{}}
	err = errors.Join(os.Mkdir(r.dir, 0o755),
		r.write("WORKSPACE.bzlmod", ""), r.write("MODULE.bazel", fmt.Sprintf(compileModule, checkout)), r.write("BUILD.bazel", compileBuild))
	for i := range kernelFiles {
		err = errors.Join(err, r.write(fmt.Sprintf("%d.hip", i), kernel))
	}
	return r, err
}

func (r *compileRace) write(name, content string) error {
	return os.WriteFile(filepath.Join(r.dir, name), []byte(content), 0o644)
}

func (r *compileRace) round(side string, round int) error {
	one := "//:" + side + "_0.hip"
	// The edit changes device code, so that no later step is spared.
	edited := fmt.Sprintf("%s\n__global__ void %s%d() {}\n", kernel, side, round)
	return errors.Join(
		r.build("", nineTargets, "--nobuild", one),
		r.run("clean"),
		r.build("clean"+side, nineTargets, "//:"+side),
		r.write("0.hip", edited),
		r.build("edit"+side, nineTargets, one),
		r.build("add"+side, tenTargets, one),
	)
}

// checkOutputs makes sure that the two sides did the same work.
func (r *compileRace) checkOutputs() error {
	err := r.build("", tenTargets, "//:whole_0.hip", "//:split_0.hip")
	for _, file := range []string{"bazel-bin/libwhole_0.hip.a", "bazel-bin/libsplit_0.hip.a"} {
		listing, inspectErr := output(devenv.Host().Command(r.dir, nil, r.program, "inspect", file))
		if err = errors.Join(err, inspectErr); err == nil && !slices.Equal(targetsIn(listing), targetsIn(tenTargets)) {
			err = fmt.Errorf("not built for %s: %s", tenTargets, listing)
		}
	}
	return err
}

// build times a whole `bazel build`, under this name.
func (r *compileRace) build(name, targets string, args ...string) error {
	start := time.Now()
	err := r.run(append([]string{"build", "-c", "opt", "--jobs=2", "--repo_env=TF_ROCM_AMDGPU_TARGETS=" + targets}, args...)...)
	r.times[name] = append(r.times[name], time.Since(start))
	return err
}

func (r *compileRace) run(args ...string) error {
	_, err := output(r.bazel.Command(r.dir, []string{"ROCM_CONFIGURE_TOOL=" + r.program}, args...))
	return err
}

func (r *compileRace) median(name string) measurement {
	times := slices.Sorted(slices.Values(r.times[name]))
	return measurement{Time: times[len(times)/2]}
}
