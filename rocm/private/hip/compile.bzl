"""Compiles a target's sources, with one action for each file and GPU target."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@rules_cc//cc:action_names.bzl", "ACTION_NAMES")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rocm/private:cc.bzl", "header_info")
load("//rocm/private:program.bzl", "run_helper")
load(":arguments.bzl", "section", "write_list", "write_pairs")
load(":builder.bzl", "file_name")
load(":compile_actions.bzl", "device_compile", "empty_code", "host_compile", "precompile", "precompile_report")
load(":expand.bzl", "expand_list")
load(":given_actions.bzl", "bitcode")
load(":hipify.bzl", "OwnTranslationsInfo", "hipified", "translated_dirs", "translations_below")
load(":link_actions.bzl", "bundle", "join")
load(":options.bzl", "implicit_copts", "implicit_deps", "toolchain_flags")
load(":rdc.bzl", "new_unit")
load(":setup.bzl", "new_setup", "with_inputs")
load(":shared.bzl", "SharedInfo")
load(":sources.bzl", "sort_headers")
load(":views.bzl", "device_views", "failing_views", "host_views")

visibility("private")

CompilesInfo = provider(
    doc = "How a target's HIP files are compiled, for hip_compile_commands.",
    fields = {"options": "The result of read_options.", "setup": "The result of new_setup.", "sources": "The `hip` ones from sort_sources."},
)

# A target with this many sources precompiles HIP's headers itself, if its options rule out the shared ones.
_SOURCES_WORTH_OWN_HEADERS = 6

def _own_path(ctx, name):
    return "_objs/" + ctx.label.name + "/" + name

def declare(ctx, name, directory = False):
    """Declares a file or directory that only this target's actions use."""
    return (ctx.actions.declare_directory if directory else ctx.actions.declare_file)(_own_path(ctx, name))

def _includes(ctx, attribute):
    """Returns the attribute's directories, from the repository's root."""
    dirs = []
    for include in expand_list(ctx, attribute):
        inside = paths.normalize(paths.join(ctx.label.package, include))
        if inside.partition("/")[0] in ["", ".."]:
            fail("{} of {} has {}, which is outside the repository.".format(attribute, ctx.label, include))
        dirs.append("" if inside == "." else inside)
    return dirs

def _include_dirs(ctx, includes):
    # With --experimental_sibling_repository_layout, each repository has an output directory of its own.
    generated = ctx.bin_dir.path if ctx.label.workspace_root.startswith("../") else paths.join(ctx.bin_dir.path, ctx.label.workspace_root)
    return [paths.normalize(paths.join(root, inside)) for inside in includes for root in [ctx.label.workspace_root, generated]]

def _translations(ctx, own):
    """Returns the argument of new_setup, or None where no header is translated."""
    pairs = translations_below(ctx.attr.deps + getattr(ctx.attr, "implementation_deps", []), own)
    if not pairs:
        return None
    listed = declare(ctx, "_translations")
    write_pairs(ctx, listed, pairs)

    # They are inputs so that a precompiled header's checks see the files that clang does.
    return struct(list = listed, originals = depset([original for original, _ in pairs.to_list()]))

def _contexts(deps):
    return [dep[CcInfo].compilation_context for dep in deps if CcInfo in dep]

def _c_options(ctx):
    return implicit_copts(ctx) + expand_list(ctx, "copts") + expand_list(ctx, "conlyopts") + expand_list(ctx, "host_copts")

def _precompiled(ctx, options, setup, sources, rdc):
    """Maps each GPU target, and None for the host, to the precompiled headers that its compiles may start from."""

    # A code object has no host code.
    host = [None] if hasattr(ctx.attr, "host_copts") else []
    enabled, precompiled = "hip_pch" not in ctx.disabled_features, {}
    all_shared = ctx.attr._shared[SharedInfo].precompiled if enabled else {}
    has_own = enabled and (ctx.file.pch or len(sources.hip) >= _SOURCES_WORTH_OWN_HEADERS)
    for target in host + [target for target in options.targets if target not in options.empty]:
        own, shared = None, all_shared.get((target, rdc))
        if has_own:
            own = declare(ctx, "_pch." + file_name(target or "host"), directory = True)
            precompile(ctx, options, setup, target, shared, own)
        precompiled[target] = struct(own = own, shared = shared)
    return precompiled

def _join_bitcode(ctx, options, sources, rdc):
    """Maps each GPU target to the result of bitcode, if the target has any."""
    if not sources.bitcode:
        return {}
    if not rdc and not sources.hip:
        fail("{} has {} in its srcs, and no HIP source that could use it. Set rdc = True, so that other targets can.".format(ctx.label, sources.bitcode[0].short_path))
    compat, joined = ctx.attr._shared[SharedInfo].compat, {}
    for target in options.targets:
        files = [] if target in options.empty else sources.bitcode
        joined[target] = bitcode(ctx, options, compat, files, target, declare(ctx, "_bitcode.{}.bc".format(file_name(target))))
    return joined

def prepare(ctx, cc, options, sources, rdc):
    """Sets up a target's compiles, and has the user's toolchain compile its C and assembly.

    Args:
        ctx: The rule's context.
        cc: The result of configure_cc.
        options: The result of read_options.
        sources: The result of sort_sources.
        rdc: Whether the device code is relocatable.

    Returns:
        A struct for the other functions here. Its `context` is the compilation context for dependents, and its `info` a provider.
    """
    local_defines = expand_list(ctx, "local_defines") + ['BAZEL_CURRENT_REPOSITORY="{}"'.format(ctx.label.repo_name)]

    includes, local_includes = _includes(ctx, "includes"), _includes(ctx, "local_includes")
    files = struct(headers = sort_headers(ctx), includes = [], pairs = [], private = sources.headers + ctx.files.pch, sources = sources)
    if ctx.attr.hipify:
        files = hipified(ctx, options, sources, files.headers, includes)
    sources = files.sources

    # As a context, since cc_common.compile crashes on a private .cuh file.
    private_headers = header_info(files.private).compilation_context
    context, host_outputs = cc_common.compile(
        actions = ctx.actions,
        compilation_contexts = [private_headers] + _contexts(ctx.attr.deps + implicit_deps(ctx)),
        defines = expand_list(ctx, "defines"),
        name = ctx.label.name,
        system_includes = files.includes + _include_dirs(ctx, includes),
        **(cc | files.headers)
    )
    private = _contexts(getattr(ctx.attr, "implementation_deps", []))
    if local_includes:
        private.append(cc_common.create_compilation_context(includes = depset(_include_dirs(ctx, local_includes))))
    own = cc_common.merge_compilation_contexts(compilation_contexts = [context] + private) if private else context
    if sources.host:
        _, host_outputs = cc_common.compile(
            actions = ctx.actions,
            additional_inputs = ctx.files.additional_compiler_inputs,
            compilation_contexts = [own],
            includes = translated_dirs(ctx, local_includes) if ctx.attr.hipify else [],
            local_defines = local_defines,
            name = ctx.label.name + "_host",
            srcs = sources.host,
            user_compile_flags = _c_options(ctx),
            **cc
        )
    header_list, c_flags = None, []
    compiles = sources.hip and not options.error
    if compiles or sources.assembly:
        header_list = declare(ctx, "_headers")
        write_list(ctx, header_list, own.headers)

    # A test that a rule of another kind depends on is analysed twice, and Bazel cannot share actions that list unused inputs.
    prune, shared = not hasattr(ctx.attr, "shard_count"), ctx.attr._shared[SharedInfo]
    split_check = None if "hip_split" in ctx.disabled_features else shared.split_check
    setup = new_setup(options, shared.compat, own, rdc, local_defines, options.inputs, ctx.file.pch, header_list, shared.tool_list, prune, split_check, _translations(ctx, files.pairs))
    precompiled = _precompiled(ctx, options, setup, sources, rdc) if compiles else {}
    reported, own_headers = setup, {target: headers.own for target, headers in precompiled.items() if headers.own}
    if ctx.file.pch and own_headers:
        report = declare(ctx, "_pch.checked")
        precompile_report(ctx, options, ctx.file.pch, own_headers, report)
        reported = with_inputs(setup, [report])
    if any([source.file.is_directory for source in sources.hip]):
        given = ctx.fragments.cpp.copts + ctx.fragments.cpp.conlyopts + _c_options(ctx)
        c_flags = [section("c", toolchain_flags(cc, ACTION_NAMES.c_compile, options.pic, given))]
    return struct(
        bitcode = _join_bitcode(ctx, options, sources, rdc),
        c_flags = c_flags,
        context = context,
        host_outputs = host_outputs,
        host_setup = reported,
        info = CompilesInfo(options = options, setup = setup, sources = sources.hip),
        precompiled = precompiled,
        rdc = rdc,
        # The report waits for all precompiled headers, so as few compiles as can wait for it.
        setup = setup if None in precompiled else reported,
        sources = sources,
        translations = OwnTranslationsInfo(headers = files.pairs),
    )

def compile_for_gpus(ctx, options, prepared, source, host = None):
    """Compiles one source for each GPU target.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        prepared: The result of prepare.
        source: One of the `hip` sources from sort_sources.
        host: The source's output of host_compile, if it has one.

    Returns:
        A struct. `code` has for each target its code object, or with rdc its bitcode. `views` are as in views.bzl.
    """
    code, compiles, linked_files = [], [], []
    declare_code = ctx.actions.declare_directory if source.file.is_directory else ctx.actions.declare_file
    stem = _own_path(ctx, source.name + ".")
    extension = ".bc" if prepared.rdc else ".hsaco"
    for target in options.targets:
        is_empty = target in options.empty
        file = declare_code(stem + file_name(target) + (".empty" if is_empty else "") + extension)
        code.append(file)
        if is_empty:
            empty_code(ctx, options, ctx.attr._shared[SharedInfo].compat, source, target, prepared.rdc, host, file)
        else:
            linked = None if prepared.rdc else prepared.bitcode.get(target)
            files = [linked.file, linked.hint] if linked else []
            linked_files += files
            compiles.append(device_compile(ctx, options, with_inputs(prepared.setup, files), source, target, prepared.precompiled[target], file, linked))
    return struct(code = code, views = device_views(ctx, options, with_inputs(prepared.info.setup, linked_files), source, compiles))

def bitcode_units(ctx, options, prepared):
    """Returns a list with the unit of a relocatable target's .bc and .ll files, if it has any."""
    joined = prepared.bitcode.values()
    return [new_unit(ctx, options, [each.file for each in joined], hints = [each.hint for each in joined])] if prepared.rdc and prepared.sources.bitcode else []

def compile_sources(ctx, options, prepared):
    """Compiles all of a target's sources.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        prepared: The result of prepare.

    Returns:
        A struct with the host's `objects`, the outputs of host_compile as `hosts`, the `units` that still need a device link, gcov's `notes`, and a list of `views`.
    """
    objects, hosts, units, notes, views = list(prepared.sources.objects), [], [], [], []
    for source in prepared.sources.hip:
        directory = source.file.is_directory
        objects.append(declare(ctx, source.name + ".o", directory))
        if options.error:
            run_helper(ctx, options.rocm.helper, objects[-1:], options.error)
            views.append(failing_views(objects[-1]))
            continue
        stem = source.name if prepared.rdc else source.name + ".host"
        host = objects[-1] if prepared.rdc else declare(ctx, stem + ".o", directory)
        note = declare(ctx, stem + ".gcno") if ctx.coverage_instrumented() and not directory else None
        notes += [note] if note else []
        compile = host_compile(ctx, options, prepared.host_setup, source, prepared.c_flags, prepared.precompiled[None], host, note)
        hosts.append(host)
        device = compile_for_gpus(ctx, options, prepared, source, host)
        views += [host_views(ctx, options, prepared.info.setup, source, compile), device.views]
        if prepared.rdc:
            units.append(new_unit(ctx, options, device.code, host))
        else:
            bundle(ctx, options, prepared.setup.compat, device.code, objects[-1], host)

    # Bazel links a directory as it does an archive, even for a binary or with alwayslink.
    directories = [file for file in objects if file.is_directory]
    if directories and getattr(ctx.attr, "alwayslink", True):
        objects = [file for file in objects if not file.is_directory] + [declare(ctx, "_directories.o")]
        join(ctx, options, prepared.setup.compat, directories, objects[-1])
    return struct(hosts = hosts, notes = notes, objects = objects, units = units + bitcode_units(ctx, options, prepared), views = views)

def compilation_outputs(options, prepared, objects):
    """Position-independent objects serve every link, so that no source is compiled twice."""
    own = cc_common.create_compilation_outputs(objects = depset(objects), pic_objects = depset(objects if options.pic else []))
    return cc_common.merge_compilation_outputs(compilation_outputs = [own, prepared.host_outputs])
