"""ROCm's compiler, for rules of your own. See docs/toolchain.md."""

load("//rocm/private:toolchain.bzl", _RocmToolchainInfo = "RocmToolchainInfo", _find_rocm_toolchain = "find_rocm_toolchain", _use_rocm_toolchain = "use_rocm_toolchain")

RocmToolchainInfo = _RocmToolchainInfo
find_rocm_toolchain = _find_rocm_toolchain
use_rocm_toolchain = _use_rocm_toolchain
