package main

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

var (
	//go:embed testdata/common.h
	commonHeader string
	//go:embed testdata/small.hip
	smallKernel string
)

const (
	twoTargets    = "gfx90a,gfx1100"
	threeTargets  = twoTargets + ",gfx942"
	smallFiles    = 24
	cmakeRounds   = 3
	warmingBuilds = 3
)

// Both sides have the same libraries: four of six files, 24 of one, and one of the heavy kernels.
const (
	librariesBuild = `load("@rules_rocm//rocm:defs.bzl", "hip_library")

[
    (
        [
            hip_library(name = "%s_%d" % (name, i), srcs = ["common.h"] + ["%d.hip" % (size * i + n) for n in range(size)], linkstatic = True, pch = pch)
            for i in range(24 // size)
        ],
        filegroup(name = name, srcs = ["%s_%d" % (name, i) for i in range(24 // size)]),
    )
    for name, size, pch in [("four", 6, None), ("four_pch", 6, "common.h"), ("single", 1, None)]
]

hip_library(name = "heavy", srcs = glob(["heavy_*.hip"]), linkstatic = True, pch = "heavy.h")
`
	librariesLists = `cmake_minimum_required(VERSION 3.21)
project(libraries LANGUAGES HIP)
set(CMAKE_HIP_FLAGS "-std=c++17 -O2 -DNDEBUG -fPIC")
add_custom_target(four)
add_custom_target(single)
foreach(n RANGE 23)
  math(EXPR i "${n} / 6")
  if(NOT TARGET four_${i})
    add_library(four_${i})
  endif()
  target_sources(four_${i} PRIVATE ${n}.hip)
  add_library(single_${n} ${n}.hip)
  add_dependencies(four four_${i})
  add_dependencies(single single_${n})
endforeach()
file(GLOB files heavy_*.hip)
add_library(heavy ${files})
`
)

// cmakeRace builds the same libraries with hip_library, and with CMake and Ninja.
type cmakeRace struct{ *workspace }

func benchCMake(scratch string) ([]figure, error) {
	w, err := newWorkspace(scratch, devenv.Compilers)
	if err != nil {
		return nil, err
	}
	defer w.bazel.Shutdown(w.dir)
	r := cmakeRace{w}
	// These warm the server, and are not timed. Java compiles its hot code during the first few.
	errs := []error{r.writeSources()}
	for range warmingBuilds {
		errs = append(errs, r.run("clean"), r.build("", twoTargets, "//:four_pch"))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	for round := range cmakeRounds {
		if err := r.round(round); err != nil {
			return nil, err
		}
	}
	compare := func(what, ours, theirs string, target bound) figure {
		return ratio(what+" / CMake", r.median(ours), r.median("cmake "+theirs), target)
	}
	return []figure{
		compare("clean build", "four", "four", atMost(0.6)),
		compare("clean build with pch", "four_pch", "four", untargeted),
		compare("clean build, 24 libraries", "single", "single", untargeted),
		compare("clean build, matrix product with pch", "heavy", "heavy", atMost(0.8)),
		compare("edit one file with pch", "edit", "edit", untargeted),
		compare("add a third GPU with pch", "add", "add", untargeted),
	}, nil
}

func (r cmakeRace) writeSources() error {
	errs := []error{
		r.write("BUILD.bazel", librariesBuild), r.write("CMakeLists.txt", librariesLists), r.write(".bazelignore", "ninja\n"),
		r.write("common.h", commonHeader), r.write("heavy.h", "#include <hip/hip_runtime.h>\n#include <hip/hip_fp16.h>\n"),
	}
	for i := range smallFiles {
		errs = append(errs, r.writeSmall(i, i))
	}
	for i := range kernelFiles {
		errs = append(errs, r.write(fmt.Sprintf("heavy_%d.hip", i), kernel))
	}
	return errors.Join(errs...)
}

func (r cmakeRace) writeSmall(file, number int) error {
	return r.write(fmt.Sprintf("%d.hip", file), strings.ReplaceAll(smallKernel, "NUMBER", fmt.Sprint(number)))
}

func (r cmakeRace) round(round int) error {
	errs := []error{os.RemoveAll(filepath.Join(r.dir, "ninja")), r.configure(twoTargets)}
	for _, name := range []string{"heavy", "single", "four", "four_pch"} {
		if name != "four_pch" {
			errs = append(errs, r.ninja(name, name))
		}
		errs = append(errs, r.run("clean"), r.build(name, twoTargets, "//:"+name))
	}
	return errors.Join(append(errs,
		r.writeSmall(0, smallFiles+round), r.ninja("edit", "four"), r.build("edit", twoTargets, "//:four_pch"),
		r.configure(threeTargets), r.ninja("add", "four"), r.build("add", threeTargets, "//:four_pch"),
		r.checkTargets(threeTargets, "ninja/libfour_0.a", "bazel-bin/libfour_pch_0.a"),
	)...)
}

func (r cmakeRace) configure(targets string) error {
	_, err := output(r.machine.Command(r.dir, nil, "cmake", "-G", "Ninja", "-B", "ninja", "-DCMAKE_HIP_ARCHITECTURES="+strings.ReplaceAll(targets, ",", ";")))
	return err
}

func (r cmakeRace) ninja(name, target string) error {
	return r.timed("cmake "+name, func() error {
		_, err := output(r.machine.Command(r.dir, nil, "ninja", "-C", "ninja", "-j2", target))
		return err
	})
}
