package main

import (
	_ "embed"
	"errors"
	"fmt"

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

// compileRace builds the same kernels with hip_library and with a genrule.
type compileRace struct{ *workspace }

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
	w, err := newWorkspace(scratch, devenv.Sid)
	if err != nil {
		return nil, err
	}
	err = w.write("BUILD.bazel", compileBuild)
	for i := range kernelFiles {
		err = errors.Join(err, w.write(fmt.Sprintf("%d.hip", i), kernel))
	}
	return &compileRace{w}, err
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
	return errors.Join(r.build("", tenTargets, "//:whole_0.hip", "//:split_0.hip"), r.checkTargets(tenTargets, "bazel-bin/libwhole_0.hip.a", "bazel-bin/libsplit_0.hip.a"))
}
