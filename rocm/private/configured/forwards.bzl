"""The targets of a @local_config_rocm that probes nothing itself, and forwards to the repositories of installs."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rocm/private:cc.bzl", "CC_ATTRIBUTES", "merge_infos", "module_info")
load("//rocm/private:install_flag.bzl", "DEFAULT_INSTALL")
load("//rocm/private:tables.bzl", "COMPONENT_LABELS")
load(":settings.bzl", "common_targets")

visibility("public")

# An install's targets, less its libraries and those that are the same for every install.
_OTHER_TARGETS = [
    "_environment",
    "_found",
    "_install",
    "_other_kernels",
    "_toolchain",
    "all_files",
    "bitcode",
    "clang",
    "ld_lld",
    "rocm_config",
    "rocm_config.h",
    "rocm_root",
    "rocm_rpath",
    "rocminfo",
    "toolchain_data",
]

def in_selected_install(repositories, target):
    """Returns the `actual` of an alias. Bazel fetches only the repository of the branch that a build takes."""
    named = {"//rocm:_is_" + name: repository + target for name, repository in repositories.items() if name != DEFAULT_INSTALL}
    return select(named | {"//conditions:default": repositories[DEFAULT_INSTALL] + target})

def _xla_library_impl(ctx):
    actual = ctx.attr.deps[0]

    # XLA takes the address of HIP's functions, which the C++ overloads would make ambiguous.
    own = module_info(ctx, ctx.files.hdrs, [ctx.label.workspace_root] if ctx.files.hdrs else [], ["__HIP_DISABLE_CPP_FUNCTIONS__"])
    return [
        DefaultInfo(files = actual[DefaultInfo].files, runfiles = actual[DefaultInfo].default_runfiles),
        merge_infos([own, CcInfo(compilation_context = actual[CcInfo].compilation_context)], [actual]),
    ]

_xla_library = rule(
    implementation = _xla_library_impl,
    doc = "Passes on its one dependency, with what XLA's sources expect besides.",
    attrs = CC_ATTRIBUTES | {"deps": attr.label_list(providers = [CcInfo]), "hdrs": attr.label_list(allow_files = True)},
    fragments = ["cpp"],
    provides = [CcInfo],
    toolchains = use_cc_toolchain(),
)

def rocm_forwards(name, repositories, components, xla_variables, for_xla):
    """Declares all labels of the package //rocm.

    Args:
        name: As for common_targets.
        repositories: Maps the name of each install to its repository, as a label starts.
        components: The names of the components that modules add.
        xla_variables: Those of XLA's variables that are set.
        for_xla: Whether this is the repository of XLA's entry point.
    """
    common_targets(name, xla_variables, [repositories[DEFAULT_INSTALL] + "//rocm:build_defs_bzl"])
    for install in repositories:
        native.config_setting(name = "_is_" + install, flag_values = {Label("//rocm:install"): install})

    # They are manual, since any may stand for a library that the install lacks.
    components = depset(COMPONENT_LABELS + components).to_list()
    for target in _OTHER_TARGETS + ["has_" + component for component in components]:
        native.alias(name = target, actual = in_selected_install(repositories, "//rocm:" + target), tags = ["manual"])
    for target in components + ["rocm", "rocm_headers"]:
        if for_xla:
            # For XLA's spelling, rocm/lib/llvm/lib/clang/N/include/...
            headers = native.glob(["lib/**/*.h"], allow_empty = True) if target == "rocm_headers" else []
            _xla_library(name = target, deps = [repositories[DEFAULT_INSTALL] + "//rocm:" + target], hdrs = headers, tags = ["manual"])
        else:
            native.alias(name = target, actual = in_selected_install(repositories, "//rocm:" + target), tags = ["manual"])
    native.alias(name = "_rocm_library_headers", actual = "rocm_headers", tags = ["manual"])
