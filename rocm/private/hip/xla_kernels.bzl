"""Compiles the kernels of XLA's rocm_library with the HIP rules' actions."""

load("@bazel_skylib//lib:structs.bzl", "structs")
load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("//rocm/private:cc.bzl", "CC_ATTRIBUTES", "configure_cc")
load(":attributes.bzl", "LIBRARY_ATTRIBUTES")
load(":compile.bzl", "compile_sources", "prepare")
load(":options.bzl", "RULE_OPTIONS", "read_options")
load(":sources.bzl", "only_kernels")
load(":views.bzl", "view_groups")

visibility("//rocm/private/xla")

# //crosstool has this feature where its compiler is that of the HIP rules. Other toolchains have wrappers that change the options.
HIP_ACTIONS_FEATURE = "hip_actions"

# What //crosstool gives to each kernel.
XLA_KERNEL_COPTS = ["-include", "hip/hip_runtime.h", "-fgpu-flush-denormals-to-zero"]

# With these, only one call for all GPUs does what was asked.
_OF_A_WHOLE_CALL = ["--amdgpu-target", "--cuda-", "--genco", "--offload-arch", "--offload-device-only", "--offload-jobs", "-fgpu-rdc", "-parallel-jobs"]

def _has_feature(cc):
    return cc_common.is_enabled(feature_configuration = cc["feature_configuration"], feature_name = HIP_ACTIONS_FEATURE)

def _has_hip_actions_impl(ctx):
    return [config_common.FeatureFlagInfo(value = str(_has_feature(configure_cc(ctx))))]

has_hip_actions = rule(
    implementation = _has_hip_actions_impl,
    doc = "Tells whether the C++ toolchain has that feature.",
    attrs = CC_ATTRIBUTES,
    fragments = ["cpp"],
    toolchains = use_cc_toolchain(),
)

def _without_marker(args):
    """Takes out XLA's `-x rocm`."""
    marked = [i for i in range(len(args) - 1) if args[i] == "-x" and args[i + 1] == "rocm"]
    return [arg for i, arg in enumerate(args) if i not in marked and i - 1 not in marked]

def _xla_kernels_impl(ctx):
    cc = configure_cc(ctx)
    options = read_options(ctx, cc)
    common, text = _without_marker(options.common), " ".join(options.common + options.device)
    if common == options.common or not _has_feature(cc) or options.error or ctx.coverage_instrumented() or any([option in text for option in _OF_A_WHOLE_CALL]):
        return [DefaultInfo(files = depset(ctx.files.srcs))]
    options, sources = struct(**(structs.to_dict(options) | {"common": common})), only_kernels(ctx)
    prepared = prepare(ctx, cc, options, sources, rdc = False)
    compiled = compile_sources(ctx, options, prepared)
    return [DefaultInfo(files = depset(compiled.objects + sources.others)), OutputGroupInfo(**view_groups(compiled.views)), prepared.info]

xla_kernels = rule(
    implementation = _xla_kernels_impl,
    doc = "Gives a cc_library its srcs, with an object in place of each kernel's source where that changes no result.",
    attrs = LIBRARY_ATTRIBUTES | {"_shared": attr.label(default = "//rocm/private/xla:shared")},
    **RULE_OPTIONS
)
