package catalog

import (
	"regexp"
	"runtime"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/version"
)

// DebianArchitecture is Debian's name for this machine's CPU.
var DebianArchitecture = map[string]string{"amd64": "amd64", "arm64": "arm64", "ppc64le": "ppc64el", "riscv64": "riscv64"}[runtime.GOARCH]

// Packaging is how a component is packaged. A name is empty where a scheme has no package for it.
type Packaging struct {
	// Group is the G of AMD's amdrocm-G packages, from 7.14.
	Group string
	// AMD is its development package up to 7.2, and Debian that of Debian and Ubuntu. Each brings the library.
	AMD, Debian string
}

// Compiler stands in Packages for clang, its tools and the device libraries.
const Compiler = "compiler"

// Packages has a row for Compiler and for each component.
var Packages = map[string]Packaging{
	Compiler:                {"llvm", "rocm-llvm", "hipcc"},
	HIP:                     {"runtime", "hip-dev", "libamdhip64-dev"},
	"hiprtc":                {"runtime", "hip-dev", "libamdhip64-dev"},
	HSA:                     {"runtime", "hsa-rocr-dev", "libhsa-runtime-dev"},
	"hsakmt":                {"runtime", "hsakmt-roct-dev", "libhsakmt-dev"},
	"amd_comgr":             {"runtime", "comgr", "libamd-comgr-dev"},
	"rocm_core":             {"base", "rocm-core", "librocm-core-dev"},
	"rocblas":               {"blas", "rocblas-dev", "librocblas-dev"},
	"hipblas_common":        {"hipblas-common", "hipblas-common-dev", "libhipblas-common-dev"},
	"hipblas":               {"blas", "hipblas-dev", "libhipblas-dev"},
	"hipblaslt":             {"blas", "hipblaslt-dev", "libhipblaslt-dev"},
	"rocsparse":             {"sparse", "rocsparse-dev", "librocsparse-dev"},
	"hipsparse":             {"sparse", "hipsparse-dev", "libhipsparse-dev"},
	"hipsparselt":           {"blas", "hipsparselt-dev", "libhipsparselt-dev"},
	"rocsolver":             {"solver", "rocsolver-dev", "librocsolver-dev"},
	"hipsolver":             {"solver", "hipsolver-dev", "libhipsolver-dev"},
	"rocalution":            {"rocalution", "rocalution-dev", "librocalution-dev"},
	"rocwmma":               {"ccl", "rocwmma-dev", "librocwmma-dev"},
	"hiptensor":             {"hiptensor", "hiptensor-dev", "libhiptensor-dev"},
	"rocfft":                {"fft", "rocfft-dev", "librocfft-dev"},
	"hipfft":                {"fft", "hipfft-dev", "libhipfft-dev"},
	"rocrand":               {"rand", "rocrand-dev", "librocrand-dev"},
	"hiprand":               {"rand", "hiprand-dev", "libhiprand-dev"},
	"libhipcxx":             {"ccl", "", ""},
	"rocprim":               {"ccl", "rocprim-dev", "librocprim-dev"},
	"hipcub":                {"ccl", "hipcub-dev", "libhipcub-dev"},
	"rocthrust":             {"ccl", "rocthrust-dev", "librocthrust-dev"},
	"hipthreads":            {"threads", "", ""},
	"composable_kernel":     {"ck", "composablekernel-dev", ""},
	"miopen":                {"dnn", "miopen-hip-dev", "libmiopen-dev"},
	"hipdnn":                {"dnn", "", ""},
	"rccl":                  {"rccl", "rccl-dev", "librccl-dev"},
	"rocshmem":              {"rocshmem", "rocshmem-dev", ""},
	"rocdecode":             {"decode", "rocdecode-dev", ""},
	"rocjpeg":               {"jpeg", "rocjpeg-dev", ""},
	"rpp":                   {"rpp", "rpp-dev", ""},
	"hipfile":               {"hipfile", "", ""},
	"roctracer":             {"profiler-base", "roctracer-dev", "libroctracer-dev"},
	"roctx":                 {"profiler-base", "roctracer-dev", "libroctx-dev"},
	"rocprofiler_register":  {"base", "rocprofiler-register", ""},
	"rocprofiler_sdk_roctx": {"profiler-base", "rocprofiler-sdk-roctx", ""},
	"rocprofiler_sdk":       {"profiler-base", "rocprofiler-sdk", ""},
	"rocm_smi":              {"base", "rocm-smi-lib", "librocm-smi-dev"},
	"amd_smi":               {"amdsmi", "amd-smi-lib", "libamd-smi-dev"},
	"hipify":                {"hipify", "hipify-clang", "hipify-perl"},
	"drm":                   {"sysdeps", "", ""},
	"drm_amdgpu":            {"sysdeps", "", ""},
	"numa":                  {"sysdeps", "", ""},
}

// AMDCompanions are what every build needs up to 7.2, and not every release's packages depend on.
var AMDCompanions = list{"rocm-device-libs", "hip-runtime-amd", "rocm-core", "comgr", "hipcc"}

// AMDUndeclared holds what AMD's packages need and do not depend on. A name from 7.14 is without its X.Y.
var AMDUndeclared = map[string]list{
	"rocprofiler-sdk":  {"hsa-amd-aqlprofile"},
	"rccl":             {"roctracer"},
	"amdrocm-blas-dev": {"amdrocm-hipblas-common-dev"},
}

// HostPackages matches those that a lock leaves to the host.
var HostPackages = regexp.MustCompile(`^(` +
	// The C library.
	`libc6(-.*)?|libc-bin|linux-libc-dev|` +
	// The C++ toolchain.
	`(gcc|g\+\+|cpp|binutils)(-.*)?|lib(32)?(stdc\+\+|gcc-|gcc1|objc).*|` +
	// Interpreters, and the programs that scripts call.
	`python3.*|perl(-.*)?|lib.*-perl|debconf|dpkg|file|kmod|pciutils` +
	`)$`)

// HowToGetLibrary is the fix for a library that the compiler needs, and that the machine lacks.
func HowToGetLibrary(soname string) string {
	return "Install the package that has " + soname + ". With a lock, you can instead add that package with lock --package, and its repository with --apt."
}

// AptRepository is one of AMD's, in its build for Ubuntu 22.04, which asks least of the host's C library.
type AptRepository struct {
	// Source is as for --apt. Key is the address of the key that signs it.
	Source, Key string
}

// KnownReleases says in words what RepositoryOf knows.
const KnownReleases = "6.0 to 6.4, 7.0 to 7.2, and 7.14 onward"

// RepositoryOf returns the repository that has a release.
func RepositoryOf(v version.Version) (AptRepository, bool) {
	const (
		byRelease = "https://repo.radeon.com/rocm/"
		byGPU     = "https://repo.amd.com/rocm/packages-multi-arch/"
		stable    = "https://stable.repo.amd.com/rocm/"
	)
	switch {
	case v.Major >= 10:
		return AptRepository{stable + "core/packages/ubuntu2204 stable main", stable + "gpg/packages.gpg"}, true
	case v.Compare(version.Version{Major: 7, Minor: 14}) >= 0:
		return AptRepository{byGPU + "ubuntu2204 stable main", byGPU + "gpg/rocm.gpg"}, true
	case v.Major == 6 && v.Minor <= 4, v.Major == 7 && v.Minor <= 2:
		return AptRepository{byRelease + "apt/" + strings.TrimSuffix(v.String(), ".0") + " jammy main", byRelease + "rocm.gpg.key"}, true
	}
	return AptRepository{}, false
}
