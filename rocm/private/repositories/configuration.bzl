"""The rule that makes @local_config_rocm."""

load("//rocm/private:tables.bzl", "XLA_VARIABLE_NAMES")
load(":listings.bzl", "watch_listings")
load(":settings.bzl", "is_off", "module_settings", "stored_folder", "variable")
load(":siblings.bzl", "canonical_label")
load(":step.bzl", "fetch", "run_step")

visibility("private")

def _write_off_form(repository_ctx):
    form = repository_ctx.path(Label(":BUILD.bazel")).dirname.get_child("off")
    variables = {name: variable(repository_ctx, name) for name in XLA_VARIABLE_NAMES if variable(repository_ctx, name)}
    for name in json.decode(repository_ctx.read(form.get_child("rocm_configure.json")))["files"]:
        content = repository_ctx.read(form.get_child(name)).replace("XLA_VARIABLES = {}", "XLA_VARIABLES = " + repr(variables))
        repository_ctx.file(name, content, executable = False, legacy_utf8 = False)

def _configuration_impl(repository_ctx):
    settings = module_settings(repository_ctx)
    if is_off(repository_ctx, settings):
        _write_off_form(repository_ctx)
        return
    settings |= stored_folder(repository_ctx, settings)
    repository_ctx.report_progress("Looking for ROCm")
    response = run_step(repository_ctx, "repository", module = settings)
    if response["archive"]:
        note = fetch(repository_ctx, Label(canonical_label(repository_ctx.name + "_archive", "//:archive.json")))
        response = run_step(repository_ctx, "repository", module = settings | {"archive_repository": str(note.dirname)})
    watch_listings(repository_ctx, response["inputs"]["listings"])

configuration_repository = repository_rule(
    implementation = _configuration_impl,
    attrs = {
        "environ": attr.string_dict(doc = "Values for the variables that are not set."),
        "settings": attr.string(doc = "settings.Module, as JSON."),
    },
    configure = True,
)
