package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

const (
	ggmlKernels = "src/ggml-cuda"
	ggmlHeader  = "include/ggml.h"
	// ggmlStride picks ten of the files.
	ggmlStride = 14

	// llamaOptions are what llama.cpp's own build and toolchains_llvm add.
	llamaOptions = "-funsafe-math-optimizations -Xclang -fno-cxx-modules"

	// ggml's own build also turns that warning off.
	ggmlBuild = `load("@rules_rocm//rocm:defs.bzl", "hip_library")

[
    hip_library(
        name = name,
        srcs = """%s""".split(" ") + glob(["include/*.h", "src/*.h", "src/ggml-cuda/**/*.h", "src/ggml-cuda/*.cuh"]),
        copts = ["-Wno-unused-function", "-Iinclude", "-Isrc"] + copts,
        linkstatic = True,
        local_defines = ["GGML_USE_HIP"],
        deps = ["@local_config_rocm//rocm:hipblas"],
    )
    for name, copts in {"plain": [], "fast_math": ["` + llamaOptions + `"]}.items()
]

hip_library(name = "warming", srcs = ["warming.hip"], copts = ["-nogpuinc"])
`
	ggmlLists = `cmake_minimum_required(VERSION 3.21)
project(ggml LANGUAGES HIP)
set(CMAKE_HIP_FLAGS "-std=c++17 -O3 -DNDEBUG -fPIC -DGGML_USE_HIP ${MORE}")
set(files %s)
set_source_files_properties(${files} PROPERTIES LANGUAGE HIP)
add_library(ggml ${files})
target_include_directories(ggml PRIVATE include src)
`
)

// ggmlRace builds a share of a real project's kernels with hip_library, and with CMake and Ninja.
type ggmlRace struct {
	*workspace
	diskCache string
}

func benchGGML(scratch string) ([]figure, error) {
	r, err := newGGMLRace(scratch, "first")
	if err != nil {
		return nil, err
	}
	defer r.bazel.Shutdown(r.dir)
	err = errors.Join(r.configureCMake("plain"), r.configureCMake("fast_math", "-DMORE="+llamaOptions), r.buildBoth("clean", "plain"), r.buildBoth("clean", "fast_math"),
		r.declare("first"), r.buildBoth("declaration", "plain"), r.buildBoth("declaration", "fast_math"))
	if err != nil {
		return nil, err
	}
	heaviest, err := r.heaviestFile()
	if err != nil {
		return nil, err
	}
	if err := errors.Join(r.addKernel(heaviest), r.buildBoth("kernel", "plain")); err != nil {
		return nil, err
	}
	other, err := newGGMLRace(scratch, "second")
	if err != nil {
		return nil, err
	}
	defer other.bazel.Shutdown(other.dir)
	err = errors.Join(other.declare("second"), other.buildOurs("checkout", "plain"), r.checkTargets(twoTargets, "plain/libggml.a", "bazel-bin/libplain.a"))
	if err != nil {
		return nil, err
	}
	compare := func(what, work string, target bound) figure {
		return ratio(what+" / CMake", r.median(work), r.median("cmake "+work), target)
	}
	return []figure{
		compare("clean build", "clean plain", atMost(0.95)),
		compare("the same with fast math", "clean fast_math", untargeted),
		compare("a declaration in ggml.h", "declaration plain", atMost(0.35)),
		compare("the same with fast math", "declaration fast_math", atMost(0.35)),
		// The peer has no less to do in a new checkout.
		ratio("the declaration, new checkout / CMake", other.median("checkout plain"), r.median("cmake declaration plain"), atMost(0.38)),
		compare("a kernel in the heaviest file", "kernel plain", atMost(0.6)),
	}, nil
}

// newGGMLRace makes a checkout with a warm server and no outputs. All checkouts share the disk cache.
func newGGMLRace(scratch, name string) (ggmlRace, error) {
	sources, err := devenv.SidSources("ggml")
	if err != nil {
		return ggmlRace{}, err
	}
	w, err := newWorkspace(filepath.Join(scratch, name), devenv.Sid)
	if err != nil {
		return ggmlRace{}, err
	}
	files, err := ggmlFiles(sources)
	errs := []error{
		err, w.write("BUILD.bazel", fmt.Sprintf(ggmlBuild, files)), w.write("CMakeLists.txt", fmt.Sprintf(ggmlLists, files)),
		w.write(".bazelignore", "plain\nfast_math\n"), w.write("warming.hip", "int warming;\n"), w.write(".bazelrc", "build --copt=-O3 --cxxopt=-std=c++17\n"),
	}
	for _, dir := range []string{"include", "src"} {
		errs = append(errs, os.CopyFS(filepath.Join(w.dir, dir), os.DirFS(filepath.Join(sources, dir))))
	}
	for range warmingBuilds {
		errs = append(errs, w.build("", twoTargets, "//:warming"), w.build("", twoTargets, "--nobuild", "//:all"), w.run("clean"))
	}
	return ggmlRace{w, filepath.Join(scratch, "disk_cache")}, errors.Join(errs...)
}

// ggmlFiles returns the chosen sources, with spaces between them. Most of fattn-vec is no part of ggml's default build.
func ggmlFiles(sources string) (string, error) {
	var all, chosen []string
	err := fs.WalkDir(os.DirFS(sources), ggmlKernels, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".cu" && !strings.Contains(path, "fattn-vec") {
			all = append(all, path)
		}
		return err
	})
	slices.Sort(all)
	for i := ggmlStride - 1; i < len(all); i += ggmlStride {
		chosen = append(chosen, all[i])
	}
	return strings.Join(chosen, " "), err
}

func (r ggmlRace) declare(name string) error {
	return r.edit(ggmlHeader, func(text string) string {
		const before = "    GGML_API void    ggml_time_init("
		return strings.Replace(text, before, "    GGML_API void ggml_added_"+name+"(void);\n"+before, 1)
	})
}

func (r ggmlRace) addKernel(file string) error {
	return r.edit(file, func(text string) string { return text + "__global__ void added(float* x) { *x *= 2; }\n" })
}

func (r ggmlRace) edit(file string, change func(string) string) error {
	content, err := os.ReadFile(filepath.Join(r.dir, file))
	if changed := change(string(content)); err == nil && changed != string(content) {
		return r.write(file, changed)
	}
	return errors.Join(fmt.Errorf("%s cannot be edited as the benchmark expects", file), err)
}

// buildBoth times the same work on both sides. Ninja's directory has the name of our library.
func (r ggmlRace) buildBoth(work, library string) error {
	return errors.Join(r.ninja("cmake "+work+" "+library, library), r.buildOurs(work, library))
}

func (r ggmlRace) buildOurs(work, library string) error {
	return r.build(work+" "+library, twoTargets, "--disk_cache="+r.diskCache, "//:"+library)
}

// heaviestFile reads Ninja's log, whose lines start with a compile's start, its end, a time stamp and the object.
func (r ggmlRace) heaviestFile() (file string, err error) {
	log, err := os.ReadFile(filepath.Join(r.dir, "plain/.ninja_log"))
	longest := 0
	for line := range strings.Lines(string(log)) {
		fields := strings.Split(line, "\t")
		if len(fields) < 4 || !strings.HasSuffix(fields[3], ".cu.o") {
			continue
		}
		start, startErr := strconv.Atoi(fields[0])
		end, endErr := strconv.Atoi(fields[1])
		if err = errors.Join(err, startErr, endErr); end-start > longest {
			longest, file = end-start, strings.TrimSuffix(strings.TrimPrefix(fields[3], "CMakeFiles/ggml.dir/"), ".o")
		}
	}
	return file, err
}
