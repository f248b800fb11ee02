"""The repository that lists the module's installs. It needs neither the program nor the probe."""

load("//rocm/private:install_flag.bzl", "DEFAULT_INSTALL")
load(":siblings.bzl", "sibling_name")

visibility("private")

_BUILD = """\
load("{}", "string_list_setting")

string_list_setting(name = "names", build_setting_default = {}, visibility = ["//visibility:public"])
"""

def _installs_impl(repository_ctx):
    repositories = repository_ctx.attr.repositories
    repository_ctx.file("BUILD.bazel", _BUILD.format(Label("@bazel_skylib//rules:common_settings.bzl"), repr(repositories.keys())))

    # For XLA's entry point, which another extension declares.
    default = sibling_name(repository_ctx, repositories[DEFAULT_INSTALL])
    repository_ctx.file("installs.json", json.encode({"components": repository_ctx.attr.components, "default": default}))

installs_repository = repository_rule(
    implementation = _installs_impl,
    attrs = {
        "components": attr.string_list(doc = "The names of the components that modules add."),
        "declared_name": attr.string(),
        "repositories": attr.string_dict(doc = "Maps the name of each install to that of its repository."),
    },
)
