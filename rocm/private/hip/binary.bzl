"""hip_binary"""

load(":attributes.bzl", "RULE_OPTIONS")
load(":link.bzl", "BINARY_ATTRIBUTES", "build_binary", "environment_of")

visibility("//rocm")

def _build_shared(ctx):
    """As with cc_binary, a name with .so in it is the file's, and any other X gives libX.so."""
    folder, slash, base = ctx.label.name.rpartition("/")
    if base.startswith("lib") and base.endswith(".so"):
        return build_binary(ctx, folder + slash + base[len("lib"):-len(".so")], shared = True, stamp = ctx.attr.stamp)
    if not base.endswith(".so") and ".so." not in base:
        return build_binary(ctx, ctx.label.name, shared = True, stamp = ctx.attr.stamp)

    # cc_common.link can only make libX.so.
    linked, runfiles = build_binary(ctx, ctx.label.name + ".linked", shared = True, stamp = ctx.attr.stamp)
    named = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = named, target_file = linked)
    return named, runfiles

def _hip_binary_impl(ctx):
    file, runfiles = _build_shared(ctx) if ctx.attr.linkshared else build_binary(ctx, ctx.label.name, stamp = ctx.attr.stamp)
    return [DefaultInfo(executable = file, runfiles = runfiles), RunEnvironmentInfo(environment = environment_of(ctx))]

hip_binary = rule(
    implementation = _hip_binary_impl,
    doc = "A cc_binary whose C++ sources are HIP. It does the device link for the rdc libraries below it.",
    attrs = BINARY_ATTRIBUTES | {"linkshared": attr.bool(), "stamp": attr.int(default = -1, values = [-1, 0, 1])},
    executable = True,
    **RULE_OPTIONS
)
