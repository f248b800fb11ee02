"""hip_code_object"""

load("//rocm/private:cc.bzl", "configure_cc", "merge_infos")
load(":attributes.bzl", "COMPILE_ATTRIBUTES")
load(":builder.bzl", "file_name")
load(":compile.bzl", "bitcode_units", "compile_for_gpus", "declare", "prepare")
load(":given_actions.bzl", "assemble", "select_code")
load(":library_kernels.bzl", "with_library_kernels")
load(":link_actions.bzl", "bundle", "device_link")
load(":link_units.bzl", "link_units")
load(":options.bzl", "RULE_OPTIONS", "read_options")
load(":rdc.bzl", "new_unit", "prebuilt_files", "unlinked")
load(":sources.bzl", "sort_sources")
load(":views.bzl", "before_link", "view_groups")

visibility("//rocm")

def _assembly_units(ctx, options, prepared):
    files = prepared.sources.assembly
    if not files:
        return []
    directories = [declare(ctx, "_assembled." + file_name(target), directory = True) for target in options.targets]
    for target, directory in zip(options.targets, directories):
        assemble(ctx, options, prepared.info.setup, [] if target in options.empty else files, target, directory)
    return [new_unit(ctx, options, directories)]

def _bundle_given(ctx, options, prepared, output):
    code = [declare(ctx, "_given.{}.hsaco".format(file_name(target))) for target in options.targets]
    for target, file in zip(options.targets, code):
        if target in options.empty:
            device_link(ctx, options, prepared.setup.compat, [], target, file)
        else:
            select_code(ctx, options, prepared.sources.code_objects, target, file)
    bundle(ctx, options, prepared.setup.compat, code, output)
    return [{"code_objects": [file for target, file in zip(options.targets, code) if target not in options.empty]}]

def _check_sources(ctx, sources, to_link):
    if sources.host:
        fail("{} has {} in its srcs, and can hold no host code.".format(ctx.label, sources.host[0].short_path))
    if sources.code_objects and (sources.hip or to_link):
        fail("{} has {}, which is linked already, and other device code. Give each its own hip_code_object.".format(ctx.label, sources.code_objects[0].short_path))
    if not (sources.code_objects or sources.hip or to_link):
        fail("{} needs HIP sources, bitcode, assembly, code objects or an rdc library.".format(ctx.label))

def _hip_code_object_impl(ctx):
    cc, sources = configure_cc(ctx), sort_sources(ctx, has_host = False)
    archives = sources.objects + sources.libraries
    to_link = sources.assembly + sources.bitcode + archives + unlinked(ctx, [], []).units
    _check_sources(ctx, sources, to_link)

    # A module is one code object, so several parts must be linked.
    linked = ctx.attr.rdc or len(sources.hip) > 1 or bool(to_link)
    options, output = read_options(ctx, cc), ctx.actions.declare_file(ctx.label.name + ".hsaco")
    prepared = prepare(ctx, cc, options, sources, rdc = linked)
    compiled = [] if options.error else [compile_for_gpus(ctx, options, prepared, source) for source in prepared.sources.hip]
    if sources.code_objects and not options.error:
        views = _bundle_given(ctx, options, prepared, output)
    elif linked or options.error:
        units = [new_unit(ctx, options, device.code) for device in compiled] + bitcode_units(ctx, options, prepared) + _assembly_units(ctx, options, prepared)
        left = unlinked(ctx, units, archives + prebuilt_files(merge_infos([], ctx.attr.deps).linking_context))
        views = link_units(ctx, options, left, output, required = archives) + [before_link(device.views) for device in compiled]
    else:
        views = [compiled[0].views]
        bundle(ctx, options, prepared.setup.compat, compiled[0].code, output)
    runfiles = with_library_kernels(ctx, options, ctx.runfiles([output]))
    return [DefaultInfo(files = depset([output]), runfiles = runfiles), OutputGroupInfo(**view_groups(views)), prepared.info]

hip_code_object = rule(
    implementation = _hip_code_object_impl,
    doc = "Makes NAME.hsaco, a bundle with a code object for each target, for hipModuleLoad.",
    attrs = COMPILE_ATTRIBUTES,
    **RULE_OPTIONS
)
