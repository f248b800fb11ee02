"""The attributes that the HIP rules share. docs/reference.md describes each."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rocm/private:cc.bzl", "CC_ATTRIBUTES")
load(":rdc.bzl", "collect_units")

visibility("private")

HIP_EXTENSIONS = ["hip", "cu", "cc", "cpp", "cxx", "c++", "C"]
HOST_EXTENSIONS = ["c", "S", "s"]
_HEADER_EXTENSIONS = ["h", "hh", "hpp", "hxx", "h++", "H", "cuh", "inc", "inl", "ipp", "tcc"]

TOOLCHAIN_TYPE = Label("//rocm/private:toolchain_type")

RULE_OPTIONS = {"fragments": ["cpp"], "toolchains": use_cc_toolchain() + [TOOLCHAIN_TYPE]}

COMPILE_ATTRIBUTES = CC_ATTRIBUTES | {
    "additional_compiler_inputs": attr.label_list(allow_files = True),
    "amdgpu_targets": attr.string_list(),
    "copts": attr.string_list(),
    "defines": attr.string_list(),
    "deps": attr.label_list(providers = [CcInfo], aspects = [collect_units]),
    "device_copts": attr.string_list(),
    "includes": attr.string_list(),
    "local_defines": attr.string_list(),
    "srcs": attr.label_list(allow_files = ["." + extension for extension in HIP_EXTENSIONS + HOST_EXTENSIONS + _HEADER_EXTENSIONS]),
    "_runtime": attr.label(default = "@local_config_rocm//rocm:hip_runtime"),
}

LINK_ATTRIBUTES = COMPILE_ATTRIBUTES | {
    "additional_linker_inputs": attr.label_list(allow_files = True),
    "data": attr.label_list(allow_files = True),
    "host_copts": attr.string_list(),
    "linkopts": attr.string_list(),
    "rdc": attr.bool(),
}

def expand(ctx, attribute, text):
    """Fills in locations and Make variables, as the cc rules do.

    Args:
        ctx: The rule's context.
        attribute: The name to blame in an error.
        text: A value of that attribute.

    Returns:
        The expanded text.
    """
    if "$" not in text:
        return text
    targets = [target for name in ["additional_compiler_inputs", "additional_linker_inputs", "data"] for target in getattr(ctx.attr, name, [])]
    return ctx.expand_make_variables(attribute, ctx.expand_location(text, depset(targets).to_list()), {})

def words_of(ctx, attribute):
    """Returns a list of options, expanded and split as by a shell."""
    return [word for text in getattr(ctx.attr, attribute, []) for word in ctx.tokenize(expand(ctx, attribute, text))]
