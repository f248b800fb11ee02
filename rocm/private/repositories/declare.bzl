"""Declares a configuration's repositories, for every entry alike."""

load("//rocm/private:install_flag.bzl", "DEFAULT_INSTALL")
load(":archive.bzl", "archive_repository")
load(":configuration.bzl", "configuration_repository")
load(":context.bzl", "context_repository")
load(":crosstool.bzl", "crosstool_repository")
load(":forwarding.bzl", "selecting_repository")
load(":installs.bzl", "installs_repository")
load(":settings.bzl", "is_default_install")

visibility("//...")

def _declare_install(name, settings, environ):
    """Declares the repository of one install, and beside it those that it finds by their suffix."""
    pin = {key: value for key, value in settings.items() if key in ["lock", "sha256", "strip_prefix", "urls"]}
    pin |= {} if is_default_install(settings) else {"install": settings["install"]}
    configuration_repository(name = name, environ = environ, settings = json.encode(settings))
    archive_repository(name = name + "_archive", environ = environ, settings = json.encode(pin))
    crosstool_repository(name = name + "_crosstool", environ = environ)

def declare_repositories(name, installs, environ = {}):
    """Declares a configuration.

    Args:
        name: Its repository. With one install, that is the install's own.
        installs: Maps the name of each install, the default one among them, to the fields of its settings.Module.
        environ: Values for the variables that are not set.

    Returns:
        The name of each install's repository.
    """
    repositories = {DEFAULT_INSTALL: name}
    if len(installs) > 1:
        # No sibling's name ends in _install, so an install may have any name.
        repositories = {install: "rocm_{}_install".format(install) for install in installs}
        installs = {install: settings | {"install": install} for install, settings in installs.items()}
        selecting_repository(name = name, declared_name = name, repositories = repositories, settings = json.encode(installs[DEFAULT_INSTALL]))
    for install, settings in installs.items():
        _declare_install(repositories[install], settings, environ)
    context_repository(
        name = name + "_context",
        declared_name = name + "_context",
        environ = environ,
        repositories = repositories,
        settings = {install: json.encode(settings) for install, settings in installs.items()},
    )
    return repositories

def declare_install_list(repositories, components = []):
    """Declares the list that the flag is checked against, from the result of declare_repositories."""
    installs_repository(name = "rules_rocm_installs", components = components, declared_name = "rules_rocm_installs", repositories = repositories)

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
    repositories = ["local_config_rocm"] + (["local_config_rocm_context", "rules_rocm_installs"] if roots[0].name == "rules_rocm" else [])
    dev_only = not module_ctx.root_module_has_non_dev_dependency
    return module_ctx.extension_metadata(
        reproducible = True,
        root_module_direct_deps = [] if dev_only else repositories,
        root_module_direct_dev_deps = repositories if dev_only else [],
    )
