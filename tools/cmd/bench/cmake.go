package main

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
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
	smallFiles    = 24
	cmakeRounds   = 3
	warmingBuilds = 3
	// One file is quick, and so is built several times in each round.
	buildsOfOne = 3
)

// Both sides have the same libraries: one of a single file, and four of six files.
const (
	librariesBuild = `load("@rules_rocm//rocm:defs.bzl", "hip_library")

hip_library(name = "one", srcs = ["0.hip", "common.h"], linkstatic = True)

[hip_library(name = "four_%d" % i, srcs = ["common.h"] + ["%d.hip" % (6 * i + n) for n in range(6)], linkstatic = True) for i in range(4)]

filegroup(name = "four", srcs = ["four_%d" % i for i in range(4)])
`
	librariesLists = `cmake_minimum_required(VERSION 3.21)
project(libraries LANGUAGES HIP)
set(CMAKE_HIP_FLAGS "-std=c++17 -O2 -DNDEBUG -fPIC")
add_library(one 0.hip)
add_custom_target(four)
foreach(n RANGE 23)
  math(EXPR i "${n} / 6")
  if(NOT TARGET four_${i})
    add_library(four_${i})
  endif()
  target_sources(four_${i} PRIVATE ${n}.hip)
  add_dependencies(four four_${i})
endforeach()
`
)

// benchCMake builds small files with hip_library, and with CMake and Ninja.
func benchCMake(scratch string) ([]figure, error) {
	w, err := newWorkspace(scratch, devenv.Compilers)
	if err != nil {
		return nil, err
	}
	defer w.bazel.Shutdown(w.dir)
	errs := []error{w.write("BUILD.bazel", librariesBuild), w.write("CMakeLists.txt", librariesLists), w.write(".bazelignore", "ninja\n"), w.write("common.h", commonHeader)}
	for i := range smallFiles {
		errs = append(errs, w.write(fmt.Sprintf("%d.hip", i), strings.ReplaceAll(smallKernel, "NUMBER", fmt.Sprint(i))))
	}
	errs = append(errs, w.configureCMake("ninja"))
	// These warm the server, and are not timed. Java compiles its hot code during the first few.
	for range warmingBuilds {
		errs = append(errs, w.run("clean"), w.build("", twoTargets, "//:four"))
	}
	for range cmakeRounds {
		for _, name := range append(slices.Repeat([]string{"one"}, buildsOfOne), "four") {
			errs = append(errs, w.ninja("", "ninja", "clean"), w.ninja("cmake "+name, "ninja", name), w.run("clean"), w.build(name, twoTargets, "//:"+name))
		}
	}
	if err := errors.Join(append(errs, w.checkTargets(twoTargets, "ninja/libfour_0.a", "bazel-bin/libfour_0.a"))...); err != nil {
		return nil, err
	}
	return []figure{
		ratio("first build of one small file / CMake", w.median("one"), w.median("cmake one"), atMost(0.95)),
		ratio("24 small files, clean / CMake", w.median("four"), w.median("cmake four"), atMost(0.92)),
	}, nil
}

func (w *workspace) configureCMake(dir string, more ...string) error {
	argv := append([]string{"cmake", "-G", "Ninja", "-B", dir, "-DCMAKE_HIP_ARCHITECTURES=" + strings.ReplaceAll(twoTargets, ",", ";")}, more...)
	_, err := output(w.machine.Command(w.dir, nil, argv...))
	return err
}

// ninja times a build of Ninja's alone, without CMake's configure step.
func (w *workspace) ninja(name, dir string, targets ...string) error {
	return w.timed(name, func() error {
		_, err := output(w.machine.Command(w.dir, nil, append([]string{"ninja", "-C", dir, "-j2"}, targets...)...))
		return err
	})
}
