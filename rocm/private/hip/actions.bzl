"""One function for each step of package hipbuild."""

load("@bazel_skylib//lib:structs.bzl", "structs")
load(":arguments.bzl", "add_file", "new_arguments", "section")
load(":sources.bzl", "DIRECTORY_SETTINGS")

visibility("private")

_OF_TARGET = section("settings", ["--of-target"])
_VIEWS = {"isa": (".s", "HipAssembly"), "llvm_ir": (".ll", "HipIr")}

def file_name(target):
    return target.replace(":", "_")

def _run_step(ctx, options, step, own, **kwargs):
    ctx.actions.run(executable = options.rocm.helper, arguments = ["internal", "hip", step, own], env = options.env, use_default_shell_env = True, **kwargs)

def _run(ctx, options, step, own, inputs, output, more_outputs = [], views = [], **kwargs):
    """Returns a pair of an output group and a file for each of `views`. Those share all that they can with the action, to keep analysis cheap."""
    add_file(own, "--output=%s", output)
    _run_step(ctx, options, step, own, inputs = inputs, outputs = [output] + more_outputs, **kwargs)
    made = []
    for view in views:
        extension, mnemonic = _VIEWS[view]
        declare = ctx.actions.declare_directory if output.is_directory else ctx.actions.declare_file
        file = declare(output.basename.rpartition(".")[0] + extension, sibling = output)
        _run_step(ctx, options, view, own, inputs = inputs, outputs = [file], mnemonic = mnemonic, progress_message = "Writing %{output}")
        made.append((view, file))
    return made

def find_facts(ctx, options, compiler, system_dirs, output):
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
    _run(ctx, options, "facts", own, inputs, output, mnemonic = "HipCompilers", progress_message = "Comparing the compilers")

def new_setup(options, facts, context, rdc, local_defines = [], inputs = [], header = None, header_list = None, tool_files = None, prune = False):
    """Gathers what the compiles of one target have in common.

    Args:
        options: The result of read_options.
        facts: The output of find_facts.
        context: The compilation context.
        rdc: Whether the device code is relocatable.
        local_defines: Further macros.
        inputs: Further files that the compiles may read.
        header: The file to include first, or None.
        header_list: A file that lists the context's headers.
        tool_files: One that lists the files of both toolchains. A compile may read no others, but the system's.
        prune: Whether the edit of a header that was not read is to run nothing.

    Returns:
        A struct for the functions that compile.
    """
    return struct(
        additional_inputs = inputs,
        context = context,
        facts = facts,
        header = header,
        headers = header_list,
        inputs = depset(
            [file for file in [facts, header, header_list, tool_files] if file] + inputs,
            transitive = [context.headers, options.rocm.headers, options.rocm.bitcode, options.tools],
        ),
        local_defines = local_defines,
        prune = prune,
        rdc = rdc,
        tool_files = tool_files,
    )

def with_input(setup, file):
    """Returns a setup whose compiles wait for one more file."""
    return struct(**(structs.to_dict(setup) | {"inputs": depset([file], transitive = [setup.inputs])}))

def _add_source(own, source):
    own.add(source.id, format = "--id=%s")
    add_file(own, "--source=%s", source.file)
    if source.file.is_directory:
        own.add_all(DIRECTORY_SETTINGS).add(source.shard, format = "--shard=%s")

def _compile(ctx, options, setup, step, target, source, precompiled, output, more_outputs = [], more_parts = [], **kwargs):
    own = new_arguments(ctx, [setup, options.common, options.device if target else options.host] + more_parts)
    if source:
        _add_source(own, source)
    if target:
        own.add(target, format = "--offload-arch=%s")
    own.add_all(precompiled, format_each = "--precompiled=%s", expand_directories = False)
    unused = None
    if setup.prune and not (source and source.file.is_directory):
        unused = ctx.actions.declare_file(output.basename + ".unused", sibling = output)
        own.add(unused, format = "--unused=%s")
    inputs = depset(([source.file] if source else []) + precompiled, transitive = [setup.inputs])
    return _run(ctx, options, step, own, inputs, output, more_outputs + ([unused] if unused else []), unused_inputs_list = unused, **kwargs)

def precompile(ctx, options, setup, target, precompiled, output, shared = False):
    """Precompiles the setup's header or, without one, the headers that most sources start with.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        setup: The result of new_setup.
        target: The GPU target, or None for the host.
        precompiled: Outputs of this function, from which it may start.
        output: The directory to fill.
        shared: Whether it is for all targets.
    """
    message = "Precompiling the headers of %{label} for " + (target or "the host")
    _compile(ctx, options, setup, "precompile", target, None, precompiled, output, more_parts = [] if shared else [_OF_TARGET], mnemonic = "HipPrecompile", progress_message = message)

def report_precompiled(ctx, options, header, precompiled, output):
    """Says in one line why a target's header is not precompiled, if it is not.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        header: The attribute pch.
        precompiled: Maps None for the host, and each GPU target, to the target's own output of precompile.
        output: An empty file to make. As an input of the compiles, it has this run and adds nothing to their keys.
    """
    own = new_arguments(ctx, []).add(header, format = "--header=%s").add_all([side or "the host" for side in precompiled], format_each = "--side=%s")
    own.add_all(precompiled.values(), format_each = "--precompiled=%s", expand_directories = False)
    _run(ctx, options, "report", own, precompiled.values(), output, mnemonic = "HipPrecompileReport", progress_message = "Checking the precompiled headers of %{label}")

def compile_device(ctx, options, setup, source, target, precompiled, output, views):
    """Makes a code object, or with rdc bitcode. Nothing of the other targets may enter this action.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        setup: The result of new_setup.
        source: One of the `hip` sources from sort_sources.
        target: The GPU target.
        precompiled: Outputs of precompile.
        output: The file to make, or for a directory of sources the directory.
        views: The output groups to declare a readable form for.

    Returns:
        Pairs of an output group and its file.
    """
    message = "Compiling {} for {}".format(source.file.short_path, target)
    return _compile(ctx, options, setup, "device", target, source, precompiled, output, views = views, mnemonic = "HipDeviceCompile", progress_message = message)

def compile_blank(ctx, options, facts, source, target, rdc, host, output):
    """Makes what compile_device would of a source without kernels.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        facts: The output of find_facts.
        source: One of the `hip` sources from sort_sources.
        target: The GPU target.
        rdc: Whether the device code is relocatable.
        host: The output of compile_host, or None.
        output: The file to make, or for a directory of sources the directory.
    """
    own = _link_arguments(ctx, [options.common, options.device], facts, [target]).add_all(["--rdc"] if rdc else [])
    _add_source(own, source)
    add_file(own, "--object=%s", host)
    files = [facts] + ([host] if host else []) + ([source.file] if source.file.is_directory else []) + ctx.files.additional_compiler_inputs
    inputs = depset(files, transitive = [options.tools, options.rocm.bitcode])
    message = "Leaving out {} for {}".format(source.file.short_path, target)
    _run(ctx, options, "blank", own, inputs, output, mnemonic = "HipBlank", progress_message = message)

def write_commands(ctx, options, setup, files, output):
    """Writes how an editor is to read a target's files.

    Args:
        ctx: The context of a rule or an aspect.
        options: The result of read_options.
        setup: The result of new_setup.
        files: The sources and headers, and directories of them.
        output: The file to make.
    """
    gpus = [target for target in options.targets if target not in options.blank][:1]
    own = new_arguments(ctx, [setup, options.common, options.host, options.device])
    own.add_all(gpus, format_each = "--offload-arch=%s").add_all(DIRECTORY_SETTINGS).add_all(files, format_each = "--file=%s")
    inputs = depset([file for file in files if file.is_directory], transitive = [setup.inputs])
    _run(ctx, options, "commands", own, inputs, output, mnemonic = "HipCommands", progress_message = "Writing the commands of %{label}")

def compile_host(ctx, options, setup, source, c_flags, precompiled, output, notes):
    """Makes the host's object, without its device code. No GPU target may enter this action.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        setup: The result of new_setup.
        source: One of the `hip` sources from sort_sources.
        c_flags: The section for the C files of a directory, in a list.
        precompiled: Outputs of precompile.
        output: The file to make, or for a directory of sources the directory.
        notes: gcov's file, where Bazel collects this source's coverage.
    """
    message = "Compiling {} for the host".format(source.file.short_path)
    outputs, parts = ([notes], [section("settings", ["--notes=" + notes.path])]) if notes else ([], [])
    _compile(ctx, options, setup, "host", None, source, precompiled, output, outputs, c_flags + parts, mnemonic = "HipHostCompile", progress_message = message)

def _link_arguments(ctx, parts, facts, targets):
    own = new_arguments(ctx, parts).add_all(targets, format_each = "--offload-arch=%s")
    add_file(own, "--facts=%s", facts)
    return own

def link_device(ctx, options, facts, bitcode, target, output):
    """Links bitcode into a code object.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        facts: The output of find_facts.
        bitcode: The files to link, and directories of them.
        target: The GPU target.
        output: The file to make.

    Returns:
        Pairs of an output group and its file.
    """
    own = _link_arguments(ctx, [options.common, options.device], facts, [target]).add_all(bitcode, format_each = "--code=%s")
    inputs = depset(bitcode + [facts], transitive = [options.tools, options.rocm.bitcode])
    message = "Linking %{label} for " + target
    return _run(ctx, options, "link", own, inputs, output, views = _VIEWS, mnemonic = "HipDeviceLink", progress_message = message)

def bundle(ctx, options, facts, code, output, host = None):
    """Packs device code into the form that the runtime loads.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        facts: The output of find_facts.
        code: Has a code object for each of the targets, or a directory of them.
        output: The bundle to make or, with `host`, the object that holds it.
        host: The output of compile_host.
    """
    own = _link_arguments(ctx, [options.common, options.device], facts, options.targets)
    own.add_all(code, format_each = "--code=%s", expand_directories = False)
    add_file(own, "--object=%s", host)
    if output.is_directory:
        own.add_all(DIRECTORY_SETTINGS)
    inputs = depset(code + [facts] + ([host] if host else []), transitive = [options.rocm.program_files])
    _run(ctx, options, "embed" if host else "bundle", own, inputs, output, mnemonic = "HipBundle", progress_message = "Bundling %{output}")

def join(ctx, options, facts, directories, output):
    """Links the objects in directories into one.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        facts: The output of find_facts.
        directories: Directories of host objects.
        output: The object to make.
    """
    own = _link_arguments(ctx, [options.common, options.host], facts, []).add_all(directories, format_each = "--object=%s")
    inputs = depset(directories + [facts], transitive = [options.rocm.program_files])
    _run(ctx, options, "join", own, inputs, output, mnemonic = "HipJoin", progress_message = "Joining the objects of %{label}")

def link_openmp(ctx, options, facts, objects, output):
    """Makes the archive that brings LLVM's OpenMP library into a link, if the objects need it.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        facts: The output of find_facts.
        objects: The host's objects of HIP sources, and directories of them.
        output: The archive to make.
    """
    own = _link_arguments(ctx, [options.common, options.host], facts, []).add_all(objects, format_each = "--object=%s")
    inputs = objects + [facts] + ctx.files.additional_compiler_inputs
    _run(ctx, options, "openmp", own, inputs, output, mnemonic = "HipOpenMp", progress_message = "Choosing the OpenMP library of %{label}")

def register(ctx, options, facts, code, hosts, output):
    """Makes the object that gives the result of a device link to the host's objects.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        facts: The output of find_facts.
        code: Has an output of link_device for each of the targets.
        hosts: The outputs of compile_host for all linked units.
        output: The object to make.
    """
    own = _link_arguments(ctx, [options.common, options.host, options.device], facts, options.targets)
    own.add_all(code, format_each = "--code=%s").add_all(hosts, format_each = "--object=%s")
    inputs = depset(code + hosts + [facts], transitive = [options.tools, options.rocm.bitcode])
    _run(ctx, options, "register", own, inputs, output, mnemonic = "HipEmbed", progress_message = "Embedding the device code of %{label}")
