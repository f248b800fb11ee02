"""Declares the actions of package builder, which knows each by its mnemonic."""

load(":arguments.bzl", "add_file", "new_arguments")

visibility("private")

def file_name(target):
    return target.replace(":", "_")

def declare_action(ctx, options, action, arguments, inputs, outputs, progress_message, resource_set = None, unused_inputs_list = None):
    """Runs package builder."""
    ctx.actions.run(
        arguments = ["internal", "hip", action] + arguments,
        env = options.env,
        executable = options.rocm.helper,
        inputs = inputs,
        mnemonic = action,
        outputs = outputs + [unused_inputs_list] if unused_inputs_list else outputs,
        progress_message = progress_message,
        resource_set = resource_set,
        unused_inputs_list = unused_inputs_list,
        use_default_shell_env = True,
    )

def run_action(ctx, options, action, own, inputs, output, progress_message, resource_set = None, more_outputs = []):
    """Declares an action that also gets the files which the target's options may name.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        action: The mnemonic.
        own: Its Args.
        inputs: Its other inputs, as a list or a depset.
        output: The file or directory that it gets as --output.
        progress_message: As for ctx.actions.run.
        resource_set: The same.
        more_outputs: Those that its own flags name.
    """
    add_file(own, "--output=%s", output)
    if options.inputs:
        inputs = depset(options.inputs, transitive = [depset(inputs) if type(inputs) == "list" else inputs])
    declare_action(ctx, options, action, [own], inputs, [output] + more_outputs, progress_message, resource_set)

def view(ctx, options, action, extension, shown, inputs):
    """Writes a readable form of what some compiles or links make, each in turn.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        action: The mnemonic.
        extension: That of the files to make.
        shown: Has the Args and the output of each of those actions. To share the Args keeps analysis cheap.
        inputs: What they read, less precompiled headers.

    Returns:
        The files.
    """
    declare = ctx.actions.declare_directory if shown[0][1].is_directory else ctx.actions.declare_file
    files, arguments = [], []
    for own, output in shown:
        files.append(declare(output.basename.rpartition(".")[0] + extension, sibling = output))
        arguments += ["--rules_rocm_next", own]
    declare_action(ctx, options, action, arguments[1:], inputs, files, "Writing %{output}", options.memory)
    return files

def link_arguments(ctx, parts, compat, targets):
    """Returns the Args of an action that compiles no source of the target."""
    own = new_arguments(ctx, parts).add_all(targets, format_each = "--offload-arch=%s")
    add_file(own, "--compat=%s", compat)
    return own
