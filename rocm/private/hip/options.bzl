"""Gathers a target's GPUs and compiler options. Package hipbuild decides what each side gets of them."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("@rules_cc//cc:action_names.bzl", "ACTION_NAMES")
load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("//rocm/private:cc.bzl", "CC_ATTRIBUTES")
load("//rocm/private:providers.bzl", "OpenMpInfo")
load("//rocm/private:toolchain.bzl", "NO_TARGETS", "find_hip_toolchain", "use_rocm_toolchain")
load(":arguments.bzl", "section")
load(":expand.bzl", "words_of")
load(":narrow.bzl", "targets_of")

visibility("//rocm/...")

RULE_OPTIONS = {"fragments": ["cpp"], "toolchains": use_cc_toolchain() + use_rocm_toolchain()}

OPTION_ATTRIBUTES = CC_ATTRIBUTES | {
    "_copts": attr.label(default = "//rocm:copts"),
    "_device_copts": attr.label(default = "//rocm:device_copts"),
    "_host_copts": attr.label(default = "//rocm:host_copts"),
    "_runtime": attr.label(default = "@local_config_rocm//rocm:hip_runtime"),
}

def as_typed(label):
    """Returns a label of the main repository without the repository."""
    return str(label) if label.repo_name else str(label).lstrip("@")

def toolchain_flags(cc, action, pic, user_flags):
    """Returns the C++ toolchain's command line, without the files."""
    variables = cc_common.create_compile_variables(use_pic = pic, user_compile_flags = user_flags, **cc)
    return cc_common.get_memory_inefficient_command_line(feature_configuration = cc["feature_configuration"], action_name = action, variables = variables)

def _copts(ctx, name):
    return getattr(ctx.attr, "_" + name)[BuildSettingInfo].value + words_of(ctx, name)

def _fault(ctx, rocm, targets):
    """Returns the arguments with which the helper says why nothing can be compiled, or None."""
    if rocm.problem:
        return ["fail", rocm.problem]
    if targets.added and getattr(ctx.attr, "rdc", False):
        return ["fail", "{} has rdc, so its amdgpu_only cannot narrow a generic target. Add {} to the build's targets.".format(ctx.label, ",".join(targets.added))]
    if targets.rejection:
        return targets.rejection.arguments
    return None if targets.names else ["fail", NO_TARGETS]

def _environment(cc):
    """Returns the variables that the toolchain gives to a C++ compile. Its compiler runs in these actions too."""
    variables = cc_common.create_compile_variables(**cc)
    of_cpp, of_assembly = [
        cc_common.get_environment_variables(feature_configuration = cc["feature_configuration"], action_name = action, variables = variables)
        for action in [ACTION_NAMES.cpp_compile, ACTION_NAMES.preprocess_assemble]
    ]

    # That of //crosstool names every GPU, but not for assembly.
    return of_assembly if "RULES_ROCM_CROSSTOOL" in of_cpp else of_cpp

def _openmp(ctx, words):
    """Returns the OpenMpInfo if the host's options may ask for OpenMP, and otherwise None."""
    if not any(["-fopenmp" in word for word in words]):
        return None
    runtime = ctx.attr._runtime
    return runtime[OpenMpInfo] if OpenMpInfo in runtime else OpenMpInfo(file = None)

def read_options(ctx, cc):
    """Reads all that the actions of one target share.

    Args:
        ctx: The rule's context.
        cc: The result of configure_cc.

    Returns:
        A struct. `common`, `host` and `device` are parts of a command line. If `fault` is set, it stands in for every action.
        Bundles have code for all `targets`, but no kernels for those in `blank`.
    """
    rocm = find_hip_toolchain(ctx)
    own, only = [getattr(ctx.attr, name, []) for name in ["amdgpu_targets", "amdgpu_only"]]

    # A list that has only an empty string is a mistake, and not the same as none.
    targets = targets_of(rocm.install, ",".join(own) or own and ",", ",".join(only) or only and ",", ctx.label)
    pic = cc["cc_toolchain"].needs_pic_for_dynamic_libraries(feature_configuration = cc["feature_configuration"])

    clang = rocm.programs["clang"].path if "clang" in rocm.programs else ""
    settings = ["--clang=" + clang, "--mode=" + ctx.var["COMPILATION_MODE"], "--label=" + as_typed(ctx.label)]
    settings += ["--library-path=" + rocm.env["LD_LIBRARY_PATH"]] if rocm.env else []

    # The toolchain puts the user's options among its own, so the marks travel with them.
    given = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts + _copts(ctx, "copts") + words_of(ctx, "cxxopts")
    flags = toolchain_flags(cc, ACTION_NAMES.cpp_compile, pic, ["--rules_rocm=user"] + given + ["--rules_rocm=toolchain"])

    extra = ctx.configuration.default_shell_env.get("HIPCC_COMPILE_FLAGS_APPEND") or rocm.extra_flags
    host, device = [section(side, _copts(ctx, side + "_copts")) + section("variable", [extra]) for side in ["host", "device"]]
    openmp = _openmp(ctx, flags + host)
    if openmp:
        host = host + section("settings", ["--openmp=" + (openmp.file.path if openmp.file else "none")])
    return struct(
        blank = targets.blank,
        clang = clang,
        common = section("settings", settings) + section("rules", rocm.flags) + section("toolchain", flags),
        device = device,
        env = _environment(cc),
        fault = _fault(ctx, rocm, targets),
        host = host,
        openmp = openmp,
        pic = pic,
        rocm = rocm,
        targets = targets.names,
        tools = depset(transitive = [rocm.program_files, cc["cc_toolchain"].all_files]),
    )
