"""The one device link of a binary or code object."""

load("//rocm/private:program.bzl", "run_helper")
load(":actions.bzl", "bundle", "device_link", "embed", "file_name")
load(":compile.bzl", "declare")
load(":shared.bzl", "SharedInfo")
load(":views.bzl", "failing_views")

visibility("private")

def _error(ctx, options, units):
    for unit in units:
        missing = [target for target in options.targets if target not in dict(unit.bitcode)]
        if missing:
            message = "{} is built for {}, but {}, whose device code it links, is not. Give both the same amdgpu_targets."
            return ["fail", message.format(ctx.label, ",".join(missing), unit.owner)]
    return None

def link_units(ctx, options, units, output):
    """Links relocatable units, for each GPU target.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        units: A list of all units.
        output: The object for a binary, whose name ends in .o, or the bundle to make.

    Returns:
        A list of the views of the link.
    """
    error = options.error or _error(ctx, options, units)
    if error:
        run_helper(ctx, options.rocm.helper, [output], error)
        return [failing_views(output)]
    compat, bitcode = ctx.attr._shared[SharedInfo].compat, [dict(unit.bitcode) for unit in units]
    code = [declare(ctx, "_linked.{}.hsaco".format(file_name(target))) for target in options.targets]
    views = []
    for target, file in zip(options.targets, code):
        linked = device_link(ctx, options, compat, [files[target] for files in bitcode], target, file)
        views += [linked | {"code_objects": [file]}] if any([target not in unit.empty for unit in units]) else []
    if output.extension == "o":
        embed(ctx, options, compat, code, [unit.host for unit in units], output)
    else:
        bundle(ctx, options, compat, code, output)
    return views
