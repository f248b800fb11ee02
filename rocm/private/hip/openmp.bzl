"""Links LLVM's OpenMP library where gcc's would not serve a target's HIP sources."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load(":actions/link.bzl", "choose_openmp")
load(":libraries.bzl", "OPENMP_ARCHIVE")
load(":outputs.bzl", "declare")

visibility("private")

def openmp_linking(ctx, options, compiled):
    """Returns what a target adds to a link for OpenMP.

    Args:
        ctx: The rule's context.
        options: The HipOptionsInfo.
        compiled: The result of compile_sources.

    Returns:
        A struct with the link's `flags`, `inputs` and `libraries`, and the program's `runfiles`.
    """
    openmp = options.openmp
    if not openmp or not openmp.file or not compiled.hosts:
        return struct(flags = [], inputs = [], libraries = [], runfiles = ctx.runfiles())
    archive = declare(ctx, OPENMP_ARCHIVE)
    choose_openmp(ctx, options, compiled.hosts, archive)
    library = cc_common.create_library_to_link(actions = ctx.actions, pic_static_library = archive, static_library = archive)
    return struct(flags = openmp.flags, inputs = [openmp.file], libraries = [library], runfiles = openmp.runfiles)
