"""Tells Bazel that a library of the host has changed, without having it read the library.

Bazel reads all of a file that an action takes, after each restart. So this repository holds a stamp of each library,
and is made anew in every command that links. The configuration only has links to the stamps. Had its BUILD file a label
of this repository, each command would analyse again.
"""

load(":shortcuts.bzl", "run_in_every_command")
load(":siblings.bzl", "canonical_label")
load(":step.bzl", "fetch")

visibility("private")

def _stamps_impl(repository_ctx):
    configuration = repository_ctx.name.removesuffix("_stamps")
    fetch(repository_ctx, Label(canonical_label(configuration, "//rocm:BUILD.bazel")))
    run_in_every_command(repository_ctx, "stamp", "../" + configuration)

stamps_repository = repository_rule(implementation = _stamps_impl, local = True)
