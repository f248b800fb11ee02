"""hip_code_object"""

load("//rocm/private:cc.bzl", "configure_cc")
load(":actions.bzl", "bundle")
load(":attributes.bzl", "COMPILE_ATTRIBUTES", "HIP_EXTENSIONS", "HOST_EXTENSIONS", "RULE_OPTIONS")
load(":compile.bzl", "compile_for_gpus", "link_units", "prepare", "unit_of")
load(":options.bzl", "read_options")
load(":rdc.bzl", "units_below")

visibility("//rocm")

def _hip_code_object_impl(ctx):
    cc = configure_cc(ctx)
    options, units = read_options(ctx, cc), units_below(ctx.attr.deps).to_list()
    sources = [file for file in ctx.files.srcs if file.extension in HIP_EXTENSIONS]
    if not sources and not units or any([file.extension in HOST_EXTENSIONS for file in ctx.files.srcs]):
        fail("{} needs HIP sources or an rdc library, and can hold no host code.".format(ctx.label))

    # A module is one code object, so several sources must be linked.
    linked = len(sources) > 1 or bool(units)
    output = ctx.actions.declare_file(ctx.label.name + ".hsaco")
    sources = [] if options.fault else prepare(ctx, cc, rdc = linked).sources
    if linked or options.fault:
        link_units(ctx, options, [unit_of(ctx, source, compile_for_gpus(ctx, options, source)) for source in sources] + units, output)
    else:
        bundle(ctx, options, compile_for_gpus(ctx, options, sources[0]), output)
    return [DefaultInfo(files = depset([output]), runfiles = ctx.runfiles([output]))]

hip_code_object = rule(
    implementation = _hip_code_object_impl,
    doc = "Makes NAME.hsaco, a bundle with a code object for each target, for hipModuleLoad.",
    attrs = COMPILE_ATTRIBUTES,
    **RULE_OPTIONS
)
