"""Links LLVM's OpenMP library where gcc's would not serve a target's HIP sources."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load(":compile.bzl", "declare")
load(":libraries.bzl", "OPENMP_ARCHIVE")
load(":link_actions.bzl", write_archive = "openmp")

visibility("private")

def openmp_linking(ctx, options, prepared, compiled):
    """Returns what a target adds to a link for OpenMP.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        prepared: The result of prepare.
        compiled: The result of compile_sources.

    Returns:
        A struct with the link's `flags`, `inputs` and `libraries`, and the program's `runfiles`.
    """
    openmp = options.openmp
    if not openmp or not openmp.file or not compiled.hosts:
        return struct(flags = [], inputs = [], libraries = [], runfiles = ctx.runfiles())
    archive = declare(ctx, OPENMP_ARCHIVE)
    write_archive(ctx, options, prepared.setup.compat, compiled.hosts, archive)
    library = cc_common.create_library_to_link(actions = ctx.actions, pic_static_library = archive, static_library = archive)
    return struct(flags = openmp.flags, inputs = [openmp.file], libraries = [library], runfiles = openmp.runfiles)
