"""Declares a configuration's repositories, for every entry alike."""

load(":archive.bzl", "archive_repository")
load(":configuration.bzl", "configuration_repository")
load(":context.bzl", "context_repository")
load(":crosstool.bzl", "crosstool_repository")
load(":listings.bzl", "listings_repository")

visibility("//...")

def declare_repositories(name, settings, environ = {}):
    """Declares `name`, and beside it the repositories that it finds by their suffix.

    Args:
        name: The configuration's repository.
        settings: The fields of settings.Module.
        environ: Values for the variables that are not set.
    """
    pin = {key: value for key, value in settings.items() if key in ["sha256", "strip_prefix", "urls"]}
    configuration_repository(name = name, environ = environ, settings = json.encode(settings))
    archive_repository(name = name + "_archive", environ = environ, settings = json.encode(pin))
    context_repository(name = name + "_context", environ = environ, settings = json.encode(settings))
    crosstool_repository(name = name + "_crosstool", environ = environ)
    listings_repository(name = name + "_listings")
