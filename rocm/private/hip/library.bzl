"""hip_library"""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rocm/private:cc.bzl", "configure_cc", "link_info", "merge_infos", "merge_runfiles")
load(":attributes.bzl", "LINK_ATTRIBUTES", "RULE_OPTIONS", "words_of")
load(":compile.bzl", "compilation_outputs", "compile_sources", "prepare")
load(":options.bzl", "read_options")
load(":rdc.bzl", "OwnUnitsInfo")

visibility("//rocm")

# Only a device link defines the second symbol (see package fatbin). So a link without one fails in
# words that name the fix, even that of a shared library, which would leave the device code out.
_DEMAND_DEVICE_LINK = "-Wl,--defsym=__rules_rocm_device_link=rdc_library_must_be_linked_by_hip_binary_or_hip_test"

def _hip_library_impl(ctx):
    cc = configure_cc(ctx)
    options, prepared = read_options(ctx, cc), prepare(ctx, cc, ctx.attr.rdc)
    objects, units = compile_sources(ctx, options, prepared)
    outputs = compilation_outputs(options, prepared, objects)
    libraries = []
    if outputs.objects or outputs.pic_objects:
        dynamic = cc_common.is_enabled(feature_configuration = cc["feature_configuration"], feature_name = "supports_dynamic_linker")
        _, linked = cc_common.create_linking_context_from_compilation_outputs(
            actions = ctx.actions,
            alwayslink = ctx.attr.alwayslink,
            compilation_outputs = outputs,
            disallow_dynamic_library = ctx.attr.linkstatic or ctx.attr.rdc or not dynamic,
            name = ctx.label.name,
            **cc
        )
        libraries.append(linked.library_to_link)

    deps = ctx.attr.deps + ctx.attr.implementation_deps + [ctx.attr._runtime]
    own = link_info(ctx, words_of(ctx, "linkopts") + ([_DEMAND_DEVICE_LINK] if units else []), ctx.files.additional_linker_inputs, libraries)
    linking = merge_infos([own], deps).linking_context
    archives = [library.static_library or library.pic_static_library for library in libraries]
    bitcode = [file for unit in units for _, file in unit.bitcode]
    return [
        DefaultInfo(files = depset(archives + bitcode), runfiles = merge_runfiles(ctx.runfiles(ctx.files.data), deps + ctx.attr.data)),
        CcInfo(compilation_context = prepared.context, linking_context = linking),
        OwnUnitsInfo(units = units),
    ]

hip_library = rule(
    implementation = _hip_library_impl,
    doc = "A cc_library whose C++ sources are HIP.",
    attrs = LINK_ATTRIBUTES | {
        "alwayslink": attr.bool(),
        "hdrs": attr.label_list(allow_files = True),
        "implementation_deps": attr.label_list(providers = [CcInfo]),
        "include_prefix": attr.string(),
        "linkstatic": attr.bool(),
        "strip_include_prefix": attr.string(),
        "textual_hdrs": attr.label_list(allow_files = True),
    },
    provides = [CcInfo],
    **RULE_OPTIONS
)
