package devenv

import (
	"errors"
	"sync"
)

var debianROCm = []string{
	"hipcc", "libamdhip64-dev", "rocm-device-libs", "libhipsparse-dev", "librocsparse-dev",
	"librocrand-dev", "libhiprand-dev", "librocprim-dev",
}

// rocmLocationVariables tell where the user's own ROCm is, and so mean nothing in a root.
var rocmLocationVariables = []string{
	"ROCM_PATH", "TF_ROCM_MULTIPLE_PATHS", "HIP_PATH", "HIP_CLANG_PATH", "LLVM_PATH",
	"HIP_DEVICE_LIB_PATH", "DEVICE_LIB_PATH", "VIRTUAL_ENV", "CONDA_PREFIX",
}

var hostROCm = sync.OnceValue(func() error {
	checkout, err := CheckoutDir()
	if err != nil {
		return err
	}
	if err := errors.Join(ensureProgram("g++", "g++"), ensureProgram("readelf", "binutils")); err != nil {
		return err
	}
	probe := func() error {
		return run(Host().Command(checkout, nil, "go", "run", "./rocm_configure", "probe", "--require", "hip_runtime,hipsparse,hiprand"))
	}
	if probe() == nil {
		return nil
	}
	if err := aptInstall(debianROCm...); err != nil {
		return err
	}
	return probe()
})

// HostROCm makes sure that the host has g++, binutils, and a ROCm with HIP, hipSPARSE and hipRAND:
// the user's own, or else Debian's.
func HostROCm() error { return hostROCm() }

// HostCrossCompiler makes sure that the host has g++ for AArch64.
func HostCrossCompiler() error {
	return ensureProgram("aarch64-linux-gnu-g++", "g++-aarch64-linux-gnu")
}

// CondaROCm returns the prefix of conda-forge's ROCm: a runtime of mixed releases, with no HIP headers.
func CondaROCm() (prefix string, err error) {
	return condaEnvironment("conda-rocm",
		"hip-runtime-amd=6.3.3", "rocm-device-libs=6.4.3", "rocm-core=7.2.4", "clangxx=19.1.7", "lld=19.1.7")
}
