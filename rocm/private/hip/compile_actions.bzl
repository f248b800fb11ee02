"""The actions that compile HIP sources."""

load(":arguments.bzl", "add_file", "new_arguments", "section", "source_flags")
load(":builder.bzl", "declare_action", "link_arguments", "run_action")
load(":sources.bzl", "EXTENSION_FLAGS", "files_of")

visibility("private")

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
    run_action(ctx, options, "HipCompilers", own, inputs, output, progress_message = "Comparing the compilers")

def split_check(ctx, options, compat, output):
    """Asks ROCm's clang whether it makes the same code in two steps as in one.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        compat: The output of compilers.
        output: The file to make.
    """
    own = link_arguments(ctx, [options.common], compat, [])
    inputs = depset([compat], transitive = [options.tools, options.rocm.bitcode])
    run_action(ctx, options, "HipSplitCheck", own, inputs, output, progress_message = "Checking that compiles can be split")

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
    declare_action(ctx, options, "HipBackEnd", arguments, inputs, [made], "Making %{output}", options.memory, _unused_list(ctx, setup, made))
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
    declare_action(ctx, options, "HipDiagnostics", [own], inputs, [output], "Finishing %{output}", options.memory, _unused_list(ctx, setup, output))

def _compile(ctx, options, action, setup, source, target, precompiled, output, may_split, more_parts = [], more_outputs = []):
    file = source.file
    check = setup.split_check if may_split and not file.is_directory else None
    outputs = [_beside(ctx, output, ".frontend"), _beside(ctx, output, ".order")] if check else [output] + more_outputs
    unused = _unused_list(ctx, setup, outputs[0])
    compile = (source, target, precompiled.own, precompiled.shared, check, output, unused)
    own = new_arguments(ctx, [setup, options.common, options.device if target else options.host, compile] + more_parts)
    inputs = depset(files_of(source) + [input for input in (precompiled.own, precompiled.shared, check) if input], transitive = [setup.inputs])
    declare_action(ctx, options, action, [own], inputs, outputs, "Compiling " + file.short_path + " for " + (target or "the host"), options.memory, unused)
    if check:
        diagnostics(ctx, options, setup, own, files_of(source) + [outputs[1], back_end(ctx, options, setup, outputs, output)], output)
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
    declare_action(ctx, options, "HipPrecompile", [own], inputs, [output], message, options.memory, unused)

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
    run_action(ctx, options, "HipPrecompileReport", own, precompiled.values(), output, progress_message = "Checking the precompiled headers of %{label}")

def device_compile(ctx, options, setup, source, target, precompiled, output, linked = None):
    """Makes a code object, or with rdc bitcode. Nothing of the other targets may enter this action.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        setup: The result of new_setup.
        source: One of the `hip` sources from sort_sources.
        target: The GPU target.
        precompiled: A struct with two outputs of precompile: the target's `own` and the `shared` one. Each may be None.
        output: The file to make, or for a directory of sources the directory.
        linked: The result of bitcode, of which the source takes what it needs. The setup must have its files.

    Returns:
        Its Args and its output, for view.
    """
    parts = [section("device", ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", linked.file.path]), section("flags", ["--link-hint=" + linked.hint.path])] if linked else []

    # Where bitcode is the result, a back end of its own would give that names which clang otherwise discards.
    return _compile(ctx, options, "HipDeviceCompile", setup, source, target, precompiled, output, not setup.rdc, parts)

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
    own = link_arguments(ctx, [options.common, options.device], compat, [target]).add_all(["--rdc"] if rdc else [])
    own.add_all(source_flags(source))
    add_file(own, "--object=%s", host)
    files = [compat] + ([host] if host else []) + ([source.file] if source.file.is_directory else [])
    inputs = depset(files, transitive = [options.tools, options.rocm.bitcode])
    message = "Leaving out {} for {}".format(source.file.short_path, target)
    run_action(ctx, options, "HipEmptyCode", own, inputs, output, progress_message = message)

def commands(ctx, options, setup, files, translated, output):
    """Writes how an editor is to read a target's files.

    Args:
        ctx: The context of a rule or an aspect.
        options: The result of read_options.
        setup: The result of new_setup.
        files: The sources and headers, and directories of them.
        translated: Each CUDA source, followed by its translation.
        output: The file to make.
    """
    gpus = [target for target in options.targets if target not in options.empty][:1]
    own = new_arguments(ctx, [setup, options.common, options.host, options.device])
    own.add_all(gpus, format_each = "--offload-arch=%s").add_all(EXTENSION_FLAGS).add_all(files, format_each = "--file=%s")
    own.add_all(translated, format_each = "--translation=%s", expand_directories = False)
    inputs = depset([file for file in files if file.is_directory] + translated, transitive = [setup.inputs])
    run_action(ctx, options, "HipCommands", own, inputs, output, progress_message = "Writing the commands of %{label}")

def openmp_flags(options):
    """Returns those that name the install's OpenMP library, if the target may need it."""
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
    flags = section("flags", (["--notes=" + notes.path] if notes else []) + openmp_flags(options))
    return _compile(ctx, options, "HipHostCompile", setup, source, None, precompiled, output, not notes, c_flags + [flags], [notes] if notes else [])
