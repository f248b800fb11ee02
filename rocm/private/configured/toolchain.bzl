"""The implementation of the HIP toolchain."""

load("//rocm/private:program.bzl", "HELPER_ATTRIBUTE")
load("//rocm/private:providers.bzl", "HipToolchainInfo", "RocmInstallInfo")
load(":header_roots.bzl", "in_own_roots")
load(":install.bzl", "INSTALL_ATTRIBUTES", "dist_path", "package_path", "public")

visibility("//rocm/...")

def _flags(ctx, resource_dir, rocm_path, include_dir):
    return [
        # Else clang takes its files from beside where it really lies, which Bazel neither keys nor ships.
        "-resource-dir=" + resource_dir,
        "--rocm-path=" + rocm_path,
        "--rocm-device-lib-path=" + dist_path(ctx, "amdgcn/bitcode"),
        # Without it, clang takes Debian's HIP for 3.5.
        "--hip-version=" + ctx.attr.hip_version,
        # With --rocm-path alone, /usr/include/hip wins.
        "-isystem",
        include_dir,
    ]

def _toolchain_impl(ctx):
    install = ctx.attr.install[RocmInstallInfo]
    resource_dir = package_path(ctx, ctx.attr.resource_dir or "rocm_dist")

    programs = {file.basename: file for file in ctx.files.programs}

    # The programs of an archive cannot count on their run paths.
    env = {"LD_LIBRARY_PATH": dist_path(ctx, "lib/llvm/lib")} if install.pinned else {}
    return [platform_common.ToolchainInfo(hip = HipToolchainInfo(
        bitcode = depset(ctx.files.bitcode),
        # As in hipcc and CMake. The name chooses the configuration files.
        clang_cxx = dist_path(ctx, "lib/llvm/bin/" + ("clang++" if "clang++" in programs else "clang")),
        env = env,
        extra_flags = ctx.attr.extra_flags,
        # clang searches the include/ of --rocm-path too. This directory has none, and exists in every action.
        flags = _flags(ctx, resource_dir, dist_path(ctx, "lib/llvm"), package_path(ctx, ctx.attr.hip_root + "/include")),
        headers = depset(ctx.files.compile_files),
        helper = ctx.file._helper,
        hip_version = ctx.attr.hip_version,
        hipify = struct(file = ctx.files.hipify[0] if ctx.files.hipify else None, problem = ctx.attr.hipify_problem),
        install = install,
        problem = ctx.attr.problem,
        program_files = depset(ctx.files.programs + ctx.files.configuration),
        programs = programs,
        resource_dir = resource_dir,
        root = dist_path(ctx),
        tree_flags = _flags(ctx, resource_dir, dist_path(ctx), dist_path(ctx, "include")),
        tree_headers = depset(ctx.files.tree_files),
    ))]

_toolchain = rule(
    implementation = _toolchain_impl,
    attrs = INSTALL_ATTRIBUTES | {
        "bitcode": attr.label_list(allow_files = True),
        "clang_major": attr.int(doc = "Only for rocm_configure, which reads a stored directory back."),
        "compile_files": attr.label_list(allow_files = True),
        "configuration": attr.label_list(allow_files = True, doc = "The configuration files that clang may read."),
        "extra_flags": attr.string(),
        "hip_root": attr.string(doc = "The prefix in the package that has HIP's headers alone."),
        "hip_version": attr.string(),
        "hipify": attr.label_list(allow_files = True),
        "hipify_problem": attr.string(default = "The stored directory is from a release that did not know hipify.\nGenerate it again."),
        "problem": attr.string(),
        "programs": attr.label_list(allow_files = True),
        "resource_dir": attr.string(),
        "tree_files": attr.label_list(allow_files = True, doc = "The compile_files, as the link tree has them."),
        "_helper": HELPER_ATTRIBUTE,
    },
)

def rocm_toolchain(name, compile_files, **kwargs):
    """Declares the toolchain. HipToolchainInfo explains the attributes."""
    own, configuration = in_own_roots(compile_files), native.glob(["_configuration/*"], allow_empty = True)
    _toolchain(name = name, install = ":_install", compile_files = own.files, configuration = configuration, hip_root = own.roots.get("hip", "rocm_dist"), tree_files = compile_files, **public(kwargs))
