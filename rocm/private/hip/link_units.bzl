"""The one device link of a binary, a hip_device_link or a code object."""

load("//rocm/private:program.bzl", "failure", "run_helper")
load("//rocm/private:targets.bzl", "features_of", "processor_of")
load(":actions/link.bzl", "bundle", "device_link", "register_code")
load(":actions/output_groups.bzl", "failing_groups", "groups_of_link")
load(":actions/prebuilt.bzl", "unbundle")
load(":options.bzl", "as_typed")
load(":outputs.bzl", "declare", "side_name")

visibility("private")

def _index_for(unit, target):
    """Returns which of a unit's targets links into this one, or None. As with hipcc, gfx90a serves gfx90a:xnack-."""
    if target in unit.targets:
        return list(unit.targets).index(target)
    for index, own in enumerate(unit.targets):
        if processor_of(own) == processor_of(target) and all([features_of(target).get(name) == mode for name, mode in features_of(own).items()]):
            return index
    return None

def _error(ctx, options, units):
    for unit in units:
        missing = [target for target in options.targets if _index_for(unit, target) == None]
        if missing:
            message = "{} is built for {}, but {}, whose device code it links, is not. Give both the same amdgpu_targets."
            return failure(message.format(ctx.label, ",".join(missing), unit.owner))
    return None

def _library_name(unit):
    # A program may link a library in two configurations.
    return "{} ({})".format(as_typed(unit.owner), unit.code[0].root.path.split("/")[-2])

def link_units(ctx, options, left, output, if_any = False, required = []):
    """Links relocatable device code, for each GPU target.

    Args:
        ctx: The rule's context.
        options: The HipOptionsInfo.
        left: The result of unlinked.
        output: The object for a program, whose name ends in .o, or the bundle to make.
        if_any: Whether only the prebuilt files may have such code, so that there is usually nothing to do.
        required: Those of the prebuilt files that must have some.

    Returns:
        A list of the output groups of the link.
    """
    error = options.error or _error(ctx, options, left.units)
    if error:
        run_helper(ctx, options.rocm.helper, [output], error)
        return [failing_groups(output)]
    prebuilt, directories = [], {}
    if left.prebuilt:
        prebuilt = [declare(ctx, "_prebuilt.json")]
        directories = {target: declare(ctx, side_name("_prebuilt", target), directory = True) for target in options.targets}
        unbundle(ctx, options, left.prebuilt, required, left.members, directories.values(), prebuilt[0])

    linked, groups, inputs = [], [], [file for unit in left.units for file in unit.inputs]
    for target in options.targets:
        chosen = [(unit, _index_for(unit, target)) for unit in left.units]
        code = [unit.code[index] for unit, index in chosen] + ([directories[target]] if prebuilt else [])
        linked.append(declare(ctx, side_name("_linked", target) + ".hsaco"))
        hints = [unit.hints[index] for unit, index in chosen if unit.hints]

        # A GPU that amdgpu_only leaves out needs a code object even where no file has code for it.
        device_link(ctx, options, target, code, linked[-1], inputs, hints, if_any and target not in options.empty)
        if any([unit.targets[index] not in unit.empty for unit, index in chosen]) or not chosen and not if_any:
            groups.append(groups_of_link(ctx, options, "_linked", target, code, inputs) | {"code_objects": linked[-1:]})
    if output.extension == "o":
        hosts = [host for unit in left.units for host in unit.hosts]
        register_code(ctx, options, linked, hosts, [_library_name(unit) for unit in left.units], prebuilt, output)
    else:
        bundle(ctx, options, linked, output)
    return groups
