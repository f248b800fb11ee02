"""Declares a configuration's repositories, for every entry alike."""

load(":archive.bzl", "archive_repository")
load(":configuration.bzl", "configuration_repository", "local_configuration_repository")
load(":context.bzl", "context_repository")
load(":crosstool.bzl", "crosstool_repository")
load(":shortcuts.bzl", "takes_shortcuts")
load(":stamps.bzl", "stamps_repository")
load(":watcher.bzl", "watcher_repository")

visibility("//...")

def declare_repositories(name, settings, environ = {}):
    """Declares `name`, and beside it the repositories that it finds by their suffix.

    Args:
        name: The configuration's repository.
        settings: The fields of settings.Module.
        environ: Values for the variables that are not set.
    """
    pin = {key: value for key, value in settings.items() if key in ["lock", "sha256", "strip_prefix", "urls"]}
    configuration = configuration_repository if takes_shortcuts(native.bazel_version) else local_configuration_repository
    configuration(name = name, environ = environ, settings = json.encode(settings))
    archive_repository(name = name + "_archive", environ = environ, settings = json.encode(pin))
    context_repository(name = name + "_context", environ = environ, settings = json.encode(settings))
    crosstool_repository(name = name + "_crosstool", environ = environ)
    stamps_repository(name = name + "_stamps")
    watcher_repository(name = name + "_watcher")

def extension_metadata(module_ctx):
    """Returns what an extension that declared local_config_rocm tells Bazel, for `bazel mod tidy`.

    Args:
        module_ctx: The extension's context.

    Returns:
        The extension's metadata.
    """
    roots = [module for module in module_ctx.modules if module.is_root]
    if not roots:
        return module_ctx.extension_metadata(reproducible = True)
    repositories = ["local_config_rocm"] + (["local_config_rocm_context"] if roots[0].name == "rules_rocm" else [])
    dev_only = not module_ctx.root_module_has_non_dev_dependency
    return module_ctx.extension_metadata(
        reproducible = True,
        root_module_direct_deps = [] if dev_only else repositories,
        root_module_direct_dev_deps = repositories if dev_only else [],
    )
