package main

import (
	"errors"
	"fmt"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

const (
	analysedLibraries = 2000
	analysisRounds    = 5
	analysisBuild     = `load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_rocm//rocm:defs.bzl", "hip_library")

[%s(name = "library_%%d" %% i, srcs = ["%%d.cc" %% i]) for i in range(%d)]
`
)

// benchAnalysis has Bazel load and analyse many libraries of one source, and run no action.
func benchAnalysis(scratch string) ([]figure, error) {
	w, err := newWorkspace(scratch, devenv.Sid)
	if err != nil {
		return nil, err
	}
	defer w.bazel.Shutdown(w.dir)
	heap := map[string]float64{}
	// The first round warms the server.
	for round := range analysisRounds + 1 {
		for _, rule := range []string{"cc_library", "hip_library"} {
			err := errors.Join(w.write(rule+"/BUILD.bazel", fmt.Sprintf(analysisBuild, rule, analysedLibraries)), w.run("clean"),
				w.build("", nineTargets, "--nobuild", "//"+rule+":library_0"), w.build(rule, nineTargets, "--nobuild", "//"+rule+":all"))
			used, infoErr := w.answer("info", "-c", "opt", "--repo_env=TF_ROCM_AMDGPU_TARGETS="+nineTargets, "used-heap-size-after-gc")
			var megabytes float64
			_, scanErr := fmt.Sscanf(used, "%fMB", &megabytes)
			if err := errors.Join(err, infoErr, scanErr); err != nil {
				return nil, err
			}
			heap[rule] = megabytes
		}
		if round == 0 {
			clear(w.times)
		}
	}
	ours, theirs := heap["hip_library"], heap["cc_library"]
	return []figure{
		ratio("time for nine GPUs / cc_library", w.median("hip_library"), w.median("cc_library"), atMost(2)),
		{"heap / cc_library", ours / theirs, "x", atMost(2.5), fmt.Sprintf("%g MB / %g MB", ours, theirs)},
	}, nil
}
