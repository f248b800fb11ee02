"""Links an executable or shared library, with the user's toolchain."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rocm/private:cc.bzl", "configure_cc", "merge_runfiles")
load(":attributes.bzl", "LINK_ATTRIBUTES", "expand", "words_of")
load(":compile.bzl", "compilation_outputs", "compile_sources", "linked_object", "prepare")
load(":options.bzl", "read_options")
load(":rdc.bzl", "units_below")

visibility("private")

BINARY_ATTRIBUTES = LINK_ATTRIBUTES | {"env": attr.string_dict(), "linkstatic": attr.bool(default = True)}

def environment_of(ctx):
    return {name: expand(ctx, "env", value) for name, value in ctx.attr.env.items()}

def _loaded_libraries(linking_contexts, static):
    return [
        library.dynamic_library
        for linker_input in depset(transitive = [context.linker_inputs for context in linking_contexts]).to_list()
        for library in linker_input.libraries
        if library.dynamic_library and not (static and (library.static_library or library.pic_static_library))
    ]

def build_binary(ctx, name, shared = False, stamp = 0):
    """Compiles and links a target.

    Args:
        ctx: The rule's context.
        name: The executable's name, or the X of libX.so.
        shared: Whether to make a shared library.
        stamp: As for cc_binary.

    Returns:
        The file, and its runfiles.
    """
    static = ctx.attr.linkstatic or shared
    cc = configure_cc(ctx, ["static_linking_mode" if static else "dynamic_linking_mode"])
    options, prepared = read_options(ctx, cc), prepare(ctx, cc, ctx.attr.rdc)
    objects, units = compile_sources(ctx, options, prepared)
    units += units_below(ctx.attr.deps).to_list()
    if units:
        objects.append(linked_object(ctx, options, units))

    deps = ctx.attr.deps + [ctx.attr._runtime]
    contexts = [dep[CcInfo].linking_context for dep in deps]
    linked = cc_common.link(
        actions = ctx.actions,
        additional_inputs = ctx.files.additional_linker_inputs,
        compilation_outputs = compilation_outputs(options, prepared, objects),
        link_deps_statically = static,
        linking_contexts = contexts,
        name = name,
        output_type = "dynamic_library" if shared else "executable",
        stamp = stamp,
        user_link_flags = words_of(ctx, "linkopts"),
        **cc
    )
    file = linked.executable or linked.library_to_link.resolved_symlink_dynamic_library or linked.library_to_link.dynamic_library
    runtime = None if static else cc["cc_toolchain"].dynamic_runtime_lib(feature_configuration = cc["feature_configuration"])
    runfiles = ctx.runfiles([file] + ctx.files.data + _loaded_libraries(contexts, static), transitive_files = runtime)
    return file, merge_runfiles(runfiles, deps + ctx.attr.data)
