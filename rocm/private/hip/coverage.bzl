"""Tells `bazel coverage` of a HIP target."""

load(":sources.bzl", "SOURCE_EXTENSIONS")

visibility("private")

# Bazel looks for these in a test rule, by name.
TEST_COVERAGE_ATTRIBUTES = {
    "_collect_cc_coverage": attr.label(default = "@bazel_tools//tools/test:collect_cc_coverage", executable = True, cfg = "exec"),
    "_lcov_merger": attr.label(default = configuration_field(fragment = "coverage", name = "output_generator"), executable = True, cfg = "exec"),
}

def coverage_info(ctx, notes, programs = []):
    """Lists what the coverage of a target needs.

    Args:
        ctx: The rule's context.
        notes: gcov's files.
        programs: A binary and the libraries that it loads, in which LLVM's format keeps what gcov's has in notes.

    Returns:
        InstrumentedFilesInfo.
    """
    if programs and ctx.configuration.coverage_enabled:
        # Bazel's collector knows this file by the end of its name.
        listing = ctx.actions.declare_file(ctx.label.name + "runtime_objects_list.txt")
        ctx.actions.write(listing, ctx.actions.args().set_param_file_format("multiline").add_all(programs))
        notes = notes + programs + [listing]
    return coverage_common.instrumented_files_info(
        ctx,
        dependency_attributes = ["data", "deps", "dynamic_deps", "implementation_deps", "_coverage_tools"],
        extensions = SOURCE_EXTENSIONS,
        metadata_files = notes,
        source_attributes = ["hdrs", "srcs"],
    )
