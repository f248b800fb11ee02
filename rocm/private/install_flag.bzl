"""The flag that selects an install."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")

visibility("//rocm/...")

DEFAULT_INSTALL = "default"

def _install_flag_impl(ctx):
    name, known = ctx.build_setting_value or DEFAULT_INSTALL, ctx.attr._known[BuildSettingInfo].value
    if name not in known:
        fail("--@rules_rocm//rocm:install is {}, which the root module does not declare with rocm.install. Choose from: {}.".format(repr(name), ", ".join(known)))
    return [BuildSettingInfo(value = name)]

install_flag = rule(
    implementation = _install_flag_impl,
    attrs = {"_known": attr.label(default = "@rules_rocm_installs//:names")},
    build_setting = config.string(flag = True),
)

def _always_true_impl(_ctx):
    return [config_common.FeatureFlagInfo(value = "True")]

always_true = rule(
    implementation = _always_true_impl,
    doc = "What the constant conditions of an install test. Through it, they too fail on a wrong name in the flag.",
    attrs = {"_install": attr.label(default = "//rocm:install")},
)
