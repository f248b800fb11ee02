"""The output groups that show what the compiler made. Views map some of those groups to lists of files."""

load(":builder.bzl", "view")
load(":sources.bzl", "files_of")

visibility("private")

_GROUPS = ["code_objects", "isa", "llvm_ir", "time_trace"]

def failing_views(file):
    """Returns views that say why nothing can be compiled, as `file` does."""
    return {group: [file] for group in _GROUPS}

def _inputs(setup, source):
    return depset(files_of(source), transitive = [setup.inputs])

def host_views(ctx, options, setup, source, compile):
    """Returns the views of a result of host_compile."""
    return {"time_trace": view(ctx, options, "HipTimeTrace", ".host.json" if setup.rdc else ".json", [compile], _inputs(setup, source))}

def device_views(ctx, options, setup, source, compiles):
    """Declares the views of one source's device code. Each action costs analysis, so one serves all GPUs.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        setup: The result of new_setup.
        source: One of the `hip` sources from sort_sources.
        compiles: The results of device_compile.

    Returns:
        The views.
    """
    if not compiles:
        return {}
    inputs = _inputs(setup, source)
    views = {
        "llvm_ir": view(ctx, options, "HipIr", ".ll", compiles, inputs),
        "time_trace": view(ctx, options, "HipTimeTrace", ".json", compiles, inputs),
    }
    if not setup.rdc:
        views["isa"] = view(ctx, options, "HipAssembly", ".s", compiles, inputs)
        views["code_objects"] = [output for _, output in compiles]
    return views

def before_link(views):
    """Returns those of a compile's views that a device link does not replace with its own."""
    return {"time_trace": views.get("time_trace", [])}

def view_groups(all_views):
    """Joins a list of views into keyword arguments for OutputGroupInfo."""
    return {group: [file for views in all_views for file in views.get(group, [])] for group in _GROUPS}
