"""The command line of package hipbuild, which has sections.

Bazel copies the words of an Args into each action that takes it. So what actions share is a part: a section, or the
result of new_setup. An action refers to it, and turns it into words only when it runs.
"""

visibility("private")

def section(name, words):
    """Returns a part with these words."""
    return ["--rules_rocm=" + name] + words

def _each_after(option, directories):
    return [word for directory in directories.to_list() for word in [option, directory]]

def _words_of_setup(setup):
    context = setup.context
    files = ["--{}={}".format(name.replace("_", "-"), getattr(setup, name).path) for name in ["facts", "header", "headers", "tool_files"] if getattr(setup, name)]
    files += ["--input=" + file.path for file in setup.additional_inputs]
    return section("settings", files + (["--rdc"] if setup.rdc else [])) + section("rules", (
        ["-D" + define for define in context.defines.to_list() + setup.local_defines] +
        _each_after("-iquote", context.quote_includes) +
        ["-I" + directory for directory in context.includes.to_list()] +
        _each_after("-isystem", context.system_includes) +
        _each_after("-isystem", context.external_includes)
    ))

def _words(part):
    return _words_of_setup(part) if type(part) == "struct" else part

def new_arguments(ctx, parts):
    """Returns an Args with these parts. What is added to it are the action's own settings."""
    return ctx.actions.args().use_param_file("--rules_rocm_arguments=%s").add_all(parts, map_each = _words).add("--rules_rocm=settings")

def write_list(ctx, output, files):
    """Writes the path of each file or directory on a line."""
    ctx.actions.write(output, ctx.actions.args().set_param_file_format("multiline").add_all(files, expand_directories = False))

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
