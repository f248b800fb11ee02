package modelapt

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// line returns a package as for Control. Every one of AMD's needs the C library.
func line(name, version string, depends ...string) string {
	return fmt.Sprintf("%s %s; Depends: %s", name, version, strings.Join(append(depends, "libc6"), ", "))
}

// ByLibrary returns a model of AMD's packages of a release from 6.4 to 7.2, each a line as for Control. Their
// dependencies are those that public lock files of 7.2.2 show, and else those of each library's CMakeLists.txt.
func ByLibrary(version string) []string {
	var lines []string
	add := func(name, depends string) {
		lines = append(lines, line(name, version, append(strings.Fields(depends), "rocm-core")...))
	}
	lines = append(lines,
		line("rocm-core", version, "python3"),
		line("hsa-rocr-dev", version, "hsa-rocr", "rocm-core")+"; Provides: hsakmt-roct-dev, hsakmt-roct")
	for name, depends := range map[string]string{
		"rocm-llvm": "", "rocm-device-libs": "", "hipcc": "rocm-llvm", "comgr": "", "rocminfo": "hsa-rocr", "hipify-clang": "perl",
		"hsa-rocr": "rocprofiler-register libnuma1", "hsa-amd-aqlprofile": "hsa-rocr", "rocprofiler-register": "",
		"hip-runtime-amd": "hsa-rocr comgr rocminfo rocprofiler-register", "hip-dev": "hipcc rocm-llvm hsa-rocr-dev hip-runtime-amd",
		"rocprofiler-sdk": "rocprofiler-sdk-roctx", "rocprofiler-sdk-roctx": "rocprofiler-register", "rocm-smi-lib": "", "amd-smi-lib": "",
		"hipblas-common-dev": "", "rocwmma-dev": "", "rocprim-dev": "", "hipcub-dev": "rocprim-dev", "rocthrust-dev": "rocprim-dev",
		"composablekernel-dev": "", "rocshmem-dev": "",
	} {
		add(name, depends)
	}
	for library, depends := range map[string]string{
		"rocblas": "hip-runtime-amd hipblaslt roctracer", "hipblas": "rocblas rocsolver", "hipblaslt": "roctracer",
		"rocsparse": "hip-runtime-amd rocblas", "hipsparse": "rocsparse", "hipsparselt": "hipsparse", "rocsolver": "rocblas", "hipsolver": "rocsolver",
		"rocalution": "rocblas rocsparse rocrand", "hiptensor": "", "rocfft": "", "hipfft": "rocfft", "rocrand": "", "hiprand": "rocrand",
		"miopen-hip": "hip-runtime-amd comgr rocblas hipblaslt rocrand roctracer", "rccl": "hip-runtime-amd rocm-smi-lib", "roctracer": "",
		"rocdecode": "hip-runtime-amd", "rocjpeg": "hip-runtime-amd", "rpp": "hip-runtime-amd",
	} {
		add(library, depends)
		add(library+"-dev", library)
	}
	slices.Sort(lines)
	return lines
}

// groups are those of TheRock's package.json, with what it says that each depends on.
var groups = map[string]string{
	"sysdeps": "", "base": "runtime", "llvm": "sysdeps runtime", "llvm-dev": "sysdeps llvm", "runtime": "sysdeps base llvm",
	"runtime-dev": "sysdeps runtime llvm-dev", "profiler-base": "runtime sysdeps", "amdsmi": "sysdeps", "hipify": "",
	"math-common": "", "hipblas-common-dev": "", "ccl-dev": "", "rocshmem": "base", "rocshmem-dev": "rocshmem",
	"decode": "runtime sysdeps", "decode-dev": "decode", "jpeg": "runtime sysdeps", "jpeg-dev": "jpeg", "rpp": "runtime sysdeps", "rpp-dev": "rpp",
	"hipfile": "runtime sysdeps", "hipfile-dev": "hipfile", "threads": "runtime sysdeps",
}

var ofTheSystem = map[string][]string{"base": {"python3"}, "llvm": {"libstdc++-11-dev | libstdc++-13-dev"}}

// splitGroups have a -host package, a -dev package and one for each GPU.
var splitGroups = map[string]string{
	"blas": "runtime solver profiler-base", "solver": "math-common sparse blas", "sparse": "blas profiler-base runtime",
	"fft": "runtime sysdeps", "rand": "runtime", "rocalution": "blas sparse rand runtime", "hiptensor": "runtime", "ck": "",
	"dnn": "runtime profiler-base blas sysdeps", "rccl": "base amdsmi profiler-base",
}

// ByGroup returns a model of AMD's packages from 7.14, each a line as for Control. Their names and dependencies
// follow the packaging scripts of AMD's TheRock. dnn and rccl have no package for the last of gpus.
func ByGroup(series, version string, gpus ...string) []string {
	var lines []string
	add := func(name string, depends ...string) { lines = append(lines, line(name, version, depends...)) }
	name := func(group string) string { return "amdrocm-" + group + series }
	// Only the packages that stand for others ask for one version.
	pinned := func(name string) string { return name + " (= " + version + ")" }
	hasGPU := func(group, gpu string) bool { return group != "dnn" && group != "rccl" || gpu != gpus[len(gpus)-1] }

	for _, group := range slices.Sorted(maps.Keys(groups)) {
		depends := slices.Clone(ofTheSystem[group])
		for _, other := range strings.Fields(groups[group]) {
			depends = append(depends, name(other))
		}
		add(name(group), depends...)
		add("amdrocm-"+group, pinned(name(group)))
	}
	core := map[string][]string{}
	for _, group := range slices.Sorted(maps.Keys(splitGroups)) {
		var plain, split []string
		for _, other := range strings.Fields(splitGroups[group]) {
			if _, isSplit := splitGroups[other]; isSplit {
				split = append(split, name(other))
			} else {
				plain = append(plain, name(other))
			}
		}
		// Neither of these two depends on a library that is split.
		add(name(group+"-host"), plain...)
		add(name(group + "-dev"))
		all := []string{pinned(name(group + "-host"))}
		for _, gpu := range gpus {
			if !hasGPU(group, gpu) {
				continue
			}
			depends := []string{name(group + "-host")}
			for _, other := range split {
				depends = append(depends, other+"-"+gpu)
			}
			add(name(group)+"-"+gpu, depends...)
			all, core[gpu] = append(all, pinned(name(group)+"-"+gpu)), append(core[gpu], pinned(name(group)+"-"+gpu))
		}
		add(name(group), all...)
		add("amdrocm-"+group, pinned(name(group)))
	}
	// These are the names that AMD tells users to install.
	var everyGPU []string
	for _, gpu := range gpus {
		add(name("core")+"-"+gpu, append(core[gpu], pinned(name("runtime")), pinned(name("hipify")))...)
		add("amdrocm"+series+"-"+gpu, pinned(name("core")+"-"+gpu))
		everyGPU = append(everyGPU, pinned("amdrocm"+series+"-"+gpu))
	}
	add("amdrocm"+series, everyGPU...)
	return lines
}
