"""The actions that link device code, and bring it into the host's objects."""

load(":arguments.bzl", "add_file", "new_arguments")
load(":builder.bzl", "link_arguments", "run_action", "view")
load(":compile_actions.bzl", "openmp_flags")
load(":sources.bzl", "C_EXTENSIONS_FLAG")

visibility("private")

def device_link(ctx, options, compat, code, target, output, hints = [], if_any = False):
    """Links relocatable device code into a code object.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        compat: The output of compilers.
        code: The bitcode and objects to link, and directories of them.
        target: The GPU target.
        output: The file to make.
        hints: Those from bitcode, to show if the link fails.
        if_any: Whether to make an empty file where those directories are empty.

    Returns:
        Its views.
    """
    own = link_arguments(ctx, [options.common, options.device], compat, [target]).add_all(code, format_each = "--code=%s")
    own.add_all(hints, format_each = "--link-hint=%s").add_all(["--if-any"] if if_any else [])
    inputs = depset(code + hints + [compat] + options.inputs, transitive = [options.tools, options.rocm.bitcode])
    run_action(ctx, options, "HipDeviceLink", own, inputs, output, "Linking %{label} for " + target, options.memory)
    return {
        "isa": view(ctx, options, "HipLinkedAssembly", ".s", [(own, output)], inputs),
        "llvm_ir": view(ctx, options, "HipLinkedIr", ".ll", [(own, output)], inputs),
    }

def _bundle_arguments(ctx, options, parts, compat, code):
    own = link_arguments(ctx, parts, compat, options.targets).add(options.rocm.hip_version, format = "--hip-version=%s")
    return own.add_all(code, format_each = "--code=%s", expand_directories = False)

def bundle(ctx, options, compat, code, output, host = None):
    """Packs device code into the form that the runtime loads.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        compat: The output of compilers.
        code: Has a code object for each of the targets, or a directory of them.
        output: The bundle to make or, with `host`, the object that holds it.
        host: The output of host_compile.
    """
    own = _bundle_arguments(ctx, options, [options.common, options.device], compat, code)
    add_file(own, "--object=%s", host)
    if output.is_directory:
        own.add(C_EXTENSIONS_FLAG)
    inputs = depset(code + [compat] + ([host] if host else []), transitive = [options.rocm.program_files])
    run_action(ctx, options, "HipBundle", own, inputs, output, progress_message = "Bundling %{output}")

def join(ctx, options, compat, directories, output):
    """Links the objects in directories into one.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        compat: The output of compilers.
        directories: Directories of host objects.
        output: The object to make.
    """
    own = link_arguments(ctx, [options.common, options.host], compat, []).add_all(directories, format_each = "--object=%s")
    inputs = depset(directories + [compat], transitive = [options.rocm.program_files])
    run_action(ctx, options, "HipJoin", own, inputs, output, progress_message = "Joining the objects of %{label}")

def openmp(ctx, options, compat, objects, output):
    """Makes the archive that brings LLVM's OpenMP library into a link, if the objects need it.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        compat: The output of compilers.
        objects: The host's objects of HIP sources, and directories of them.
        output: The archive to make.
    """
    own = link_arguments(ctx, [options.common, options.host], compat, []).add_all(objects, format_each = "--object=%s")
    own.add_all(openmp_flags(options))
    inputs = objects + [compat]
    run_action(ctx, options, "HipOpenmp", own, inputs, output, progress_message = "Choosing the OpenMP library of %{label}")

def registration(ctx, options, compat, code, hosts, libraries, prebuilt, output):
    """Makes the object that gives the result of a device link to the host's objects.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        compat: The output of compilers.
        code: Has an output of device_link for each of the targets.
        hosts: The outputs of host_compile for all linked units.
        libraries: A name for each target that those belong to.
        prebuilt: The output of unbundle, or None.
        output: The object to make.
    """
    own = _bundle_arguments(ctx, options, [options.common, options.host, options.device], compat, code)
    own.add_all(hosts, format_each = "--object=%s").add_all(libraries, format_each = "--library=%s", uniquify = True)
    add_file(own, "--prebuilt=%s", prebuilt)
    inputs = depset(code + hosts + [compat] + ([prebuilt] if prebuilt else []), transitive = [options.tools, options.rocm.bitcode])
    run_action(ctx, options, "HipRegistration", own, inputs, output, progress_message = "Embedding the device code of %{label}")

def embed(ctx, options, compat, code, symbol, output):
    """Makes an object that holds device code as an array.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        compat: The output of compilers.
        code: A bundle or a code object.
        symbol: The array's name.
        output: The object to make.
    """
    own = link_arguments(ctx, [options.common, options.host], compat, []).add(code, format = "--code=%s").add(symbol, format = "--symbol=%s")
    run_action(ctx, options, "HipEmbed", own, depset([code, compat], transitive = [options.rocm.program_files]), output, progress_message = "Embedding %{label}")

def layout(ctx, options, linker, linker_options, script, output):
    """Asks which linker a link has, and writes the arguments with which that takes over 2 GiB of device code.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        linker: The path of the toolchain's driver.
        linker_options: Those of its options that choose the linker.
        script: The linker script to make.
        output: The file of arguments to make.
    """
    own = new_arguments(ctx, []).add(linker, format = "--linker=%s").add_all(linker_options, format_each = "--option=%s").add(script, format = "--script=%s")
    run_action(ctx, options, "HipLayout", own, options.tools, output, "Asking the linker of %{label}", more_outputs = [script])
