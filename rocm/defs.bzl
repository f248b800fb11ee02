"""Rules for HIP code, and helpers for targets that need ROCm. See docs/reference.md."""

load("//rocm/private:requires.bzl", _amdgpu_config_setting = "amdgpu_config_setting", _requires_amdgpu = "requires_amdgpu", _requires_rocm = "requires_rocm")
load("//rocm/private:wheel_rpaths.bzl", _rocm_wheel_rpaths = "rocm_wheel_rpaths")
load("//rocm/private/hip:rules/binary.bzl", _hip_binary = "hip_binary")
load("//rocm/private/hip:rules/code_object.bzl", _hip_code_object = "hip_code_object")
load("//rocm/private/hip:rules/compile_commands.bzl", _hip_compile_commands = "hip_compile_commands")
load("//rocm/private/hip:rules/device_link.bzl", _hip_device_link = "hip_device_link")
load("//rocm/private/hip:rules/embed.bzl", _hip_embed = "hip_embed")
load("//rocm/private/hip:rules/library.bzl", _hip_library = "hip_library")
load("//rocm/private/hip:rules/resource_test.bzl", _hip_resource_test = "hip_resource_test")
load("//rocm/private/hip:rules/test.bzl", _hip_test = "hip_test")

amdgpu_config_setting = _amdgpu_config_setting
hip_binary = _hip_binary
hip_code_object = _hip_code_object
hip_compile_commands = _hip_compile_commands
hip_device_link = _hip_device_link
hip_embed = _hip_embed
hip_library = _hip_library
hip_resource_test = _hip_resource_test
hip_test = _hip_test
requires_amdgpu = _requires_amdgpu
requires_rocm = _requires_rocm
rocm_wheel_rpaths = _rocm_wheel_rpaths
