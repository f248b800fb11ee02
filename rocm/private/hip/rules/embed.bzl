"""hip_embed"""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rocm/private:cc.bzl", "configure_cc", "link_info", "merge_infos")
load("//rocm/private:program.bzl", "run_helper")
load(":actions/link.bzl", "embed")
load(":attributes.bzl", "SHARED_ATTRIBUTES")
load(":libraries.bzl", "static_library")
load(":options.bzl", "RULE_OPTIONS", "read_options")
load(":outputs.bzl", "declare")

visibility("//rocm")

_HEADER = """#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {{
#endif

/* Device code, for hipModuleLoadData. */
extern const unsigned char {symbol}[];
extern const size_t {symbol}_size;

#ifdef __cplusplus
}}
#endif
"""

def _symbol_of(ctx):
    symbol = ctx.attr.symbol or ctx.label.name
    if symbol[0].isdigit() or any([not (c.isalnum() and c < "~" or c == "_") for c in symbol.elems()]):
        fail("{} would name its array {}, which is no name in C. Set symbol to letters, digits and _.".format(ctx.label, repr(symbol)))
    return symbol

def _hip_embed_impl(ctx):
    cc, symbol = configure_cc(ctx), _symbol_of(ctx)
    options, header, output = read_options(ctx, cc), ctx.actions.declare_file(ctx.label.name + ".h"), declare(ctx, "_embedded.o")
    ctx.actions.write(header, _HEADER.format(symbol = symbol))

    # The build's GPUs do not matter here.
    if options.rocm.problem:
        run_helper(ctx, options.rocm.helper, [output], options.error)
    else:
        embed(ctx, options, ctx.file.code_object, symbol, output)
    context, _ = cc_common.compile(actions = ctx.actions, name = ctx.label.name, public_hdrs = [header], **cc)
    library = static_library(ctx, cc, output)
    return [
        DefaultInfo(files = depset([library.static_library or library.pic_static_library])),
        merge_infos([CcInfo(compilation_context = context), link_info(ctx, libraries = [library])], []),
    ]

hip_embed = rule(
    implementation = _hip_embed_impl,
    doc = "A C++ library that holds device code, aligned for hipModuleLoadData. NAME.h declares the array SYMBOL and SYMBOL_size.",
    attrs = SHARED_ATTRIBUTES | {
        "code_object": attr.label(allow_single_file = True, mandatory = True, doc = "A hip_code_object, or a file with a bundle or a code object."),
        "symbol": attr.string(doc = "The array's name. By default, the target's."),
    },
    provides = [CcInfo],
    **RULE_OPTIONS
)
