"""One function for each action of package builder, which knows it by its mnemonic."""

load(":arguments.bzl", "add_file", "new_arguments", "section", "source_flags")
load(":sources.bzl", "C_EXTENSIONS_FLAG", "EXTENSION_FLAGS")

visibility("private")

def file_name(target):
    return target.replace(":", "_")

# Each has an output group, an action and an extension.
_TIME_TRACE = ("time_trace", "HipTimeTrace", ".json")
_BITCODE_VIEWS = [("llvm_ir", "HipIr", ".ll"), _TIME_TRACE]
_COMPILE_VIEWS = [("isa", "HipAssembly", ".s")] + _BITCODE_VIEWS
_LINK_VIEWS = [("isa", "HipLinkedAssembly", ".s"), ("llvm_ir", "HipLinkedIr", ".ll")]

def _declare_actions(ctx, options, action, own, inputs, outputs, progress_message, views = [], resource_set = None, unused_inputs_list = None):
    """Returns a pair of an output group and a file for each of `views`. Those share all that they can with the action, to keep analysis cheap."""
    run, helper, env, output = ctx.actions.run, options.rocm.helper, options.env, outputs[0]
    run(
        arguments = ["internal", "hip", action, own],
        env = env,
        executable = helper,
        inputs = inputs,
        mnemonic = action,
        outputs = outputs,
        progress_message = progress_message,
        resource_set = resource_set,
        unused_inputs_list = unused_inputs_list,
        use_default_shell_env = True,
    )
    declare = ctx.actions.declare_directory if output.is_directory else ctx.actions.declare_file
    stem, made = output.basename.rpartition(".")[0], []
    for group, view, extension in views:
        file = declare(stem + extension, sibling = output)
        run(
            arguments = ["internal", "hip", view, own],
            env = env,
            executable = helper,
            inputs = inputs,
            mnemonic = view,
            outputs = [file],
            progress_message = "Writing %{output}",
            resource_set = resource_set,
            use_default_shell_env = True,
        )
        made.append((group, file))
    return made

def _run(ctx, options, action, own, inputs, output, **kwargs):
    add_file(own, "--output=%s", output)
    return _declare_actions(ctx, options, action, own, inputs, [output], **kwargs)

def compilers(ctx, options, compiler, system_dirs, output):
    """Asks ROCm's clang and the C++ toolchain's compiler how they differ.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        compiler: The path of the toolchain's compiler.
        system_dirs: Its built-in include directories. They change with that compiler, which need be no input.
        output: The directory to fill.
    """
    own = new_arguments(ctx, [options.common, options.host]).add(compiler, format = "--cc=%s").add_all(system_dirs, format_each = "--system-dir=%s")
    inputs = depset(transitive = [options.tools, options.rocm.headers])
    _run(ctx, options, "HipCompilers", own, inputs, output, progress_message = "Comparing the compilers")

def _compile(ctx, options, action, setup, source, target, precompiled, output, message, views = [], more_parts = [], more_outputs = []):
    file = source.file if source else None
    outputs, unused = [output] + more_outputs, None
    if setup.prune and not (file and file.is_directory):
        unused = ctx.actions.declare_file(output.basename + ".unused", sibling = output)
        outputs.append(unused)
    compile = (source, target, precompiled.own, precompiled.shared, output, unused)
    own = new_arguments(ctx, [setup, options.common, options.device if target else options.host, compile] + more_parts)
    inputs = depset([input for input in (file, precompiled.own, precompiled.shared) if input], transitive = [setup.inputs])
    return _declare_actions(ctx, options, action, own, inputs, outputs, message, views, options.memory, unused)

def precompile(ctx, options, setup, target, shared, output):
    """Precompiles the setup's header or, without one, the headers that most sources start with.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        setup: The result of new_setup.
        target: The GPU target, or None for the host.
        shared: The output of this function for all targets, from which it may start, or None.
        output: The directory to fill.
    """
    message = "Precompiling the headers of %{label} for " + (target or "the host")
    _compile(ctx, options, "HipPrecompile", setup, None, target, struct(own = None, shared = shared), output, message)

def precompile_report(ctx, options, header, precompiled, output):
    """Says in one line why a target's header is not precompiled, if it is not.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        header: The attribute pch.
        precompiled: Maps None for the host, and each GPU target, to the target's own output of precompile.
        output: An empty file to make. As an input of the compiles, it has this run and adds nothing to their keys.
    """
    own = new_arguments(ctx, []).add(header, format = "--header=%s").add_all([target or "the host" for target in precompiled], format_each = "--name=%s")
    own.add_all(precompiled.values(), format_each = "--own-pch=%s", expand_directories = False)
    _run(ctx, options, "HipPrecompileReport", own, precompiled.values(), output, progress_message = "Checking the precompiled headers of %{label}")

def device_compile(ctx, options, setup, source, target, precompiled, output):
    """Makes a code object, or with rdc bitcode. Nothing of the other targets may enter this action.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        setup: The result of new_setup.
        source: One of the `hip` sources from sort_sources.
        target: The GPU target.
        precompiled: A struct with two outputs of precompile: the target's `own` and the `shared` one. Each may be None.
        output: The file to make, or for a directory of sources the directory.

    Returns:
        Pairs of an output group and its file.
    """
    message = "Compiling " + source.file.short_path + " for " + target
    return _compile(ctx, options, "HipDeviceCompile", setup, source, target, precompiled, output, message, _BITCODE_VIEWS if setup.rdc else _COMPILE_VIEWS)

def empty_code(ctx, options, compat, source, target, rdc, host, output):
    """Makes what device_compile would of a source without kernels.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        compat: The output of compilers.
        source: One of the `hip` sources from sort_sources.
        target: The GPU target.
        rdc: Whether the device code is relocatable.
        host: The output of host_compile, or None.
        output: The file to make, or for a directory of sources the directory.
    """
    own = _link_arguments(ctx, [options.common, options.device], compat, [target]).add_all(["--rdc"] if rdc else [])
    own.add_all(source_flags(source))
    add_file(own, "--object=%s", host)
    files = [compat] + ([host] if host else []) + ([source.file] if source.file.is_directory else []) + ctx.files.additional_compiler_inputs
    inputs = depset(files, transitive = [options.tools, options.rocm.bitcode])
    message = "Leaving out {} for {}".format(source.file.short_path, target)
    _run(ctx, options, "HipEmptyCode", own, inputs, output, progress_message = message)

def commands(ctx, options, setup, files, output):
    """Writes how an editor is to read a target's files.

    Args:
        ctx: The context of a rule or an aspect.
        options: The result of read_options.
        setup: The result of new_setup.
        files: The sources and headers, and directories of them.
        output: The file to make.
    """
    gpus = [target for target in options.targets if target not in options.empty][:1]
    own = new_arguments(ctx, [setup, options.common, options.host, options.device])
    own.add_all(gpus, format_each = "--offload-arch=%s").add_all(EXTENSION_FLAGS).add_all(files, format_each = "--file=%s")
    inputs = depset([file for file in files if file.is_directory], transitive = [setup.inputs])
    _run(ctx, options, "HipCommands", own, inputs, output, progress_message = "Writing the commands of %{label}")

def _openmp_flags(options):
    if not options.openmp:
        return []
    return ["--openmp=" + (options.openmp.file.path if options.openmp.file else "none")]

def host_compile(ctx, options, setup, source, c_flags, precompiled, output, notes):
    """Makes the host's object, without its device code. No GPU target may enter this action.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        setup: The result of new_setup.
        source: One of the `hip` sources from sort_sources.
        c_flags: The section for the C files of a directory, in a list.
        precompiled: A struct with two outputs of precompile: the target's `own` and the `shared` one. Each may be None.
        output: The file to make, or for a directory of sources the directory.
        notes: gcov's file, where Bazel collects this source's coverage.

    Returns:
        Pairs of an output group and its file.
    """
    message = "Compiling {} for the host".format(source.file.short_path)
    flags = section("flags", (["--notes=" + notes.path] if notes else []) + _openmp_flags(options))
    views = [("time_trace", "HipTimeTrace", ".host.json") if setup.rdc else _TIME_TRACE]
    return _compile(ctx, options, "HipHostCompile", setup, source, None, precompiled, output, message, views, c_flags + [flags], [notes] if notes else [])

def _link_arguments(ctx, parts, compat, targets):
    own = new_arguments(ctx, parts).add_all(targets, format_each = "--offload-arch=%s")
    add_file(own, "--compat=%s", compat)
    return own

def device_link(ctx, options, compat, bitcode, target, output):
    """Links bitcode into a code object.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        compat: The output of compilers.
        bitcode: The files to link, and directories of them.
        target: The GPU target.
        output: The file to make.

    Returns:
        Pairs of an output group and its file.
    """
    own = _link_arguments(ctx, [options.common, options.device], compat, [target]).add_all(bitcode, format_each = "--bitcode=%s")
    inputs = depset(bitcode + [compat], transitive = [options.tools, options.rocm.bitcode])
    message = "Linking %{label} for " + target
    return _run(ctx, options, "HipDeviceLink", own, inputs, output, views = _LINK_VIEWS, resource_set = options.memory, progress_message = message)

def _bundle_arguments(ctx, options, parts, compat, code):
    own = _link_arguments(ctx, parts, compat, options.targets).add(options.rocm.hip_version, format = "--hip-version=%s")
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
    _run(ctx, options, "HipBundle", own, inputs, output, progress_message = "Bundling %{output}")

def join(ctx, options, compat, directories, output):
    """Links the objects in directories into one.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        compat: The output of compilers.
        directories: Directories of host objects.
        output: The object to make.
    """
    own = _link_arguments(ctx, [options.common, options.host], compat, []).add_all(directories, format_each = "--object=%s")
    inputs = depset(directories + [compat], transitive = [options.rocm.program_files])
    _run(ctx, options, "HipJoin", own, inputs, output, progress_message = "Joining the objects of %{label}")

def openmp(ctx, options, compat, objects, output):
    """Makes the archive that brings LLVM's OpenMP library into a link, if the objects need it.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        compat: The output of compilers.
        objects: The host's objects of HIP sources, and directories of them.
        output: The archive to make.
    """
    own = _link_arguments(ctx, [options.common, options.host], compat, []).add_all(objects, format_each = "--object=%s")
    own.add_all(_openmp_flags(options))
    inputs = objects + [compat] + ctx.files.additional_compiler_inputs
    _run(ctx, options, "HipOpenmp", own, inputs, output, progress_message = "Choosing the OpenMP library of %{label}")

def embed(ctx, options, compat, code, hosts, output):
    """Makes the object that gives the result of a device link to the host's objects.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        compat: The output of compilers.
        code: Has an output of device_link for each of the targets.
        hosts: The outputs of host_compile for all linked units.
        output: The object to make.
    """
    own = _bundle_arguments(ctx, options, [options.common, options.host, options.device], compat, code)
    own.add_all(hosts, format_each = "--object=%s")
    inputs = depset(code + hosts + [compat], transitive = [options.tools, options.rocm.bitcode])
    _run(ctx, options, "HipEmbed", own, inputs, output, progress_message = "Embedding the device code of %{label}")
