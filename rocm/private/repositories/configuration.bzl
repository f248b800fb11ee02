"""The rule that makes the repository of one install."""

load(":off_form.bzl", "component_names", "write_off_form")
load(":settings.bzl", "is_off", "module_settings", "stored_directory")
load(":shortcuts.bzl", "takes_shortcuts")
load(":siblings.bzl", "canonical_label")
load(":step.bzl", "fetch", "run_step")
load(":watcher.bzl", "watch_token")

visibility("private")

def _configuration_impl(repository_ctx):
    settings = module_settings(repository_ctx, repository_ctx.attr.settings)
    if is_off(repository_ctx, settings):
        write_off_form(repository_ctx, component_names(settings))
        return
    settings |= stored_directory(repository_ctx, settings)
    watcher = watch_token(repository_ctx) if takes_shortcuts(native.bazel_version) else None
    repository_ctx.report_progress("Looking for ROCm")
    response = run_step(repository_ctx, "repository", module = settings, watcher = watcher)
    if response["archive"]:
        note = fetch(repository_ctx, Label(canonical_label(repository_ctx.name + "_archive", "//:archive.json")))
        response = run_step(repository_ctx, "repository", module = settings | {"archive_repository": str(note.dirname)}, watcher = watcher)
    for directory in response["inputs"]["listings"]:
        repository_ctx.watch(directory)
        repository_ctx.path(directory).readdir(watch = "yes")

_ATTRIBUTES = {
    "environ": attr.string_dict(doc = "Values for the variables that are not set."),
    "settings": attr.string(doc = "settings.Module, as JSON."),
}

configuration_repository = repository_rule(implementation = _configuration_impl, attrs = _ATTRIBUTES, configure = True)

# For a Bazel that takes no shortcuts. watcher.bzl says why a rule that watches listings must be local.
local_configuration_repository = repository_rule(implementation = _configuration_impl, attrs = _ATTRIBUTES, configure = True, local = True)
