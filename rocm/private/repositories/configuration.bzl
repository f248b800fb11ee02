"""The rule that makes the repository of one install."""

load(":off_form.bzl", "component_names", "write_off_form")
load(":settings.bzl", "is_off", "module_settings", "stored_directory")
load(":siblings.bzl", "canonical_label")
load(":step.bzl", "fetch", "run_step")

visibility("private")

def _configuration_impl(repository_ctx):
    settings = module_settings(repository_ctx, repository_ctx.attr.settings)
    if is_off(repository_ctx, settings):
        write_off_form(repository_ctx, component_names(settings))
        return
    settings |= stored_directory(repository_ctx, settings)
    repository_ctx.report_progress("Looking for ROCm")
    response = run_step(repository_ctx, "repository", module = settings)
    if response["archive"]:
        note = fetch(repository_ctx, Label(canonical_label(repository_ctx.name + "_archive", "//:archive.json")))
        response = run_step(repository_ctx, "repository", module = settings | {"archive_repository": str(note.dirname)})
    for directory in response["inputs"]["listings"]:
        repository_ctx.watch(directory)
        repository_ctx.path(directory).readdir(watch = "yes")

configuration_repository = repository_rule(
    implementation = _configuration_impl,
    attrs = {
        "environ": attr.string_dict(doc = "Values for the variables that are not set."),
        "settings": attr.string(doc = "settings.Module, as JSON."),
    },
    configure = True,
    # So a restart probes again. Otherwise every build would fail once a directory is deleted whose listing
    # is watched, as in an upgrade of ROCm (bazelbuild/bazel#30883).
    local = True,
)
