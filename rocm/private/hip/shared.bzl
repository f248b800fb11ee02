"""The work that all HIP targets of a build share."""

load("@rules_cc//cc:action_names.bzl", "ACTION_NAMES")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rocm/private:cc.bzl", "configure_cc")
load("//rocm/private/configured:headers.bzl", "PATH_TYPE_HEADER")
load(":arguments.bzl", "write_list")
load(":builder.bzl", "file_name")
load(":compile_actions.bzl", "compilers", "precompile", "split_check")
load(":options.bzl", "OPTION_ATTRIBUTES", "RULE_OPTIONS", "read_options")
load(":setup.bzl", "new_setup")

visibility("//rocm/private/xla")

SharedInfo = provider(
    doc = "Outputs that are built only once a target needs them.",
    fields = {
        "compat": "How ROCm's clang differs from the C++ toolchain's compiler.",
        "precompiled": "Maps a GPU target, or None for the host, and whether the code is relocatable, to precompiled headers.",
        "split_check": "Says whether this clang's compiles can be split.",
        "tool_list": "A file that lists those of both toolchains.",
    },
)

def _without_path_type(context):
    """HIP's headers do not read that one, and these actions list no unused inputs."""
    fields = {name: getattr(context, name) for name in ["defines", "external_includes", "includes", "quote_includes", "system_includes"]}
    return struct(headers = depset([file for file in context.headers.to_list() if file.basename != PATH_TYPE_HEADER]), **fields)

def _shared_impl(ctx):
    cc = configure_cc(ctx)
    options, compat = read_options(ctx, cc), ctx.actions.declare_directory("compat")
    compiler = cc_common.get_tool_for_action(feature_configuration = cc["feature_configuration"], action_name = ACTION_NAMES.cpp_compile)
    compilers(ctx, options, compiler, cc["cc_toolchain"].built_in_include_directories, compat)
    tool_list = ctx.actions.declare_file("tool_list")
    write_list(ctx, tool_list, depset(transitive = [options.tools, options.rocm.headers]))
    checked = ctx.actions.declare_file("split_check.json")
    split_check(ctx, options, compat, checked)
    precompiled, context = {}, _without_path_type(ctx.attr._runtime[CcInfo].compilation_context)
    for rdc in [False, True]:
        setup = new_setup(options, compat, context, rdc, ctx.attr.local_defines)
        for target in [None] + options.targets:
            precompiled[target, rdc] = ctx.actions.declare_directory("pch{}/{}".format("_rdc" if rdc else "", file_name(target or "host")))
            precompile(ctx, options, setup, target, None, precompiled[target, rdc])
    return [SharedInfo(compat = compat, precompiled = precompiled, split_check = checked, tool_list = tool_list)]

hip_shared = rule(
    implementation = _shared_impl,
    doc = "Gives SharedInfo, for the targets that have these options.",
    attrs = OPTION_ATTRIBUTES | {"copts": attr.string_list(), "local_defines": attr.string_list()},
    **RULE_OPTIONS
)
