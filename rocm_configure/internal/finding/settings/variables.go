package settings

import (
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/kfd"
)

const (
	// TargetsVariable pins the GPU targets.
	TargetsVariable = "TF_ROCM_AMDGPU_TARGETS"
	// ExtraFlagsVariable holds options for every HIP compile.
	ExtraFlagsVariable = "HIPCC_COMPILE_FLAGS_APPEND"

	needVariable       = "TF_NEED_ROCM"
	configRepoVariable = "TF_ROCM_CONFIG_REPO"
	distroURL          = "ROCM_DISTRO_URL"
	distroHash         = "ROCM_DISTRO_HASH"
	distroVersion      = "ROCM_DISTRO_VERSION"
	distroLinks        = "ROCM_DISTRO_LINKS"
)

var (
	choiceVariables = []string{needVariable, configRepoVariable}
	pathVariables   = []string{"ROCM_PATH", "TF_ROCM_MULTIPLE_PATHS", "HIP_PATH", "HIP_CLANG_PATH", "LLVM_PATH", "HIP_DEVICE_LIB_PATH", "DEVICE_LIB_PATH"}
	distroVariables = []string{distroURL, distroHash, distroVersion, distroLinks}
	targetVariables = []string{TargetsVariable, "GPU_TARGETS", "AMDGPU_TARGETS", "PYTORCH_ROCM_ARCH", "HCC_AMDGPU_TARGET"}
	rbeVariables    = []string{"TF_ROCM_RBE_DOCKER_IMAGE", "TF_ROCM_RBE_POOL", "TF_ROCM_RBE_SINGLE_GPU_POOL", "TF_ROCM_RBE_MULTI_GPU_POOL"}

	// XLAVariables go into the repository as they are, with ROCm on or off.
	XLAVariables = append([]string{"TF_NEED_CUDA", "TF_NEED_SYCL"}, rbeVariables...)

	// Variables is all that a build's configuration can read, but for the overrides of single GPUs.
	Variables = slices.Concat(choiceVariables, pathVariables, distroVariables, targetVariables, XLAVariables, []string{
		ExtraFlagsVariable, "REMOTE_GPU_TESTING", "VIRTUAL_ENV", "CONDA_PREFIX", "PATH", "HOME",
		kfd.ROCrVisible, kfd.HIPVisible, kfd.CUDAVisible, kfd.OverrideVariable,
	})
)

// RemoteWorkers names a variable that says that tests run on other machines, or returns "".
func RemoteWorkers(h *host.Host) string {
	for _, name := range append([]string{"REMOTE_GPU_TESTING"}, rbeVariables...) {
		if value := strings.ToLower(h.Getenv(name)); value != "" && value != "0" && value != "false" {
			return name
		}
	}
	return ""
}
