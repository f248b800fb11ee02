package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestBinariesTravel(t *testing.T) {
	slow(t)
	p := newProject(t, onHost(t), "kernel", "shared")
	found, away := probe(t, p.machine), tempDir(t)
	prefix := filepath.Join(tempDir(t), "rocm")
	found.copyRuntime(t, prefix, "hiprand", "rocrand")
	// As TheRock bundles its own, this install brings a library that the system has too.
	const bundled = "libnuma"
	needs := found.needsOf(t, found.Components["hsa_runtime"].Library, found.Components["hip_runtime"].Library)
	found.copyInto(t, filepath.Join(prefix, "lib/rocm_sysdeps/lib"), needs[slices.IndexFunc(needs, func(path string) bool { return strings.Contains(path, bundled) })])
	p.env = append(p.env, "ROCM_PATH="+prefix, "TF_ROCM_AMDGPU_TARGETS=gfx90a")
	load := func(t *testing.T, library string) map[string]string {
		output := p.launch(t, "gfx90a", "LD_DEBUG=libs", "LIBRARY="+library, p.path("bazel-bin/shared/load"))
		mentions(t, output, sine)
		return loadedLibraries(t, output)
	}
	libraries := []string{"libby_binary.so", "libby_rule.so", "_native.so"}

	t.Run("system: shared libraries find the install", func(t *testing.T) {
		p.bazel(t, "build", "//shared:all")
		for _, name := range libraries {
			loadedFrom(t, load(t, p.path("bazel-bin/shared/"+name)), prefix, "libamdhip64", "libhsa-runtime64", "libamd_comgr", bundled)
		}
		output := p.launch(t, "gfx90a", "LD_DEBUG=libs", p.path("bazel-bin/shared/user"))
		mentions(t, output, sine)
		loadedFrom(t, loadedLibraries(t, output), prefix, "libamdhip64")
	})
	t.Run("link_only: a library in a wheel", func(t *testing.T) {
		p.bazel(t, "build", "--@local_config_rocm//rocm:rocm_path_type=link_only", "//shared:all", "//:random", "//:cpu")
		equal(t, "the rpaths of a program", len(rpathsOf(t, p.path("bazel-bin/random"))), 0)
		for _, name := range []string{"random", "cpu", "shared/_native.so"} {
			omits(t, readFile(t, p.path("bazel-bin/"+name)), scratch, "_solib")
		}
		site := tempDir(t)
		core, math := filepath.Join(site, "_rocm_sdk_core"), filepath.Join(site, "_rocm_sdk_libraries_gfx94X_dcgpu")
		found.copyInto(t, core, filepath.Join(prefix, "lib"))
		check(t, os.MkdirAll(filepath.Join(math, "lib"), 0o755))
		for _, name := range []string{"hiprand", "rocrand"} {
			file := filepath.Join("lib", found.Components[name].Soname)
			check(t, os.Rename(filepath.Join(core, file), filepath.Join(math, file)))
		}
		for _, place := range []string{"plugin", "plugins/deep"} {
			found.copyInto(t, filepath.Join(site, place), p.path("bazel-bin/shared/_native.so"))
			loaded := load(t, filepath.Join(site, place, "_native.so"))
			loadedFrom(t, loaded, core, "libamdhip64", "libhsa-runtime64")
			loadedFrom(t, loaded, filepath.Join(core, "lib/rocm_sysdeps/lib"), bundled)
			loadedFrom(t, loaded, math, "libhiprand", "librocrand")
		}
	})
	t.Run("hermetic: a copy outlives the install", func(t *testing.T) {
		p.bazel(t, "build", hermetic, "//:random", "//shared:all")
		for _, name := range libraries {
			loadedFrom(t, load(t, p.path("bazel-bin/shared/"+name)), p.path("bazel-bin"), "libamdhip64", "libhsa-runtime64", bundled)
		}
		omits(t, readFile(t, p.path("bazel-bin/random")), scratch)
		found.copyInto(t, away, p.path("bazel-bin/random"), p.path("bazel-bin/random.runfiles"))
		check(t, os.RemoveAll(prefix))

		mentions(t, p.launch(t, "gfx90a", filepath.Join(away, "random")), sine)
		output := p.start(t, filepath.Join(away, "random"), "LD_DEBUG=libs")
		mentions(t, output, "hipRAND says 0")
		loaded := loadedLibraries(t, output)
		loadedFrom(t, loaded, away, "libamdhip64", "libhsa-runtime64", "libamd_comgr", "libhiprand", "librocrand", bundled)
		for stem := range loaded {
			if !slices.Contains(runtimeLibraries, stem) {
				loadedFrom(t, loaded, away, stem)
			}
		}
	})
}

// No real install here has data in the forms of newer releases, so this rocBLAS is a model.
func TestKernelDataOfNewerLayouts(t *testing.T) {
	slow(t)
	p := newProject(t, onHost(t))
	prefix := tempDir(t)
	probe(t, p.machine).copyRuntime(t, prefix)
	writeFile(t, filepath.Join(prefix, "include/rocblas/rocblas.h"), "")
	p.run(t, "gcc", "-shared", "-x", "c", "/dev/null", "-Wl,-soname,librocblas.so.5", "-o", filepath.Join(prefix, "lib/librocblas.so.5"))
	addPackSection(t, filepath.Join(prefix, "lib/librocblas.so.5"),
		"../.kpack/blas_lib_@GFXARCH@.kpack", "../.kpack/blas_lib_gfx103X.kpack", "../.kpack/blas_lib_gfx110X.kpack")
	wanted := []string{
		".kpack/blas_lib_gfx103X.kpack", ".kpack/blas_lib_gfx90a.kpack",
		"lib/rocblas/library/TensileManifest.txt", "lib/rocblas/library/gfx90a/Kernels.so-000-gfx90a-xnack-.hsaco", "lib/rocblas/library/gfx90a/index.dat",
	}
	for _, name := range append(wanted, ".kpack/blas_lib_gfx110X.kpack", ".kpack/fft_lib_gfx90a.kpack", "lib/rocblas/library/gfx908/index.dat") {
		writeFile(t, filepath.Join(prefix, name), "")
	}
	p.write(t, "main.cc", "int main() {}\n")
	p.write(t, "BUILD.bazel", `load("@rules_cc//cc:defs.bzl", "cc_binary")
cc_binary(name = "main", srcs = ["main.cc"], deps = ["@local_config_rocm//rocm:rocblas"])`)
	p.bazel(t, "build", hermetic, pinTwo, "--repo_env=ROCM_PATH="+prefix, "//:main")

	libraries, err := filepath.Glob(p.path("bazel-bin/main.runfiles/_main/_solib*/*/lib/librocblas.so.5"))
	check(t, err)
	equal(t, "the copies of the library", len(libraries), 1)
	carried := p.run(t, "find", "-L", filepath.Dir(filepath.Dir(libraries[0])), "-type", "f", "-empty", "-printf", "%P\n")
	equal(t, "the data", slices.Sorted(slices.Values(strings.Fields(carried))), wanted)
}

var dataForGPU = regexp.MustCompile(`(?m)^data .*(gfx[0-9a-f]+)`)

func TestKernelDataTravels(t *testing.T) {
	slow(t)
	p := newProject(t, onSid(t), "travel")
	const report = "deep/in/the/tree/report"
	carries := func(t *testing.T, output string, gpus ...string) {
		t.Helper()
		mentions(t, output, "HIPBLAS_STATUS_SUCCESS", "fallback.dat")
		omits(t, output, " from /usr/", " from /lib/")
		var have []string
		for _, match := range dataForGPU.FindAllStringSubmatch(output, -1) {
			have = append(have, match[1])
		}
		slices.Sort(have)
		equal(t, "the GPUs with kernel files", slices.Compact(have), gpus)
		for _, gpu := range gpus {
			mentions(t, output, "TensileLibrary_lazy_"+gpu+".dat")
		}
	}
	with := func(command string, args ...string) []string {
		return append([]string{command, hermetic, pinTwo}, args...)
	}

	t.Run("bazel test", func(t *testing.T) {
		carries(t, p.bazel(t, with("test", "--test_output=all", "//:direct")...), "gfx1030", "gfx90a")
	})
	t.Run("as another test's data", func(t *testing.T) {
		carries(t, p.bazel(t, with("test", "--test_output=all", "//:outer")...), "gfx1030", "gfx90a")
	})
	t.Run("without runfile links", func(t *testing.T) {
		p.bazel(t, with("build", "--nobuild_runfile_links", "//deep/...")...)
		carries(t, p.start(t, p.path("bazel-bin/"+report)), "gfx1030", "gfx90a")
	})
	t.Run("bazel run", func(t *testing.T) {
		carries(t, p.bazel(t, with("run", "//deep/in/the/tree:report")...), "gfx1030", "gfx90a")
	})
	t.Run("for a rule's own targets too", func(t *testing.T) {
		for _, test := range []string{"outer", "beside"} {
			carries(t, p.bazel(t, "test", hermetic, pinOne, "--test_output=all", "//own:"+test), "gfx1030", "gfx90a")
		}
		p.bazel(t, "build", hermetic, pinOne, "//own:all", "//:direct")
		for name, want := range map[string]bool{"own/program": true, "own/beside": true, "own/loads": true, "own/no_library": false, "direct": false} {
			manifest := readFile(t, p.path("bazel-bin/"+name+".runfiles_manifest"))
			equal(t, name+" has kernels for gfx1030", strings.Contains(manifest, "TensileLibrary_lazy_gfx1030.dat"), want)
			omits(t, manifest, "gfx906")
		}
		omits(t, p.answer(t, "cquery", hermetic, pinOne, "deps(//:direct)"), "_other_kernels")
	})
	t.Run("from bazel-bin, after the flag changed the targets", func(t *testing.T) {
		p.bazel(t, with("build", "--@rules_rocm//rocm:amdgpu_targets=gfx906", "//deep/...")...)
		carries(t, p.start(t, p.path("bazel-bin/"+report)), "gfx906")
	})
}
