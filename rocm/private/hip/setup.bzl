"""What the compiles of one target have in common."""

load("@bazel_skylib//lib:structs.bzl", "structs")

visibility("private")

def new_setup(options, compat, context, rdc, local_defines = [], inputs = [], header = None, header_list = None, tool_list = None, prune = False, split_check = None, translations = None):
    """Gathers what the compiles of one target have in common.

    Args:
        options: The result of read_options.
        compat: The output of the action compilers.
        context: The compilation context.
        rdc: Whether the device code is relocatable.
        local_defines: Further macros.
        inputs: Further files that the compiles may read.
        header: The file to include first, or None.
        header_list: A file that lists the context's headers.
        tool_list: One that lists the files of both toolchains. A compile may read no others, but the system's.
        prune: Whether the edit of a header that was not read is to run nothing.
        split_check: The output of that action, if compiles are to be split.
        translations: Where headers are translated, a struct with the `list` of their pairs and a depset of the `originals`.

    Returns:
        A struct for the functions that compile.
    """
    translation_list = translations.list if translations else None
    return struct(
        additional_inputs = inputs,
        context = context,
        compat = compat,
        header = header,
        header_list = header_list,
        inputs = depset(
            [file for file in [compat, header, header_list, tool_list, translation_list] if file] + inputs,
            transitive = [context.headers, options.rocm.headers, options.rocm.bitcode, options.tools] + ([translations.originals] if translations else []),
        ),
        local_defines = local_defines,
        prune = prune,
        rdc = rdc,
        split_check = split_check,
        tool_list = tool_list,
        translation_list = translation_list,
    )

def with_inputs(setup, files):
    """Returns a setup whose compiles have more files."""
    return struct(**(structs.to_dict(setup) | {"inputs": depset(files, transitive = [setup.inputs])})) if files else setup
