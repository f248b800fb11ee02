"""What a target's attributes add to its runfiles."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rocm/private:cc.bzl", "merge_runfiles")

visibility("private")

def loaded_libraries(context, static):
    """Returns the shared libraries that a program loads, if it is linked with this linking context."""
    return [
        library.dynamic_library
        for linker_input in context.linker_inputs.to_list()
        for library in linker_input.libraries
        if library.dynamic_library and not (static and (library.static_library or library.pic_static_library))
    ]

def libraries_in_data(ctx):
    """Returns the shared form of each library in data and below it, for a program to open."""
    return [file for target in ctx.attr.data if CcInfo in target for file in loaded_libraries(target[CcInfo].linking_context, static = False)]

def collect_runfiles(ctx, own, deps):
    """Returns the runfiles `own`, with those of srcs, data and these deps."""
    data = [ctx.runfiles(ctx.files.data)] + [target[DefaultInfo].data_runfiles for target in ctx.attr.data]
    return merge_runfiles(own.merge_all(data), ctx.attr.srcs + deps + ctx.attr.data)
