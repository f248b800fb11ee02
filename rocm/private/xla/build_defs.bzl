"""The functions of XLA's rocm/build_defs.bzl."""

load("@rules_cc//cc:cc_import.bzl", "cc_import")
load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("//rocm/private:tables.bzl", "FALSE_WORDS")
load("//rocm/private/hip:rules/xla_kernels.bzl", "XLA_KERNEL_COPTS", "xla_kernels")

visibility("//rocm/format")

def _constant_select(value):
    return select({"//conditions:default": value})

def _select_threshold(value, above_or_eq, threshold, below):
    return below if value < threshold else above_or_eq

# The attributes of a cc_library that its compiles depend on.
_OF_COMPILES = [
    "additional_compiler_inputs",
    "additional_linker_inputs",
    "compatible_with",
    "cxxopts",
    "data",
    "defines",
    "exec_compatible_with",
    "exec_properties",
    "features",
    "hdrs",
    "implementation_deps",
    "include_prefix",
    "includes",
    "local_defines",
    "local_includes",
    "restricted_to",
    "strip_include_prefix",
    "target_compatible_with",
    "testonly",
    "textual_hdrs",
    "toolchains",
]

def _compiled_srcs(name, srcs, copts, deps, kwargs):
    """Returns srcs, with the kernels already compiled where the toolchain is //crosstool."""
    private = {"tags": (kwargs.get("tags") or []) + ["manual"], "visibility": ["//visibility:private"]}
    shared = {attribute: kwargs[attribute] for attribute in _OF_COMPILES if attribute in kwargs}
    if type(srcs) == "select":
        # One select cannot hold another, and a cc_library refuses a group that has no file.
        common = {attribute: shared[attribute] for attribute in ["compatible_with", "restricted_to", "testonly"] if attribute in shared}
        native.filegroup(name = name + ".srcs", srcs = srcs + [Label(":empty.inc")], **(common | private))
        srcs = [name + ".srcs"]
    xla_kernels(name = name + ".kernels", srcs = srcs, copts = XLA_KERNEL_COPTS + copts, deps = deps, **(shared | private))
    return select({Label(":has_hip_actions"): [name + ".kernels"], "//conditions:default": srcs})

# buildifier: disable=unnamed-macro
def xla_build_defs(amdgpu_targets, components, configured, package, variables, version):
    """Returns the functions for one configuration, as a struct.

    Args:
        amdgpu_targets: ROCM_AMDGPU_TARGETS.
        components: ROCM_COMPONENTS.
        configured: ROCM_CONFIGURED.
        package: A label in the configuration's //rocm.
        variables: Those of XLA's variables that are set.
        version: ROCM_VERSION.

    Returns:
        A struct with a field for each function.
    """
    headers = package.same_package_label("rocm_headers")
    cuda = variables.get("TF_NEED_CUDA", "0").lower().lstrip("0") not in [""] + FALSE_WORDS
    sycl = "TF_NEED_SYCL" in variables

    def if_rocm(if_true, if_false = []):
        return select({package.same_package_label("using_hipcc"): if_true, "//conditions:default": if_false})

    def if_rocm_is_configured(if_true, if_false = []):
        return if_true if configured else if_false

    def if_gpu_is_configured(if_true, if_false = []):
        return _constant_select(if_true if configured or cuda or sycl else if_false)

    def if_cuda_or_rocm(if_true, if_false = []):
        return _constant_select(if_true if configured or cuda else if_false)

    def rocm_default_copts():
        return if_rocm(["-x", "rocm"])

    def rocm_copts(opts = []):
        return rocm_default_copts() + if_rocm([""]) + if_rocm_is_configured(opts)

    def get_rbe_amdgpu_pool(is_single_gpu = False):
        if is_single_gpu:
            return variables.get("TF_ROCM_RBE_SINGLE_GPU_POOL", "linux_x64_gpu")
        return variables.get("TF_ROCM_RBE_MULTI_GPU_POOL", "linux_x64_multigpu")

    def rocm_library(copts = [], deps = [], **kwargs):
        if type(deps) != "list":
            # A select may name the headers in any branch, and a label may not come twice. So they come by another.
            deps = deps + [package.same_package_label("_rocm_library_headers")]
        elif headers not in [native.package_relative_label(dep) for dep in deps]:
            deps = deps + [headers]
        copts = rocm_default_copts() + copts
        if configured and kwargs.get("srcs"):
            kwargs["srcs"] = _compiled_srcs(kwargs["name"], kwargs["srcs"], copts, deps, kwargs)
        cc_library(copts = copts, deps = deps, **kwargs)

    def rocm_lib_import(name, interface_library, data = [], deps = []):
        cc_import(name = name + "_interface", shared_library = interface_library, visibility = ["//visibility:private"])
        cc_library(name = name + "_libs", data = data, deps = deps, visibility = ["//visibility:private"])
        cc_library(
            name = name,
            deps = [name + "_interface", name + "_libs", headers, package.same_package_label("rocm_rpath")],
            visibility = ["//visibility:public"],
        )

    return struct(
        get_rbe_amdgpu_pool = get_rbe_amdgpu_pool,
        if_cuda_or_rocm = if_cuda_or_rocm,
        if_gpu_is_configured = if_gpu_is_configured,
        if_rocm = if_rocm,
        if_rocm_hipblaslt = lambda x: _constant_select(x),
        if_rocm_is_configured = if_rocm_is_configured,
        is_rocm_configured = lambda: configured,
        rocm_copts = rocm_copts,
        rocm_default_copts = rocm_default_copts,
        rocm_gpu_architectures = lambda: list(amdgpu_targets),
        rocm_hipblaslt = lambda: "hipblaslt" in components,
        rocm_lib_import = rocm_lib_import,
        rocm_library = rocm_library,
        rocm_version_number = lambda: version[0] * 10000 + version[1] * 100 + (version[2] if version[2] < 100 else 0),
        select_threshold = _select_threshold,
    )
