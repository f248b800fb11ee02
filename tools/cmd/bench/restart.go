package main

import (
	"errors"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

const restartBuild = `load("@rules_rocm//rocm:defs.bzl", "hip_binary")

hip_binary(name = "program", srcs = ["main.hip"])
`

// benchRestart has a new server build a program that is up to date. Of the install's many libraries, that links only the runtime.
func benchRestart(scratch string) ([]figure, error) {
	w, err := newWorkspace(scratch, devenv.Newest)
	if err != nil {
		return nil, err
	}
	defer w.bazel.Shutdown(w.dir)
	err = errors.Join(w.write("BUILD.bazel", restartBuild), w.write("main.hip", "#include <hip/hip_runtime.h>\n__global__ void kernel() {}\nint main() {}\n"),
		w.build("", twoTargets, "//:program"), w.run("shutdown"), w.build("", twoTargets, "//:program"))
	read, readErr := w.bazel.BytesRead()
	if err := errors.Join(err, readErr); err != nil {
		return nil, err
	}
	return []figure{{what: "read by a build with nothing to do", value: float64(read) / 1e9, unit: " GB", bound: atMost(0.5)}}, nil
}
