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

	// ggml's own build also turns that warning off.
	ggmlBuild = `load("@rules_rocm//rocm:defs.bzl", "hip_library")

[
    hip_library(
        name = name,
        srcs = """%s""".split(" ") + glob(["include/*.h", "src/*.h", "src/ggml-cuda/**/*.h", "src/ggml-cuda/*.cuh"]),
        copts = ["-Wno-unused-function", "-Iinclude", "-Isrc"],
        linkstatic = True,
        local_defines = ["GGML_USE_HIP"],
        pch = pch,
        deps = ["@local_config_rocm//rocm:hipblas"],
    )
    for name, pch in {"with_pch": "src/ggml-cuda/common.cuh", "without_pch": None}.items()
]

hip_library(name = "warming", srcs = ["warming.hip"], copts = ["-nogpuinc"], features = ["-hip_pch"])
`
	ggmlLists = `cmake_minimum_required(VERSION 3.21)
project(ggml LANGUAGES HIP)
set(CMAKE_HIP_FLAGS "-std=c++17 -O3 -DNDEBUG -fPIC -DGGML_USE_HIP")
set(files %s)
set_source_files_properties(${files} PROPERTIES LANGUAGE HIP)
add_library(ggml ${files})
target_include_directories(ggml PRIVATE include src)
`
)

// ggmlRace builds a share of a real project's kernels with hip_library, and with CMake and Ninja.
type ggmlRace struct {
	*workspace
	diskCache, ccacheDir string
}

func benchGGML(scratch string) ([]figure, error) {
	r, err := newGGMLRace(scratch, "first")
	if err != nil {
		return nil, err
	}
	defer r.bazel.Shutdown(r.dir)
	err = errors.Join(r.configure("ninja"), r.configure("ccache", "-DCMAKE_HIP_COMPILER_LAUNCHER=ccache"), r.buildAll("clean", "with_pch", "without_pch"))
	if err != nil {
		return nil, err
	}
	if err := errors.Join(r.declare("first"), r.buildAll("declaration", "with_pch", "without_pch")); err != nil {
		return nil, err
	}
	heaviest, err := r.heaviestFile()
	if err != nil {
		return nil, err
	}
	if err := errors.Join(r.prepend(heaviest, "// A comment.\n"), r.buildAll("comment", "with_pch")); err != nil {
		return nil, err
	}
	other, err := newGGMLRace(scratch, "second")
	if err != nil {
		return nil, err
	}
	defer other.bazel.Shutdown(other.dir)
	err = errors.Join(other.declare("second"), other.buildOurs("checkout", "with_pch"), r.checkTargets(twoTargets, "ninja/libggml.a", "bazel-bin/libwith_pch.a"))
	if err != nil {
		return nil, err
	}

	figures := []figure{
		ratio("clean build / CMake", r.median("clean with_pch"), r.median("clean ninja"), atMost(0.7)),
		ratio("clean build, no pch / CMake", r.median("clean without_pch"), r.median("clean ninja"), untargeted),
	}
	for _, peer := range []struct{ name, dir string }{{"CMake", "ninja"}, {"ccache", "ccache"}} {
		declaration := r.median("declaration " + peer.dir)
		figures = append(figures,
			ratio("a declaration in ggml.h / "+peer.name, r.median("declaration with_pch"), declaration, atMost(0.25)),
			ratio("the same, no pch / "+peer.name, r.median("declaration without_pch"), declaration, atMost(0.55)),
			ratio("a comment in the heaviest file / "+peer.name, r.median("comment with_pch"), r.median("comment "+peer.dir), atMost(0.25)),
			// The peer has no less to do in a new checkout.
			ratio("a declaration, new checkout / "+peer.name, other.median("checkout with_pch"), declaration, atMost(0.35)),
		)
	}
	return figures, nil
}

// newGGMLRace makes a checkout with a warm server and no outputs. All checkouts share the caches.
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
		w.write(".bazelignore", "ninja\nccache\n"), w.write("warming.hip", "int warming;\n"), w.write(".bazelrc", "build --copt=-O3 --cxxopt=-std=c++17\n"),
	}
	for _, dir := range []string{"include", "src"} {
		errs = append(errs, os.CopyFS(filepath.Join(w.dir, dir), os.DirFS(filepath.Join(sources, dir))))
	}
	for range warmingBuilds {
		errs = append(errs, w.build("", twoTargets, "//:warming"), w.build("", twoTargets, "--nobuild", "//:all"), w.run("clean"))
	}
	return ggmlRace{w, filepath.Join(scratch, "disk_cache"), filepath.Join(scratch, "ccache")}, errors.Join(errs...)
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

func (r ggmlRace) prepend(file, line string) error {
	return r.edit(file, func(text string) string { return line + text })
}

func (r ggmlRace) edit(file string, change func(string) string) error {
	content, err := os.ReadFile(filepath.Join(r.dir, file))
	if changed := change(string(content)); err == nil && changed != string(content) {
		return r.write(file, changed)
	}
	return errors.Join(fmt.Errorf("%s cannot be edited as the benchmark expects", file), err)
}

// buildAll times the same work with both peers and each of our libraries.
func (r ggmlRace) buildAll(work string, libraries ...string) error {
	errs := []error{r.ninja(work, "ninja")}
	for _, library := range libraries {
		errs = append(errs, r.buildOurs(work, library))
	}
	return errors.Join(append(errs, r.ninja(work, "ccache"))...)
}

func (r ggmlRace) buildOurs(work, library string) error {
	if work == "clean" && library == "without_pch" {
		// The first library has left the shared precompiled headers in the disk cache and in the outputs.
		return errors.Join(r.run("clean"), r.build(work+" "+library, twoTargets, "//:"+library), r.build("", twoTargets, "--disk_cache="+r.diskCache, "//:with_pch"))
	}
	return r.build(work+" "+library, twoTargets, "--disk_cache="+r.diskCache, "//:"+library)
}

func (r ggmlRace) configure(dir string, more ...string) error {
	return r.runPeer(append([]string{"cmake", "-G", "Ninja", "-B", dir, "-DCMAKE_HIP_ARCHITECTURES=" + strings.ReplaceAll(twoTargets, ",", ";")}, more...)...)
}

func (r ggmlRace) ninja(work, dir string) error {
	return r.timed(work+" "+dir, func() error { return r.runPeer("ninja", "-C", dir, "-j2") })
}

func (r ggmlRace) runPeer(argv ...string) error {
	_, err := output(r.machine.Command(r.dir, []string{"CCACHE_DIR=" + r.ccacheDir}, argv...))
	return err
}

// heaviestFile reads Ninja's log, whose lines start with a compile's start, its end, a time stamp and the object.
func (r ggmlRace) heaviestFile() (file string, err error) {
	log, err := os.ReadFile(filepath.Join(r.dir, "ninja/.ninja_log"))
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
