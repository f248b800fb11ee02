"""Has a configuration fetched again when a large file that its probe read changes, or the names in a directory.

Bazel reads all of a file that it watches. And up to 9.2 at least, every build fails once a directory is deleted whose
listing a rule watches, unless that rule is local (bazelbuild/bazel#30883). So the configuration watches a token, which
this repository changes when the machine no longer fits the record of what the probe saw.

That record lies in the output base: in either repository it would make a cycle.
"""

load(":shortcuts.bzl", "in_output_base", "run_in_every_command")
load(":siblings.bzl", "canonical_label")
load(":step.bzl", "fetch")

visibility("private")

def _record_of(repository_ctx, configuration):
    return in_output_base(repository_ctx, configuration + ".record")

def watch_token(repository_ctx):
    """Makes a configuration depend on its token, and returns the `watcher` of a step's request."""
    token = fetch(repository_ctx, Label(canonical_label(repository_ctx.name + "_watcher", "//:token")))
    return {"bazel": native.bazel_version, "record": _record_of(repository_ctx, repository_ctx.name), "token": repository_ctx.read(token)}

def _watcher_impl(repository_ctx):
    run_in_every_command(repository_ctx, "token", _record_of(repository_ctx, repository_ctx.name.removesuffix("_watcher")), native.bazel_version)

watcher_repository = repository_rule(implementation = _watcher_impl, local = True)
