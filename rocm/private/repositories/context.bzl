"""The repository that keeps a build's settings for `bazel run`. It probes nothing, so it cannot fail as a probe can."""

load(":step.bzl", "module_settings", "run_step")

visibility("private")

def _context_impl(repository_ctx):
    # By its path, since a label would fetch it.
    archive = str(repository_ctx.path(".")).removesuffix("_context") + "_archive"
    run_step(repository_ctx, "context", module = module_settings(repository_ctx) | {"archive_repository": archive})
    repository_ctx.file("BUILD.bazel", 'exports_files(["context.json"])\n')

context_repository = repository_rule(
    implementation = _context_impl,
    attrs = {"environ": attr.string_dict(), "settings": attr.string()},
)
