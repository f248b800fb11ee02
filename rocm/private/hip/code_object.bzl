"""hip_code_object"""

load("//rocm/private:cc.bzl", "configure_cc")
load(":actions.bzl", "bundle")
load(":attributes.bzl", "COMPILE_ATTRIBUTES")
load(":compile.bzl", "compile_for_gpus", "prepare", "unit_of")
load(":device_link.bzl", "link_units")
load(":library_kernels.bzl", "with_library_kernels")
load(":options.bzl", "RULE_OPTIONS", "read_options")
load(":rdc.bzl", "units_below")
load(":sources.bzl", "sort_sources")
load(":views.bzl", "before_link", "view_groups")

visibility("//rocm")

def _hip_code_object_impl(ctx):
    cc, sources, units = configure_cc(ctx), sort_sources(ctx), units_below(ctx.attr.deps).to_list()
    if not sources.hip and not units or sources.host or sources.objects or sources.libraries:
        fail("{} needs HIP sources or an rdc library, and can hold no host code.".format(ctx.label))

    # A module is one code object, so several sources must be linked.
    linked = len(sources.hip) > 1 or bool(units)
    options, output = read_options(ctx, cc), ctx.actions.declare_file(ctx.label.name + ".hsaco")
    prepared = prepare(ctx, cc, options, sources, rdc = linked)
    compiled = [] if options.error else [compile_for_gpus(ctx, options, prepared, source) for source in sources.hip]
    if linked or options.error:
        views = link_units(ctx, options, [unit_of(ctx, options, device.code, None) for device in compiled] + units, output)
        views += [before_link(device.views) for device in compiled]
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
