"""Works out a target's GPUs and compiler options."""

load("@rules_cc//cc:action_names.bzl", "ACTION_NAMES")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("//rocm/private:targets.bzl", "read_targets")
load(":attributes.bzl", "TOOLCHAIN_TYPE", "words_of")

visibility("//rocm/...")

NO_TARGETS = """\
No GPU targets are set, and this host has no GPU to take them from.
Set --repo_env=TF_ROCM_AMDGPU_TARGETS=LIST, such as gfx90a,gfx942, or amdgpu_targets in MODULE.bazel."""

_EXTRA_FLAGS = "HIPCC_COMPILE_FLAGS_APPEND"

# Options that would undo one compile per target, and what to use in their place.
_TAKEN_OPTIONS = {
    "--amdgpu-target": "amdgpu_targets",
    "--cuda-device-only": "hip_code_object",
    "--cuda-gpu-arch": "amdgpu_targets",
    "--genco": "hip_code_object",
    "--offload-arch": "amdgpu_targets",
    "--offload-device-only": "hip_code_object",
    "--offload-new-driver": "rdc = True",
}

# A toolchain's defaults for the CPU's stack and linker. On a GPU they only cost registers.
_FOR_THE_HOST = ("-fstack-protector", "-fno-omit-frame-pointer", "-ffunction-sections", "-fdata-sections")

# It tells gcc how to name headers to Bazel. clang has no such option, and needs none.
_GCC_ONLY = "-fno-canonical-system-headers"

def code_object_flags(rocm, targets):
    """Generic targets need code objects of version 6, which is clang's default only from 21."""
    return ["-mcode-object-version=6"] if rocm.clang_major < 21 and any(["generic" in target for target in targets]) else []

def _toolchain_flags(cc, pic, user_flags):
    variables = cc_common.create_compile_variables(use_pic = pic, user_compile_flags = user_flags, **cc)
    flags = cc_common.get_memory_inefficient_command_line(
        feature_configuration = cc["feature_configuration"],
        action_name = ACTION_NAMES.cpp_compile,
        variables = variables,
    )
    return [flag for flag in flags if flag != _GCC_ONLY]

def _standard_library_flags(cc, rocm, flags):
    """Left alone, clang takes the C++ library of the newest gcc that it can find."""
    if any([flag.startswith(("-nostdinc", "-stdlib++-isystem")) for flag in flags]):
        return []

    # Bazel's toolchain for clang lists the folders of both libraries.
    listed = [folder for folder in cc["cc_toolchain"].built_in_include_directories if "/c++/" in folder]
    llvms = [folder for folder in listed if "/c++/v1" in folder]
    gnus = [folder for folder in listed if folder not in llvms]
    chosen = ([""] + [flag for flag in flags if flag.startswith("-stdlib=")])[-1]
    folders = {"-stdlib=libc++": llvms, "-stdlib=libstdc++": gnus}.get(chosen, gnus or llvms)

    # A pinned build is meant for other machines too, and so names no folder of this one.
    if rocm.install.pinned and any([folder.startswith("/") for folder in folders]):
        return []
    return [word for folder in folders for word in ["-stdlib++-isystem", folder]]

def _fault(ctx, rocm, targets, flags):
    """Returns the arguments with which the helper says why nothing can be compiled, or None."""
    if rocm.problem:
        return ["fail", rocm.problem]
    if targets.rejection:
        return targets.rejection
    if not targets.names:
        return ["fail", NO_TARGETS]
    taken = _TAKEN_OPTIONS | ({"-fno-gpu-rdc": "rdc = False"} if getattr(ctx.attr, "rdc", False) else {"-fgpu-rdc": "rdc = True"})
    for flag in flags:
        instead = taken.get(flag.partition("=")[0])
        if instead:
            return ["fail", "{} gets {} from its copts, --copt or {}. Remove it, and use {}.".format(ctx.label, flag, _EXTRA_FLAGS, instead)]
    return None

def read_options(ctx, cc):
    """Reads all that the compiles of one target share.

    Args:
        ctx: The rule's context.
        cc: The result of configure_cc.

    Returns:
        A struct. `host` and `device` are the options of each side. If `fault` is set, it stands in
        for every action.
    """
    rocm = ctx.toolchains[TOOLCHAIN_TYPE].rocm
    targets = rocm.install.targets
    if ctx.attr.amdgpu_targets:
        targets = read_targets(rocm.install, ",".join(ctx.attr.amdgpu_targets), "amdgpu_targets of {}".format(ctx.label))

    action_env = ctx.configuration.default_shell_env
    extra = ctx.tokenize(action_env.get(_EXTRA_FLAGS) or rocm.extra_flags)
    pic = cc["cc_toolchain"].needs_pic_for_dynamic_libraries(feature_configuration = cc["feature_configuration"])
    given = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts + words_of(ctx, "copts")
    shared = _toolchain_flags(cc, pic, given)

    # The standard is gcc's default, for a toolchain that names none. Bazel's toolchain for gcc names warnings that clang lacks.
    first = rocm.flags + ["-std=gnu++17", "-Wno-unknown-warning-option", "-Wno-unused-command-line-argument"]
    first += _standard_library_flags(cc, rocm, shared + extra)
    host = first + shared + words_of(ctx, "host_copts") + extra
    device = first + [flag for flag in shared if flag in given or not flag.startswith(_FOR_THE_HOST)] + words_of(ctx, "device_copts") + extra
    return struct(
        device = device,
        env = rocm.env or {name: action_env[name] for name in ["LD_LIBRARY_PATH", "PATH"] if name in action_env},
        fault = _fault(ctx, rocm, targets, host + device),
        host = host,
        host_cpu = "aarch64" if cc["cc_toolchain"].cpu in ["aarch64", "arm64"] else "x86_64",
        pic = pic,
        rocm = rocm,
        targets = targets.names,
        toolchain_files = cc["cc_toolchain"].all_files,
    )
