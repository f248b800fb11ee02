"""hip_binary"""

load(":link.bzl", "BINARY_OPTIONS", "binary_attributes", "build_binary", "environment_of")

visibility("//rocm")

def _build_shared(ctx):
    """As with cc_binary, a name with .so in it is the file's, and any other X gives libX.so."""
    directory, slash, base = ctx.label.name.rpartition("/")
    if base.startswith("lib") and base.endswith(".so"):
        return build_binary(ctx, directory + slash + base[len("lib"):-len(".so")], shared = True), None
    if not base.endswith(".so") and ".so." not in base:
        return build_binary(ctx, ctx.label.name, shared = True), None

    # cc_common.link can only make libX.so.
    built, named = build_binary(ctx, ctx.label.name + ".linked", shared = True), ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = named, target_file = built.file)
    return built, named

def _hip_binary_impl(ctx):
    built, named = _build_shared(ctx) if ctx.attr.linkshared else (build_binary(ctx, ctx.label.name), None)
    file = named or built.file
    return built.providers + [
        DefaultInfo(executable = file, files = depset([file]), runfiles = built.runfiles),
        RunEnvironmentInfo(environment = environment_of(ctx)),
    ]

hip_binary = rule(
    implementation = _hip_binary_impl,
    doc = "A cc_binary whose C++ sources are HIP. It does the device link for the rdc libraries below it.",
    attrs = binary_attributes(stamp = -1) | {"linkshared": attr.bool(doc = "Makes a shared library.")},
    executable = True,
    **BINARY_OPTIONS
)
