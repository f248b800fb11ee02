package main

import (
	_ "embed"
	"errors"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

//go:embed testdata/gemm.hip
var kernel string

const (
	nineTargets  = "gfx908,gfx90a,gfx942,gfx950,gfx1030,gfx1100,gfx1101,gfx1200,gfx1201"
	tenTargets   = nineTargets + ",gfx1151"
	addingRounds = 3
)

// Both sides end in a library that can be linked. The genrule declares nothing of ROCm, so its sandbox costs it little.
const compileBuild = `load("@local_config_rocm//rocm:config.bzl", "ROCM_AMDGPU_TARGETS", "ROCM_LLVM_BIN_DIR")
load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_rocm//rocm:defs.bzl", "hip_library")

hip_library(name = "ours", srcs = ["kernel.hip"], copts = ["-std=c++17"], linkstatic = True)

cc_library(name = "theirs", srcs = ["kernel.o"], linkstatic = True)

genrule(
    name = "call",
    srcs = ["kernel.hip"],
    outs = ["kernel.o"],
    cmd = ROCM_LLVM_BIN_DIR + "/clang -x hip -std=c++17 -O2 -DNDEBUG -fPIC -c $< -o $@" + "".join([" --offload-arch=" + gpu for gpu in ROCM_AMDGPU_TARGETS]),
)
`

// benchAddGPU adds a target to the build of a hip_library, and of a genrule with one call of clang.
func benchAddGPU(scratch string) ([]figure, error) {
	w, err := newWorkspace(scratch, devenv.Sid)
	if err != nil {
		return nil, err
	}
	defer w.bazel.Shutdown(w.dir)
	errs := []error{w.write("BUILD.bazel", compileBuild), w.write("kernel.hip", kernel)}
	for range addingRounds {
		for _, side := range []string{"ours", "theirs"} {
			errs = append(errs, w.run("clean"), w.build("", nineTargets, "//:"+side), w.build(side, tenTargets, "//:"+side), w.checkTargets(tenTargets, "bazel-bin/lib"+side+".a"))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return []figure{ratio("add a tenth target / genrule", w.median("ours"), w.median("theirs"), atMost(0.25))}, nil
}
