"""The actions that take in what is no HIP source: CUDA, and device code from elsewhere."""

load(":arguments.bzl", "new_arguments")
load(":builder.bzl", "link_arguments", "run_action")
load(":sources.bzl", "EXTENSION_FLAGS", "in_repository")

visibility("private")

def translate(ctx, options, translator, is_perl, file, compiled, output):
    """Translates CUDA. Nothing of the compiler or the options may enter this action.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        translator: A file, or a FilesToRunProvider.
        is_perl: Whether it is the install's script.
        file: A source, a header or a directory of them.
        compiled: Whether that is in srcs.
        output: The file or directory to make.
    """
    own = ctx.actions.args().add_all(EXTENSION_FLAGS).add_all(["--perl"] if is_perl else []).add_all(["--compiled"] if compiled else [])
    own.add(translator if type(translator) == "File" else translator.executable, format = "--translator=%s").add("--label={}".format(ctx.label))
    own.add_all(["--source=" + file.path, "--in-repository=" + in_repository(file), "--output=" + output.path])
    ctx.actions.run(
        arguments = ["internal", "hip", "HipTranslate", own],
        executable = options.rocm.helper,
        inputs = [file],
        mnemonic = "HipTranslate",
        outputs = [output],
        progress_message = "Translating " + file.short_path,
        tools = [translator],
        use_default_shell_env = True,
    )

def unbundle(ctx, options, files, required, directories, output):
    """Takes the relocatable device code out of prebuilt archives and objects.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        files: The archives and objects. Most have no such code.
        required: Those of them that must have some.
        directories: Has one to fill for each of the targets.
        output: The file to make, which says what their host code needs.
    """
    own = new_arguments(ctx, []).add_all(options.compiler_flags).add_all(files, format_each = "--file=%s").add_all(required, format_each = "--required=%s")
    own.add_all(options.targets, format_each = "--offload-arch=%s").add_all(options.empty, format_each = "--left-out=%s")
    own.add_all(directories, format_each = "--directory=%s", expand_directories = False)
    run_action(ctx, options, "HipUnbundle", own, files, output, "Seeking device code in the libraries of %{label}", more_outputs = directories)

def bitcode(ctx, options, compat, files, target, output):
    """Joins those .bc and .ll files that are for one GPU.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        compat: The output of compilers.
        files: Those of the target.
        target: The GPU target.
        output: The bitcode to make.

    Returns:
        A struct with that `file`, and a `hint` that names the files which are left out.
    """
    hint = ctx.actions.declare_file(output.basename + ".hint", sibling = output)
    own = link_arguments(ctx, [options.common, options.device], compat, [target]).add_all(files, format_each = "--file=%s")
    own.add("--id={}/{}".format(ctx.bin_dir.path, ctx.label)).add(hint, format = "--hint=%s")
    inputs = depset(files + [compat], transitive = [options.tools, options.rocm.bitcode])
    run_action(ctx, options, "HipBitcode", own, inputs, output, "Joining the bitcode of %{label} for " + target, options.memory, [hint])
    return struct(file = output, hint = hint)

def assemble(ctx, options, setup, files, target, output):
    """Assembles those files that are for one GPU.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        setup: The result of new_setup.
        files: The target's assembly.
        target: The GPU target.
        output: The directory to fill with objects.
    """
    own = new_arguments(ctx, [setup, options.common, options.device]).add(target, format = "--offload-arch=%s").add_all(files, format_each = "--file=%s")
    run_action(ctx, options, "HipAssemble", own, depset(files, transitive = [setup.inputs]), output, "Assembling %{label} for " + target)

def select_code(ctx, options, files, target, output):
    """Picks the code object for one GPU.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        files: Code objects, and bundles of them.
        target: The GPU target.
        output: The file to make.
    """
    own = new_arguments(ctx, []).add_all(options.compiler_flags).add(target, format = "--offload-arch=%s").add_all(files, format_each = "--file=%s")
    run_action(ctx, options, "HipSelectCode", own, files, output, "Choosing the code of %{label} for " + target)
