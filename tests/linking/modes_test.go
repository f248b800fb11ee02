package linking

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

func TestBinariesTravel(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnHost(t), "kernel", "shared")
	found, away := harness.Probe(t, p.Machine), harness.TempDir(t)
	prefix := filepath.Join(harness.TempDir(t), "rocm")
	found.CopyRuntime(t, prefix, "hiprand", "rocrand")
	// As TheRock bundles its own, this install brings a library that the system has too.
	const bundled = "libnuma"
	needs := found.NeedsOf(t, found.Components["hsa_runtime"].Library, found.Components["hip_runtime"].Library)
	found.CopyInto(t, filepath.Join(prefix, "lib/rocm_sysdeps/lib"), needs[slices.IndexFunc(needs, func(path string) bool { return strings.Contains(path, bundled) })])
	p.Env = append(p.Env, "ROCM_PATH="+prefix, "TF_ROCM_AMDGPU_TARGETS=gfx90a")
	load := func(t *testing.T, library string) map[string]string {
		output := p.Launch(t, "gfx90a", "LD_DEBUG=libs", "LIBRARY="+library, p.Path("bazel-bin/shared/load"))
		check.Mentions(t, output, harness.Sine)
		return harness.LoadedLibraries(t, output)
	}
	libraries := []string{"libby_binary.so", "libby_rule.so", "_native.so"}

	t.Run("system: shared libraries find the install", func(t *testing.T) {
		p.Bazel(t, "build", "//shared:all")
		for _, name := range libraries {
			harness.LoadedFrom(t, load(t, p.Path("bazel-bin/shared/"+name)), prefix, "libamdhip64", "libhsa-runtime64", "libamd_comgr", bundled)
		}
		output := p.Launch(t, "gfx90a", "LD_DEBUG=libs", p.Path("bazel-bin/shared/user"))
		check.Mentions(t, output, harness.Sine)
		harness.LoadedFrom(t, harness.LoadedLibraries(t, output), prefix, "libamdhip64")
	})
	t.Run("link_only: a library in a wheel", func(t *testing.T) {
		p.Bazel(t, "build", "--@local_config_rocm//rocm:rocm_path_type=link_only", "//shared:all", "//:random", "//:cpu")
		check.Equal(t, "the rpaths of a program", len(harness.RpathsOf(t, p.Path("bazel-bin/random"))), 0)
		for _, name := range []string{"random", "cpu", "shared/_native.so"} {
			check.Omits(t, harness.ReadFile(t, p.Path("bazel-bin/"+name)), harness.Scratch, "_solib")
		}
		site := harness.TempDir(t)
		core, math := filepath.Join(site, "_rocm_sdk_core"), filepath.Join(site, "_rocm_sdk_libraries_gfx94X_dcgpu")
		found.CopyInto(t, core, filepath.Join(prefix, "lib"))
		check.NoError(t, os.MkdirAll(filepath.Join(math, "lib"), 0o755))
		for _, name := range []string{"hiprand", "rocrand"} {
			file := filepath.Join("lib", found.Components[name].Soname)
			check.NoError(t, os.Rename(filepath.Join(core, file), filepath.Join(math, file)))
		}
		for _, place := range []string{"plugin", "plugins/deep"} {
			found.CopyInto(t, filepath.Join(site, place), p.Path("bazel-bin/shared/_native.so"))
			loaded := load(t, filepath.Join(site, place, "_native.so"))
			harness.LoadedFrom(t, loaded, core, "libamdhip64", "libhsa-runtime64")
			harness.LoadedFrom(t, loaded, filepath.Join(core, "lib/rocm_sysdeps/lib"), bundled)
			harness.LoadedFrom(t, loaded, math, "libhiprand", "librocrand")
		}
	})
	t.Run("hermetic: a copy outlives the install", func(t *testing.T) {
		p.Bazel(t, "build", harness.Hermetic, "//:random", "//shared:all")
		for _, name := range libraries {
			harness.LoadedFrom(t, load(t, p.Path("bazel-bin/shared/"+name)), p.Path("bazel-bin"), "libamdhip64", "libhsa-runtime64", bundled)
		}
		check.Omits(t, harness.ReadFile(t, p.Path("bazel-bin/random")), harness.Scratch)
		found.CopyInto(t, away, p.Path("bazel-bin/random"), p.Path("bazel-bin/random.runfiles"))
		check.NoError(t, os.RemoveAll(prefix))

		// These stand for another ROCm's libraries. No program could start on the empty ones.
		other := harness.TempDir(t)
		for _, name := range []string{"hip_runtime", "hsa_runtime", "amd_comgr"} {
			p.Run(t, "gcc", "-shared", "-x", "c", "/dev/null", "-o", filepath.Join(other, found.Components[name].Soname))
		}
		check.NoError(t, os.Symlink(found.Components["rocrand"].Library, filepath.Join(other, found.Components["rocrand"].Soname)))
		misleading := "LD_LIBRARY_PATH=" + other
		check.Mentions(t, p.Launch(t, "gfx90a", misleading, filepath.Join(away, "random")), harness.Sine)
		check.Omits(t, p.Run(t, "env", misleading, harness.Program, "inspect", "--json", filepath.Join(away, "random")), other)
		output := p.Start(t, filepath.Join(away, "random"), misleading, "LD_DEBUG=libs")
		check.Mentions(t, output, "hipRAND says 0")
		loaded := harness.LoadedLibraries(t, output)
		harness.LoadedFrom(t, loaded, away, "libamdhip64", "libhsa-runtime64", "libamd_comgr", "libhiprand", "librocrand", bundled)
		for stem := range loaded {
			if !slices.Contains(harness.RuntimeLibraries, stem) {
				harness.LoadedFrom(t, loaded, away, stem)
			}
		}
	})
}

// No real install here has data in the forms of newer releases, so this rocBLAS is a model.
func TestKernelDataOfNewerLayouts(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnHost(t))
	prefix := harness.TempDir(t)
	harness.Probe(t, p.Machine).CopyRuntime(t, prefix)
	harness.WriteFile(t, filepath.Join(prefix, "include/rocblas/rocblas.h"), "")
	p.Run(t, "gcc", "-shared", "-x", "c", "/dev/null", "-Wl,-soname,librocblas.so.5", "-o", filepath.Join(prefix, "lib/librocblas.so.5"))
	harness.AddPackSection(t, filepath.Join(prefix, "lib/librocblas.so.5"),
		"../.kpack/blas_lib_@GFXARCH@.kpack", "../.kpack/blas_lib_gfx103X.kpack", "../.kpack/blas_lib_gfx110X.kpack")
	wanted := []string{
		".kpack/blas_lib_gfx103X.kpack", ".kpack/blas_lib_gfx90a.kpack",
		"lib/rocblas/library/TensileManifest.txt", "lib/rocblas/library/gfx90a/Kernels.so-000-gfx90a-xnack-.hsaco", "lib/rocblas/library/gfx90a/index.dat",
	}
	for _, name := range append(wanted, ".kpack/blas_lib_gfx110X.kpack", ".kpack/fft_lib_gfx90a.kpack", "lib/rocblas/library/gfx908/index.dat") {
		harness.WriteFile(t, filepath.Join(prefix, name), "")
	}
	p.Write(t, "main.cc", "int main() {}\n")
	p.Write(t, "BUILD.bazel", `load("@rules_cc//cc:defs.bzl", "cc_binary")
cc_binary(name = "main", srcs = ["main.cc"], deps = ["@local_config_rocm//rocm:rocblas"])`)
	p.Bazel(t, "build", harness.Hermetic, harness.PinTwo, "--repo_env=ROCM_PATH="+prefix, "//:main")

	libraries, err := filepath.Glob(p.Path("bazel-bin/main.runfiles/_main/_solib*/*/lib/librocblas.so.5"))
	check.NoError(t, err)
	check.Equal(t, "the copies of the library", len(libraries), 1)
	carried := p.Run(t, "find", "-L", filepath.Dir(filepath.Dir(libraries[0])), "-type", "f", "-empty", "-printf", "%P\n")
	check.Equal(t, "the data", slices.Sorted(slices.Values(strings.Fields(carried))), wanted)
}

var dataForGPU = regexp.MustCompile(`(?m)^data .*(gfx[0-9a-f]+)`)

func TestKernelDataTravels(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnSid(t), "travel")
	const report = "deep/in/the/tree/report"
	carries := func(t *testing.T, output string, gpus ...string) {
		t.Helper()
		check.Mentions(t, output, "HIPBLAS_STATUS_SUCCESS", "fallback.dat")
		check.Omits(t, output, " from /usr/", " from /lib/")
		var have []string
		for _, match := range dataForGPU.FindAllStringSubmatch(output, -1) {
			have = append(have, match[1])
		}
		slices.Sort(have)
		check.Equal(t, "the GPUs with kernel files", slices.Compact(have), gpus)
		for _, gpu := range gpus {
			check.Mentions(t, output, "TensileLibrary_lazy_"+gpu+".dat")
		}
	}
	with := func(command string, args ...string) []string {
		return append([]string{command, harness.Hermetic, harness.PinTwo}, args...)
	}

	t.Run("bazel test", func(t *testing.T) {
		carries(t, p.Bazel(t, with("test", "--test_output=all", "//:direct")...), "gfx1030", "gfx90a")
	})
	t.Run("as another test's data", func(t *testing.T) {
		carries(t, p.Bazel(t, with("test", "--test_output=all", "//:outer")...), "gfx1030", "gfx90a")
	})
	t.Run("without runfile links", func(t *testing.T) {
		p.Bazel(t, with("build", "--nobuild_runfile_links", "//deep/...")...)
		carries(t, p.Start(t, p.Path("bazel-bin/"+report)), "gfx1030", "gfx90a")
	})
	t.Run("bazel run", func(t *testing.T) {
		carries(t, p.Bazel(t, with("run", "//deep/in/the/tree:report")...), "gfx1030", "gfx90a")
	})
	t.Run("for a rule's own targets too", func(t *testing.T) {
		for _, test := range []string{"outer", "beside"} {
			carries(t, p.Bazel(t, "test", harness.Hermetic, harness.PinOne, "--test_output=all", "//own:"+test), "gfx1030", "gfx90a")
		}
		p.Bazel(t, "build", harness.Hermetic, harness.PinOne, "//own:all", "//:direct")
		for name, want := range map[string]bool{"own/program": true, "own/beside": true, "own/loads": true, "own/no_library": false, "direct": false} {
			manifest := harness.ReadFile(t, p.Path("bazel-bin/"+name+".runfiles_manifest"))
			check.Equal(t, name+" has kernels for gfx1030", strings.Contains(manifest, "TensileLibrary_lazy_gfx1030.dat"), want)
			check.Omits(t, manifest, "gfx906")
		}
		check.Omits(t, p.Answer(t, "cquery", harness.Hermetic, harness.PinOne, "deps(//:direct)"), "_other_kernels")
	})
	t.Run("from bazel-bin, after the flag changed the targets", func(t *testing.T) {
		p.Bazel(t, with("build", "--@rules_rocm//rocm:amdgpu_targets=gfx906", "//deep/...")...)
		carries(t, p.Start(t, p.Path("bazel-bin/"+report)), "gfx906")
	})
}
