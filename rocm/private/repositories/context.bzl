"""The repository that keeps a build's settings for `bazel run`. It probes nothing, so a broken install does not stop it."""

load(":settings.bzl", "module_settings", "stored_directory")
load(":siblings.bzl", "sibling_name")
load(":step.bzl", "run_step")

visibility("private")

def _context_impl(repository_ctx):
    installs = {}
    for name, repository in repository_ctx.attr.repositories.items():
        # By its path, since a label would fetch it.
        archive = repository_ctx.path(".").dirname.get_child(sibling_name(repository_ctx, repository + "_archive"))
        settings = module_settings(repository_ctx, repository_ctx.attr.settings[name])
        installs[name] = settings | stored_directory(repository_ctx, settings) | {"archive_repository": str(archive)}
    run_step(repository_ctx, "context", bazel = native.bazel_version, installs = installs)
    repository_ctx.file("BUILD.bazel", 'exports_files(["context.json"])\n')

context_repository = repository_rule(
    implementation = _context_impl,
    attrs = {
        "declared_name": attr.string(),
        "environ": attr.string_dict(),
        "repositories": attr.string_dict(doc = "Maps the name of each install to that of its repository."),
        "settings": attr.string_dict(doc = "Maps it to its settings.Module, as JSON."),
    },
    # It holds paths of this checkout, and this keeps it out of `bazel vendor`.
    configure = True,
)
