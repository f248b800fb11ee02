"""The repository that lists the module's installs. It needs neither the program nor the probe."""

load("//rocm/private:install_flag.bzl", "DEFAULT_INSTALL")
load(":siblings.bzl", "sibling_name")

visibility("private")

_BUILD = """\
load("{}", "string_list_setting")

string_list_setting(name = "names", build_setting_default = {}, visibility = ["//visibility:public"])
"""

# No BUILD file can ask for Bazel's version, and a rule that names a missing toolchain type fails.
_CC_RUNTIMES = 'alias(name = "cc_runtimes_type", actual = "@bazel_tools//tools/cpp:cc_runtimes_toolchain_type", visibility = ["//visibility:public"])\n'
_NO_CC_RUNTIMES = 'toolchain_type(name = "cc_runtimes_type", visibility = ["//visibility:public"])\n'

def _installs_impl(repository_ctx):
    repositories = repository_ctx.attr.repositories
    has_cc_runtimes = "cc_runtimes_toolchain_type" in repository_ctx.read(Label("@bazel_tools//tools/cpp:BUILD"))
    names = _BUILD.format(Label("@bazel_skylib//rules:common_settings.bzl"), repr(repositories.keys()))
    repository_ctx.file("BUILD.bazel", names + (_CC_RUNTIMES if has_cc_runtimes else _NO_CC_RUNTIMES))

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
    configure = True,
)
