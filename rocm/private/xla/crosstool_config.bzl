"""The features of the //crosstool toolchain. Bazel adds its usual ones to these."""

load("@rules_cc//cc:action_names.bzl", "ACTION_NAMES", "ALL_CC_COMPILE_ACTION_NAMES", "ALL_CC_LINK_ACTION_NAMES", "ALL_CPP_COMPILE_ACTION_NAMES")
load("@rules_cc//cc:cc_toolchain_config_lib.bzl", "env_entry", "env_set", "feature", "flag_group", "flag_set", "tool_path", "with_feature_set")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("//rocm/private:toolchain.bzl", "why_no_kernels")
load("//rocm/private/hip:rules/xla_kernels.bzl", "HIP_ACTIONS_FEATURE", "XLA_KERNEL_COPTS")
load("//rocm/private/repositories:siblings.bzl", "is_of_the_toolchain")

visibility("private")

_HostInfo = provider(doc = "The host's compiler.", fields = ["command", "compiler", "driver", "include_dirs", "tools"])

def _host_compiler_impl(ctx):
    return [_HostInfo(
        command = ctx.attr.host_command,
        compiler = ctx.attr.compiler,
        driver = ctx.file.driver,
        include_dirs = ctx.attr.include_dirs,
        tools = ctx.attr.tools,
    )]

host_compiler = rule(
    implementation = _host_compiler_impl,
    doc = "Holds crosstool.Compilers.",
    attrs = {
        "compiler": attr.string(),
        "driver": attr.label(allow_single_file = True),
        "host_command": attr.string_list(),
        "include_dirs": attr.string_list(),
        "tools": attr.string_dict(),
    },
)

# XLA's toolchain gives these to the host's compiler alone.
_HOST_COMPILE_FLAGS = ["-fstack-protector", "-fno-omit-frame-pointer", "-Wall"]

def _flags(actions, flags, mode = None):
    return flag_set(
        actions = actions,
        flag_groups = [flag_group(flags = flags)],
        with_features = [with_feature_set(features = [mode])] if mode else [],
    )

def _environment(actions, variables):
    # Bazel would take a % for the start of a variable.
    return env_set(actions = actions, env_entries = [env_entry(name, value.replace("%", "%%")) for name, value in variables.items()])

def _driver_config(ctx, host, rocm):
    """Returns the `config` of rocm_configure/internal/programs/crosstool."""
    targets, config = rocm.install.targets, {"host": host.command + _HOST_COMPILE_FLAGS}
    if why_no_kernels(rocm):
        return config | {"problem": why_no_kernels(rocm)}
    hip = [rocm.clang_cxx, "--driver-mode=g++"] + rocm.flags + ["--offload-arch=" + name for name in targets.names]
    hip += XLA_KERNEL_COPTS + ["-fPIC", "-Wno-unknown-warning-option"]
    if ctx.var["COMPILATION_MODE"] == "fastbuild":
        hip += ["-Xarch_device", "-O3"]
    return config | {"extra_flags": rocm.extra_flags, "hip": hip, "hip_environment": rocm.env, "search_path": host.include_dirs}

def _solib_rpaths():
    """Replaces Bazel's feature of this name with one that JAX's wheels can switch off."""
    directories = "runtime_library_search_directories"
    return feature(name = directories, enabled = True, flag_sets = [flag_set(
        actions = ALL_CC_LINK_ACTION_NAMES,
        flag_groups = [flag_group(
            expand_if_available = directories,
            flags = ["-Xlinker", "-rpath", "-Xlinker", "$ORIGIN/%{" + directories + "}"],
            iterate_over = directories,
        )],
        with_features = [with_feature_set(not_features = ["no_solib_rpaths"])],
    )])

def _crosstool_config_impl(ctx):
    host, rocm = ctx.attr.host[_HostInfo], ctx.attr.rocm[platform_common.ToolchainInfo].hip
    compiles, links = ALL_CC_COMPILE_ACTION_NAMES, ALL_CC_LINK_ACTION_NAMES
    may_be_hip = [ACTION_NAMES.c_compile, ACTION_NAMES.cpp_compile, ACTION_NAMES.cpp_header_parsing]
    host_only = {"RULES_ROCM_CROSSTOOL": json.encode({"host": host.command})}
    lld = rocm.programs.get("ld.lld")
    linker = ["-fuse-ld=lld", "-B" + lld.dirname] if lld else []

    features = [feature(name = name) for name in ["compiler_param_file", "dbg", "fastbuild", "no_solib_rpaths", "opt"]] + [
        _solib_rpaths(),
        feature(name = HIP_ACTIONS_FEATURE, enabled = is_of_the_toolchain(ctx.label)),
        feature(name = "gcc_quoting_for_param_files", enabled = True),
        feature(name = "supports_pic", enabled = True),
        feature(name = "supports_dynamic_linker", enabled = True),
        feature(name = "supports_start_end_lib", enabled = bool(lld)),
        feature(name = "driver", enabled = True, env_sets = [
            _environment(may_be_hip, {"RULES_ROCM_CROSSTOOL": json.encode(_driver_config(ctx, host, rocm))}),
            _environment([action for action in compiles if action not in may_be_hip], host_only),
            _environment(links, host_only | rocm.env),
        ]),
        feature(name = "default_compile_flags", enabled = True, flag_sets = [
            _flags(compiles, ["-DTENSORFLOW_USE_ROCM=1", "-D__HIP_PLATFORM_AMD__", "-DEIGEN_USE_HIP", "-DUSE_ROCM"]),
            _flags(compiles, ["-g"], "dbg"),
            _flags(compiles, ["-g0", "-O2", "-U_FORTIFY_SOURCE", "-D_FORTIFY_SOURCE=1", "-DNDEBUG", "-ffunction-sections", "-fdata-sections"], "opt"),
            _flags(ALL_CPP_COMPILE_ACTION_NAMES, ["-std=c++17"]),
            _flags(compiles, ["-Wno-builtin-macro-redefined"] + ['-D__{}__="redacted"'.format(name) for name in ["DATE", "TIME", "TIMESTAMP"]]),
        ]),
        feature(name = "default_link_flags", enabled = True, flag_sets = [
            _flags(links, ["-Wl,-z,relro,-z,now", "-Wl,--no-as-needed", "-Wl,--allow-shlib-undefined", "-Wl,--build-id=md5"] + linker),
            _flags(links, ["-Wl,--gc-sections"], "opt"),
        ]),
        feature(name = "default_link_libs", enabled = True, flag_sets = [_flags(links, ["-lstdc++", "-lm"])]),
    ]
    return [
        cc_common.create_cc_toolchain_config_info(
            ctx = ctx,
            abi_libc_version = "local",
            abi_version = "local",
            compiler = host.compiler,
            cxx_builtin_include_directories = host.include_dirs,
            features = features,
            host_system_name = "local",
            target_cpu = "k8",
            target_libc = "local",
            target_system_name = "local",
            tool_paths = [tool_path(name, path) for name, path in (host.tools | {"gcc": host.driver.basename}).items()],
            toolchain_identifier = "rocm_crosstool",
        ),
        OutputGroupInfo(
            compiler = depset([host.driver], transitive = [rocm.program_files, rocm.headers, rocm.bitcode]),
            linker = depset([host.driver], transitive = [rocm.program_files]),
        ),
    ]

crosstool_config = rule(
    implementation = _crosstool_config_impl,
    doc = "The toolchain's configuration. Its output groups have the files that compiles and links need.",
    attrs = {
        "host": attr.label(providers = [_HostInfo]),
        "rocm": attr.label(providers = [platform_common.ToolchainInfo]),
    },
)
