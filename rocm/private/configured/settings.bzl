"""The flags, conditions and platform of the generated repository."""

load("@bazel_skylib//:bzl_library.bzl", "bzl_library")

visibility("//rocm/...")

_DEFAULT_IMAGE = "rocm/tensorflow-build@sha256:a2672ff2510b369b4a5f034272a518dc93c2e492894e3befaeef19649632ccaa"

def common_targets(name, xla_variables, bzl_deps = []):
    """Declares what is the same for every install.

    Args:
        name: XLA's label for the flag @rules_rocm//rocm:rocm_path_type.
        xla_variables: Those of XLA's variables that are set.
        bzl_deps: The libraries of further files that config.bzl loads.
    """
    flag = Label("//rocm:rocm_path_type")
    native.alias(name = name, actual = flag)
    for condition, mode in {"build_hermetic": "hermetic", "link_only": "link_only", "multiple_rocm_paths": "multiple"}.items():
        native.config_setting(name = condition, flag_values = {flag: mode})
    native.config_setting(name = "using_hipcc", define_values = {"using_rocm_hipcc": "true"})

    native.platform(
        name = "linux_x64",
        constraint_values = [Label("@platforms//cpu:x86_64"), Label("@platforms//os:linux"), Label("@bazel_tools//tools/cpp:clang")],
        exec_properties = {
            "OSFamily": "Linux",
            "Pool": xla_variables.get("TF_ROCM_RBE_POOL", "default"),
            "container-image": "docker://" + xla_variables.get("TF_ROCM_RBE_DOCKER_IMAGE", _DEFAULT_IMAGE).removeprefix("docker://"),
        },
    )

    native.exports_files(["build_defs.bzl", "config.bzl"])
    bzl_library(name = "build_defs_bzl", srcs = ["build_defs.bzl", "config.bzl", "xla_variables.bzl"], deps = [Label("//rocm/format:bzl")] + bzl_deps)

def rocm_settings(name, xla_variables):
    """Is common_targets, for the repository of an install."""
    common_targets(name, xla_variables)
    native.exports_files(["rocm_config.h"])

def rocm_has(name, usable):
    """Declares a condition that always holds, or never."""
    native.config_setting(name = name, flag_values = {Label("//rocm/private:true"): str(usable)})
