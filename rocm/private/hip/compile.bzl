"""Compiles a target's sources, with one action for each file and GPU target."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rocm/private:cc.bzl", "header_info")
load("//rocm/private:program.bzl", "run_helper")
load(":actions.bzl", "bundle", "compile_device", "compile_host", "embed", "link_device")
load(":attributes.bzl", "HIP_EXTENSIONS", "HOST_EXTENSIONS", "words_of")

visibility("private")

# From here on, a host object can refer to its bundle by a symbol of its own. It then need not wait
# for the device compiles, nor be compiled again for other targets.
_FIRST_CLANG_WITH_UNIT_SYMBOLS = 19

def _declare(ctx, name):
    return ctx.actions.declare_file("_objs/{}/{}".format(ctx.label.name, name))

def _file_name(target):
    return target.replace(":", "_")

def _include_dirs(ctx):
    dirs = []
    for include in words_of(ctx, "includes"):
        inside = paths.normalize(paths.join(ctx.label.package, include))
        if inside.partition("/")[0] in ["", ".."]:
            fail("includes of {} has {}, which is outside the repository.".format(ctx.label, include))
        dirs += [paths.normalize(paths.join(root, ctx.label.workspace_root, inside)) for root in [".", ctx.bin_dir.path]]
    return dirs

def _contexts(deps):
    return [dep[CcInfo].compilation_context for dep in deps]

def prepare(ctx, cc, rdc):
    """Sorts a target's files.

    Args:
        ctx: The rule's context.
        cc: The result of configure_cc.
        rdc: Whether the device code is relocatable.

    Returns:
        A struct with the HIP `sources`, the compilation `context` for dependents, and the
        `host_outputs` of the C and assembly sources, which the user's toolchain compiles.
    """
    private = _contexts(getattr(ctx.attr, "implementation_deps", []))
    local_defines = words_of(ctx, "local_defines") + ['BAZEL_CURRENT_REPOSITORY="{}"'.format(ctx.label.repo_name)]
    host_sources = [file for file in ctx.files.srcs if file.extension in HOST_EXTENSIONS]

    # As a context, since cc_common.compile crashes on a private .cuh file.
    private_headers = [file for file in ctx.files.srcs if file.extension not in HIP_EXTENSIONS + HOST_EXTENSIONS]
    context, host_outputs = cc_common.compile(
        actions = ctx.actions,
        compilation_contexts = [header_info(private_headers).compilation_context] + _contexts(ctx.attr.deps + [ctx.attr._runtime]),
        defines = words_of(ctx, "defines"),
        include_prefix = getattr(ctx.attr, "include_prefix", ""),
        name = ctx.label.name,
        public_hdrs = getattr(ctx.files, "hdrs", []) + getattr(ctx.files, "textual_hdrs", []),
        strip_include_prefix = getattr(ctx.attr, "strip_include_prefix", ""),
        system_includes = _include_dirs(ctx),
        **cc
    )
    own_context = cc_common.merge_compilation_contexts(compilation_contexts = [context] + private)
    if host_sources:
        _, host_outputs = cc_common.compile(
            actions = ctx.actions,
            additional_inputs = ctx.files.additional_compiler_inputs,
            compilation_contexts = [own_context],
            local_defines = local_defines,
            name = ctx.label.name + "_host",
            srcs = host_sources,
            user_compile_flags = words_of(ctx, "copts") + words_of(ctx, "host_copts"),
            **cc
        )
    sources = [
        struct(
            context = own_context,
            file = file,
            id = "{}/{}".format(ctx.label, file.short_path),
            local_defines = local_defines,
            # The whole path, since two sources may have one base name.
            name = file.short_path.replace("../", "_external/"),
            rdc = rdc,
        )
        for file in ctx.files.srcs
        if file.extension in HIP_EXTENSIONS
    ]
    return struct(context = context, host_outputs = host_outputs, sources = sources)

def compile_for_gpus(ctx, options, source):
    """Compiles one source for each GPU target.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        source: One of the `sources` from prepare.

    Returns:
        A map from each target to its code object, or with rdc to its bitcode.
    """
    outputs = {}
    for target in options.targets:
        outputs[target] = _declare(ctx, "{}.{}.{}".format(source.name, _file_name(target), "bc" if source.rdc else "hsaco"))
        compile_device(ctx, options, source, target, outputs[target])
    return outputs

def unit_of(ctx, source, bitcode):
    """Returns a unit, as OwnUnitsInfo has them."""
    return struct(bitcode = tuple(bitcode.items()), id = source.id, owner = ctx.label)

def compile_sources(ctx, options, prepared):
    """Compiles all of a target's sources.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        prepared: The result of prepare.

    Returns:
        The host's objects, and the units that still need a device link.
    """
    objects, units = [], []
    for source in prepared.sources:
        host_object = _declare(ctx, source.name + ".o")
        objects.append(host_object)
        if options.fault:
            run_helper(ctx, options.rocm.helper, [host_object], options.fault)
            continue
        code = compile_for_gpus(ctx, options, source)
        included = None
        if source.rdc:
            units.append(unit_of(ctx, source, code))
        else:
            packed = _declare(ctx, source.name + ".hipfb")
            bundle(ctx, options, code, packed)
            if options.rocm.clang_major >= _FIRST_CLANG_WITH_UNIT_SYMBOLS:
                objects.append(embed(ctx, options, packed, [source.id], linked = False))
            else:
                included = packed
        compile_host(ctx, options, source, included, host_object)
    return objects, units

def compilation_outputs(options, prepared, objects):
    """Position-independent objects serve every link, so that no source is compiled twice."""
    own = cc_common.create_compilation_outputs(objects = depset(objects), pic_objects = depset(objects if options.pic else []))
    return cc_common.merge_compilation_outputs(compilation_outputs = [own, prepared.host_outputs])

def link_units(ctx, options, units, output):
    """Does the one device link of a binary or code object, for each of its targets.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        units: A list of all relocatable units.
        output: The bundle to make.
    """
    fault = options.fault
    bitcode = [dict(unit.bitcode) for unit in units]
    for unit, files in zip(units, bitcode):
        missing = [target for target in options.targets if target not in files]
        if missing and not fault:
            fault = ["fail", "{} is built for {}, but {}, whose device code it links, is not. Give both the same amdgpu_targets.".format(
                ctx.label,
                ",".join(missing),
                unit.owner,
            )]
    if fault:
        run_helper(ctx, options.rocm.helper, [output], fault)
        return
    code = {}
    for target in options.targets:
        code[target] = _declare(ctx, "_linked.{}.hsaco".format(_file_name(target)))
        link_device(ctx, options, [files[target] for files in bitcode], target, code[target])
    bundle(ctx, options, code, output)

def linked_object(ctx, options, units):
    """Does the device link of a binary.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        units: A list of all relocatable units.

    Returns:
        The host object that holds the result.
    """
    packed = _declare(ctx, "_linked.hipfb")
    link_units(ctx, options, units, packed)
    return embed(ctx, options, packed, [unit.id for unit in units], linked = True)
