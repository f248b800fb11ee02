"""The command line of package builder, which has sections.

Bazel copies the content of an Args into each action that takes it. So what actions share is a part: a section, the
result of new_setup, or the tuple of one compile. An action refers to it, and expands it only when it runs.
"""

load(":sources.bzl", "EXTENSION_FLAGS", "TRANSLATED_DIR")

visibility("private")

def section(name, args):
    """Returns a part with these arguments."""
    return ["--rules_rocm=" + name] + args

def _each_after(option, directories):
    # clang finds a translation where its original lies.
    return [arg for directory in directories.to_list() if "/" + TRANSLATED_DIR + "/" not in directory for arg in [option, directory]]

def _args_of_setup(setup):
    context = setup.context
    files = {"--compat=": setup.compat, "--header-list=": setup.header_list, "--header=": setup.header, "--tool-list=": setup.tool_list, "--translation-list=": setup.translation_list}
    flags = [flag + file.path for flag, file in files.items() if file] + ["--input=" + file.path for file in setup.additional_inputs]
    return section("flags", flags + (["--rdc"] if setup.rdc else [])) + section("target", (
        ["-D" + define for define in context.defines.to_list() + setup.local_defines] +
        _each_after("-iquote", context.quote_includes) +
        ["-I" + directory for directory in context.includes.to_list()] +
        _each_after("-isystem", context.system_includes) +
        _each_after("-isystem", context.external_includes)
    ))

def source_flags(source):
    """Returns those for one of the `hip` sources from sort_sources."""
    shard = EXTENSION_FLAGS + ["--shard={}".format(source.shard), "--shards={}".format(source.shards)] if source.file.is_directory else []
    return ["--id=" + source.id, "--source=" + source.file.path] + shard

def _args_of_compile(source, target, own_pch, shared_pch, split_check, output, unused):
    files = {"--output=": output, "--own-pch=": own_pch, "--shared-pch=": shared_pch, "--split-check=": split_check, "--unused-list=": unused}
    flags = [flag + file.path for flag, file in files.items() if file]
    if hasattr(source, "translation"):
        flags += ["--translation=" + source.file.path, "--translation=" + source.translation.path]
    return section("flags", flags + (source_flags(source) if source else []) + (["--offload-arch=" + target] if target else []))

def _args(part):
    if type(part) == "tuple":
        return _args_of_compile(*part)
    return _args_of_setup(part) if type(part) == "struct" else part

def new_arguments(ctx, parts):
    """Returns an Args with these parts. What is added to it are the action's own flags."""
    return ctx.actions.args().use_param_file("--rules_rocm_arguments=%s").add_all(parts, map_each = _args).add("--rules_rocm=flags")

def write_list(ctx, output, files):
    """Writes the path of each file or directory on a line."""
    ctx.actions.write(output, ctx.actions.args().set_param_file_format("multiline").add_all(files, expand_directories = False))

def _paths_of(pair):
    return [file.path for file in pair]

def write_pairs(ctx, output, pairs):
    """Is write_list for pairs of files."""
    ctx.actions.write(output, ctx.actions.args().set_param_file_format("multiline").add_all(pairs, map_each = _paths_of))

def add_file(args, option, file):
    """Adds a file or a directory, unless it is None.

    Args:
        args: The Args.
        option: A format for its path.
        file: The file.
    """
    if file and file.is_directory:
        args.add_all([file], format_each = option, expand_directories = False)
    elif file:
        args.add(file, format = option)
