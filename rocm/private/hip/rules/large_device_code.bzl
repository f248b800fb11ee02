"""large_device_code"""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rocm/private:cc.bzl", "configure_cc")
load("//rocm/private/configured:link_options.bzl", "OPTIONS_ATTRIBUTES", "options_info")
load(":layout.bzl", "layout_linking")
load(":options.bzl", "OPTION_ATTRIBUTES", "RULE_OPTIONS", "read_options")

visibility("//rocm")

def _large_device_code_impl(ctx):
    cc = configure_cc(ctx)
    linking = layout_linking(ctx, cc, read_options(ctx, cc), [])
    return [options_info(ctx, linking.flags, linking.inputs)]

large_device_code = rule(
    implementation = _large_device_code_impl,
    doc = "Gives a link of the C++ rules the layout of a hip_binary.",
    attrs = OPTION_ATTRIBUTES | OPTIONS_ATTRIBUTES,
    provides = [CcInfo],
    **RULE_OPTIONS
)
