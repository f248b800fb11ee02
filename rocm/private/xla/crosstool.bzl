"""The targets of //crosstool.

A toolchain's programs are named from its own package, and the host's compiler is nothing to store
with a configuration. So the cc_toolchain lies in a repository beside it, and these targets lead there.
"""

load("@rules_cc//cc/toolchains:cc_toolchain.bzl", "cc_toolchain")
load("@rules_cc//cc/toolchains:cc_toolchain_suite.bzl", "cc_toolchain_suite")
load("//rocm/private/configured:forwards.bzl", "in_selected_install")
load("//rocm/private/configured:unavailable.bzl", "rocm_off")
load("//rocm/private/repositories:siblings.bzl", "canonical_label")
load(":crosstool_config.bzl", "crosstool_config", "host_compiler")

visibility("public")

_DRIVER = "crosstool_wrapper_driver_is_not_gcc"

def _declare_toolchain():
    """With ROCm off, toolchain resolution passes it over. Only a build that registers it looks for ROCm."""
    platform = [Label("@platforms//cpu:x86_64"), Label("@platforms//os:linux")]
    native.filegroup(name = "empty")
    native.toolchain(
        name = "toolchain-linux-x86_64",
        exec_compatible_with = platform,
        target_compatible_with = platform,
        target_settings = ["//rocm:_found"],
        toolchain = ":cc-compiler-local",
        toolchain_type = Label("@bazel_tools//tools/cpp:toolchain_type"),
    )

def _targets_of_an_install(suite):
    return [suite, "cc-compiler-local", "cc-compiler-local-config", _DRIVER]

def crosstool_forwards(name, repositories):
    """Declares XLA's labels as aliases.

    Args:
        name: The suite, for --crosstool_top.
        repositories: As for rocm_forwards.
    """
    _declare_toolchain()
    for target in _targets_of_an_install(name):
        native.alias(name = target, actual = in_selected_install(repositories, "//crosstool:" + target), tags = ["manual"])

def rocm_crosstool(name, configured):
    """Declares XLA's labels.

    Args:
        name: The suite, for --crosstool_top.
        configured: Whether ROCm is on.
    """
    _declare_toolchain()
    if not configured:
        for target in _targets_of_an_install(name):
            rocm_off(name = target)
        return
    host = canonical_label(native.repo_name() + "_crosstool", "//:")
    native.alias(name = "cc-compiler-local", actual = host + "cc_toolchain")
    native.filegroup(name = _DRIVER, srcs = [host + _DRIVER])
    crosstool_config(name = "cc-compiler-local-config", host = host + "cc_toolchain_host", rocm = "//rocm:_toolchain")
    native.alias(name = name, actual = host + "cc_toolchain_suite")

def host_cc_toolchain(name, configuration, driver, **kwargs):
    """Declares the cc_toolchain and its suite, in the repository beside the configuration.

    Args:
        name: The cc_toolchain.
        configuration: The canonical name of the configuration's repository.
        driver: rocm_configure, under the name that makes it the compiler.
        **kwargs: What is known of the host's compiler.
    """
    config = canonical_label(configuration, "//crosstool:cc-compiler-local-config")
    native.exports_files([driver])
    host_compiler(name = name + "_host", driver = driver, **kwargs)
    native.filegroup(name = name + "_none")
    for group in ["compiler", "linker"]:
        native.filegroup(name = "{}_{}".format(name, group), srcs = [config], output_group = group)
    cc_toolchain(
        name = name,
        all_files = name + "_compiler",
        ar_files = name + "_none",
        as_files = name + "_linker",
        compiler_files = name + "_compiler",
        dwp_files = name + "_none",
        linker_files = name + "_linker",
        objcopy_files = name + "_none",
        strip_files = name + "_none",
        supports_param_files = True,
        toolchain_config = config,
    )

    # Bazel 7 looks for the driver in the suite's repository.
    cc_toolchain_suite(
        name = name + "_suite",
        toolchains = {key: name for key in ["aarch64", "k8", "k8|clang", "k8|compiler", "k8|gcc", "local", "local|compiler"]},
    )
