"""The repository that keeps a build's settings for `bazel run`. It probes nothing, so a broken install does not stop it."""

load(":settings.bzl", "module_settings", "stored_directory")
load(":step.bzl", "run_step")

visibility("private")

def _context_impl(repository_ctx):
    # By its path, since a label would fetch it.
    archive = str(repository_ctx.path(".")).removesuffix("_context") + "_archive"
    settings = module_settings(repository_ctx)
    run_step(repository_ctx, "context", module = settings | stored_directory(repository_ctx, settings) | {"archive_repository": archive})
    repository_ctx.file("BUILD.bazel", 'exports_files(["context.json"])\n')

context_repository = repository_rule(
    implementation = _context_impl,
    attrs = {"environ": attr.string_dict(), "settings": attr.string()},
)
