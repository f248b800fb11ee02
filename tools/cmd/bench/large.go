package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

const (
	largeBuild = `load("@rules_cc//cc:defs.bzl", "cc_binary")
load("@rules_rocm//rocm:defs.bzl", "hip_binary", "hip_library")

[hip_library(name = "bulk%d" % i, srcs = ["bulk.hip"], local_defines = ["NAME=bulk%d" % i], alwayslink = True, linkstatic = True) for i in range(5)]

hip_library(name = "main", srcs = ["main.hip"], deps = ["bulk%d" % i for i in range(5)])

hip_binary(name = "hip_binary", deps = [":main"])

cc_binary(name = "cc_binary", deps = [":main"] + select({":bfd": ["@rules_rocm//rocm:large_device_code"], "//conditions:default": []}))

config_setting(name = "bfd", define_values = {"linker": "bfd"})
`
	// Its data stands for many kernels times many GPUs.
	bulkSource = `#include <hip/hip_runtime.h>
__global__ void NAME() {
#if __HIP_DEVICE_COMPILE__
  asm volatile(".pushsection .rodata\n.zero 440000000\n.popsection");
#endif
}
`
	answerSource = `#include <hip/hip_runtime.h>
#include <cstdio>
__global__ void kernel(int* out) { *out = 42; }
int main() {
  int *on_gpu, answer = 0;
  if (hipMalloc(&on_gpu, sizeof answer) != hipSuccess) return 1;
  kernel<<<1, 1>>>(on_gpu);
  if (hipMemcpy(&answer, on_gpu, sizeof answer, hipMemcpyDeviceToHost) != hipSuccess) return 1;
  std::printf("%d", answer);
}
`
)

// benchLarge links programs with over 2 GiB of device code, and launches a kernel of each. It needs about 12 GB of disk.
func benchLarge(scratch string) (figures []figure, err error) {
	launcher, launcherErr := devenv.StandIn()
	w, err := newWorkspace(scratch, devenv.Compilers)
	if err := errors.Join(launcherErr, err); err != nil {
		return nil, err
	}
	defer w.bazel.Shutdown(w.dir)
	if err := errors.Join(w.write("BUILD.bazel", largeBuild), w.write("bulk.hip", bulkSource), w.write("main.hip", answerSource)); err != nil {
		return nil, err
	}
	for _, linker := range []string{"bfd", "lld", "gold"} {
		for _, rule := range []string{"hip_binary", "cc_binary"} {
			flags := []string{"--features=-hip_split", "--define=linker=" + linker, "--linkopt=-fuse-ld=" + linker, "--linkopt=-B/usr/lib/llvm-21/bin"}
			if err := w.build("", "gfx90a", append(flags, "//:"+rule)...); err != nil {
				return figures, err
			}
			program := filepath.Join(w.dir, "bazel-bin", rule)
			answer, runErr := output(w.machine.Command(w.dir, nil, launcher, "gfx90a", program))
			info, statErr := os.Stat(program)
			if err := errors.Join(runErr, statErr); err != nil || answer != "42" {
				return figures, errors.Join(fmt.Errorf("the %s from %s answers %q", rule, linker, answer), err)
			}
			figures = append(figures, figure{what: "a " + rule + " that runs, from " + linker, value: float64(info.Size()) / (1 << 30), unit: " GiB", bound: atLeast(2)})
		}
	}
	return figures, nil
}
