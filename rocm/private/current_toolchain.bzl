"""The toolchain as files and make variables, for a genrule or rules_foreign_cc."""

load(":cc.bzl", "write_bytes")
load(":program.bzl", "failure", "program_beside", "run_helper")
load(":providers.bzl", "EnvironmentInfo")
load(":toolchain.bzl", "find_hip_toolchain", "public_info", "use_rocm_toolchain", "why_no_kernels")

visibility("//rocm")

def _install_files(ctx, toolchain):
    """A nested build finds the other libraries of a host's install where they lie, so Bazel need not read those."""
    if toolchain.install.pinned:
        return ctx.files._all_files
    wanted = tuple([toolchain.root + place for place in ["/include/", "/lib/libamdhip64.", "/lib/llvm/"]])
    return [file for file in ctx.files._all_files if file.path.startswith(wanted)]

def _current_toolchain_impl(ctx):
    toolchain = find_hip_toolchain(ctx)
    info, name = public_info(toolchain), ctx.label.name
    cmake_dir = ctx.actions.declare_directory(name + "_/cmake")
    hipcxx, hipcxx_config = program_beside(ctx, toolchain.helper, ".hipcxx.json", name = name + "_/clang++", description = {
        "clang": toolchain.clang_cxx,
        "dir": cmake_dir.dirname,
        "env": toolchain.env | {"HIP_PATH": toolchain.root},
        "flags": toolchain.tree_flags,
        "root": toolchain.root,
    })
    environment = ctx.attr._environment[EnvironmentInfo].config | {"hipcxx": hipcxx.path, "versions": toolchain.install.versions}
    config = write_bytes(ctx, name + "_/cmake.json", json.encode(environment))
    problem = why_no_kernels(toolchain)
    run_helper(ctx, toolchain.helper, [cmake_dir], failure(problem) if problem else ["RocmWriteCmake", "--config=" + config.path, "--output=" + cmake_dir.path], [config])
    return [
        DefaultInfo(files = depset([cmake_dir, hipcxx, hipcxx_config] + _install_files(ctx, toolchain), transitive = [info.all_files])),
        platform_common.TemplateVariableInfo({
            "AMDGPU_TARGETS": ",".join(info.amdgpu_targets),
            "HIPCXX": hipcxx.path,
            "HIP_DEVICE_LIB_PATH": info.bitcode_dir,
            "ROCM_CMAKE_TOOLCHAIN": cmake_dir.path + "/toolchain.cmake",
            "ROCM_LLVM_BIN_DIR": info.llvm_bin_dir,
            "ROCM_PATH": info.rocm_path,
        }),
    ]

current_toolchain = rule(
    implementation = _current_toolchain_impl,
    attrs = {
        "_all_files": attr.label(default = "@local_config_rocm//rocm:all_files"),
        "_environment": attr.label(default = "@local_config_rocm//rocm:_environment"),
    },
    toolchains = use_rocm_toolchain(),
)
