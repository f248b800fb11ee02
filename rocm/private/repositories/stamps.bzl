"""Tells Bazel that a library of the host has changed, without having it read the library.

Bazel reads all of a file that an action takes or a repository watches, after each restart. So this repository
holds a stamp of each library, and is made anew in every command that links: it watches a file that it also changes.
The configuration only has links to the stamps. Had it a label of this repository, each command would analyse again.
"""

load(":siblings.bzl", "canonical_label")
load(":step.bzl", "PROGRAM", "fetch")

visibility("private")

def _stamps_impl(repository_ctx):
    configuration, tick = repository_ctx.name.removesuffix("_stamps"), "../../{}.tick".format(repository_ctx.name)
    fetch(repository_ctx, Label(canonical_label(configuration, "//rocm:BUILD.bazel")))
    repository_ctx.watch(tick)

    # With --noexperimental_check_output_files, Bazel does not look at that file. But each command has threads of its own.
    repository_ctx.path("/proc/self/task").readdir(watch = "yes")
    repository_ctx.file("BUILD.bazel")

    # By its own label, the program would be read in full.
    program = fetch(repository_ctx, PROGRAM.same_package_label("BUILD.bazel")).dirname.get_child(PROGRAM.name)
    result = repository_ctx.execute([program, "internal", "stamp", "../" + configuration, tick])
    if result.return_code:
        fail(result.stderr)

stamps_repository = repository_rule(implementation = _stamps_impl, local = True)
