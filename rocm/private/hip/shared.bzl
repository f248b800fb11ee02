"""The work that all HIP targets of a build share."""

load("@rules_cc//cc:action_names.bzl", "ACTION_NAMES")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rocm/private:cc.bzl", "configure_cc")
load(":actions.bzl", "file_name", "find_facts", "new_setup", "precompile")
load(":arguments.bzl", "write_list")
load(":options.bzl", "OPTION_ATTRIBUTES", "RULE_OPTIONS", "read_options")

visibility("private")

SharedInfo = provider(
    doc = "Outputs that are built only once a target needs them.",
    fields = {
        "facts": "How ROCm's clang differs from the C++ toolchain's compiler.",
        "precompiled": "Maps a GPU target, or None for the host, and whether the code is relocatable, to precompiled headers.",
        "tool_files": "A file that lists those of both toolchains.",
    },
)

def _shared_impl(ctx):
    cc = configure_cc(ctx)
    options, facts = read_options(ctx, cc), ctx.actions.declare_directory("facts")
    compiler = cc_common.get_tool_for_action(feature_configuration = cc["feature_configuration"], action_name = ACTION_NAMES.cpp_compile)
    find_facts(ctx, options, compiler, cc["cc_toolchain"].built_in_include_directories, facts)
    tool_files = ctx.actions.declare_file("tool_files")
    write_list(ctx, tool_files, depset(transitive = [options.tools, options.rocm.headers]))
    precompiled = {}
    for rdc in [False, True]:
        setup = new_setup(options, facts, ctx.attr._runtime[CcInfo].compilation_context, rdc)
        for target in [None] + options.targets:
            precompiled[target, rdc] = ctx.actions.declare_directory("pch{}/{}".format("_rdc" if rdc else "", file_name(target or "host")))
            precompile(ctx, options, setup, target, [], precompiled[target, rdc], shared = True)
    return [SharedInfo(facts = facts, precompiled = precompiled, tool_files = tool_files)]

hip_shared = rule(implementation = _shared_impl, doc = "Gives SharedInfo.", attrs = OPTION_ATTRIBUTES, **RULE_OPTIONS)
