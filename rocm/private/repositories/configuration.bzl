"""The rule that makes @local_config_rocm."""

load("//rocm/private:tables.bzl", "OWN_LABELS", "XLA_VARIABLE_NAMES")
load(":program.bzl", "stop")
load(":settings.bzl", "is_off", "module_settings", "stored_directory", "variable")
load(":shortcuts.bzl", "takes_shortcuts")
load(":siblings.bzl", "canonical_label")
load(":step.bzl", "fetch", "run_step")
load(":watcher.bzl", "watch_token")

visibility("private")

def _with_component(name, content, component):
    """Returns a file of the off form with what it has for a built-in component, unless it has that name already."""
    if name == "rocm/BUILD.bazel" and 'name = "{}"'.format(component) not in content:
        targets = '\nrocm_off(name = "{0}")\n\nrocm_has(name = "has_{0}", usable = False)\n'.format(component)
        return content.replace("versions = {\n", 'versions = {\n        "%s": "",\n' % component) + targets
    if name == "rocm/rocm_config.h" and "RULES_ROCM_HAS_{} ".format(component.upper()) not in content:
        macros = "#define RULES_ROCM_HAS_{0} 0\n#define RULES_ROCM_{0}_VERSION 0\n".format(component.upper())
        return content.replace("#define RULES_ROCM_VERSION 0\n", "#define RULES_ROCM_VERSION 0\n" + macros)
    return content

def _component_names(settings):
    names = [component["name"] for component in settings.get("components", [])]
    for name in names:
        # With ROCm on, the program checks all of an entry. Here only the name is used.
        if not name[:1].isalpha() or name.strip("abcdefghijklmnopqrstuvwxyz0123456789_") or name in OWN_LABELS or name.startswith("has_"):
            stop("rocm.component(name = {}) has a name that is taken, or cannot be a label and a macro.\n".format(repr(name)) +
                 "Give it another, which starts with a letter and has only a-z, 0-9 and _.")
    return names

def _write_off_form(repository_ctx, components):
    form = repository_ctx.path(Label(":BUILD.bazel")).dirname.get_child("off")
    variables = {name: variable(repository_ctx, name) for name in XLA_VARIABLE_NAMES if variable(repository_ctx, name)}
    for name in json.decode(repository_ctx.read(form.get_child("rocm_configure.json")))["files"]:
        content = repository_ctx.read(form.get_child(name)).replace("XLA_VARIABLES = {}", "XLA_VARIABLES = " + repr(variables))
        for component in components:
            content = _with_component(name, content, component)
        repository_ctx.file(name, content, executable = False, legacy_utf8 = False)

def _configuration_impl(repository_ctx):
    settings = module_settings(repository_ctx)
    if is_off(repository_ctx, settings):
        _write_off_form(repository_ctx, _component_names(settings))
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
