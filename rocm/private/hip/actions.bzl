"""One function for each action of package builder, which knows it by its mnemonic."""

load(":arguments.bzl", "add_file", "new_arguments", "section", "source_flags")
load(":sources.bzl", "C_EXTENSIONS_FLAG", "EXTENSION_FLAGS")

visibility("private")

def file_name(target):
    return target.replace(":", "_")

def _declare(ctx, options, action, arguments, inputs, outputs, progress_message, resource_set = None, unused_inputs_list = None):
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

def _run(ctx, options, action, own, inputs, output, progress_message, resource_set = None):
    add_file(own, "--output=%s", output)
    _declare(ctx, options, action, [own], inputs, [output], progress_message, resource_set)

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
    _declare(ctx, options, action, arguments[1:], inputs, files, "Writing %{output}", options.memory)
    return files

def _beside(ctx, file, suffix):
    return ctx.actions.declare_file(file.basename + suffix, sibling = file)

def _unused_list(ctx, setup, output):
    return _beside(ctx, output, ".unused") if setup.prune else None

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

def split_check(ctx, options, compat, output):
    """Asks ROCm's clang whether it makes the same code in two steps as in one.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        compat: The output of compilers.
        output: The file to make.
    """
    own = _link_arguments(ctx, [options.common], compat, [])
    inputs = depset([compat], transitive = [options.tools, options.rocm.bitcode])
    _run(ctx, options, "HipSplitCheck", own, inputs, output, progress_message = "Checking that compiles can be split")

def back_end(ctx, options, setup, front_end, output):
    """Makes machine code of bitcode. No header, macro or include path may enter this action.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        setup: The result of new_setup.
        front_end: The outputs of a compile's first action.
        output: The result of the whole compile.

    Returns:
        The file that it makes.
    """
    made = _beside(ctx, output, ".backend")
    arguments = options.compiler_flags + ["--output=" + output.path] + (["--prune"] if setup.prune else [])
    inputs = depset(front_end, transitive = [options.rocm.program_files, options.rocm.bitcode])
    _declare(ctx, options, "HipBackEnd", arguments, inputs, [made], "Making %{output}", options.memory, _unused_list(ctx, setup, made))
    return made

def diagnostics(ctx, options, setup, own, files, output):
    """Passes on the code of back_end, and has clang place that action's messages in the source.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        setup: The result of new_setup.
        own: The Args of the compile's first action.
        files: The source, the order that stands for it, and the output of back_end.
        output: The file to make.
    """
    inputs = depset(files, transitive = [setup.inputs])
    _declare(ctx, options, "HipDiagnostics", [own], inputs, [output], "Finishing %{output}", options.memory, _unused_list(ctx, setup, output))

def _compile(ctx, options, action, setup, source, target, precompiled, output, may_split, more_parts = [], more_outputs = []):
    file = source.file
    check = setup.split_check if may_split and not file.is_directory else None
    outputs = [_beside(ctx, output, ".frontend"), _beside(ctx, output, ".order")] if check else [output] + more_outputs
    unused = None if file.is_directory else _unused_list(ctx, setup, outputs[0])
    compile = (source, target, precompiled.own, precompiled.shared, check, output, unused)
    own = new_arguments(ctx, [setup, options.common, options.device if target else options.host, compile] + more_parts)
    inputs = depset([input for input in (file, precompiled.own, precompiled.shared, check) if input], transitive = [setup.inputs])
    _declare(ctx, options, action, [own], inputs, outputs, "Compiling " + file.short_path + " for " + (target or "the host"), options.memory, unused)
    if check:
        diagnostics(ctx, options, setup, own, [file, outputs[1], back_end(ctx, options, setup, outputs, output)], output)
    return own, output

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
    unused = _unused_list(ctx, setup, output)
    own = new_arguments(ctx, [setup, options.common, options.device if target else options.host, (None, target, None, shared, None, output, unused)])
    inputs = depset([shared] if shared else [], transitive = [setup.inputs])
    _declare(ctx, options, "HipPrecompile", [own], inputs, [output], message, options.memory, unused)

def precompile_report(ctx, options, header, precompiled, output):
    """Says in one line why a target's header is not precompiled, if it is not.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        header: The attribute pch.
        precompiled: Maps None for the host, and each GPU target, to the target's own output of precompile.
        output: An empty file to make. As an input of compiles, it has this run and adds nothing to their keys.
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
        Its Args and its output, for view.
    """

    # Where bitcode is the result, a back end of its own would give that names which clang otherwise discards.
    return _compile(ctx, options, "HipDeviceCompile", setup, source, target, precompiled, output, not setup.rdc)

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
        Its Args and its output, for view.
    """
    flags = section("flags", (["--notes=" + notes.path] if notes else []) + _openmp_flags(options))
    return _compile(ctx, options, "HipHostCompile", setup, source, None, precompiled, output, not notes, c_flags + [flags], [notes] if notes else [])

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
        Its views.
    """
    own = _link_arguments(ctx, [options.common, options.device], compat, [target]).add_all(bitcode, format_each = "--bitcode=%s")
    inputs = depset(bitcode + [compat], transitive = [options.tools, options.rocm.bitcode])
    _run(ctx, options, "HipDeviceLink", own, inputs, output, "Linking %{label} for " + target, options.memory)
    return {
        "isa": view(ctx, options, "HipLinkedAssembly", ".s", [(own, output)], inputs),
        "llvm_ir": view(ctx, options, "HipLinkedIr", ".ll", [(own, output)], inputs),
    }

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
