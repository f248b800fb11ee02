"""The libraries' kernels for the GPUs that a hermetic build is not for, which a rule's own amdgpu_targets may ask for."""

load("//rocm/private:providers.bzl", "OtherKernelsInfo", "RocmInstallInfo")
load(":hermetic_tree.bzl", "link_into_tree")
load(":install.bzl", "INSTALL_ATTRIBUTES")

visibility("private")

LeftOutInfo = provider(
    doc = "The data that a hermetic library does not carry.",
    fields = {
        "files": "Maps the GPUs that a path names to pairs of a place in the tree, and its file.",
        "library": "The library's path in the runfiles.",
        "root": "The tree's path in the runfiles.",
    },
)

_AllLeftOutInfo = provider(doc = "The libraries at and below a component.", fields = {"libraries": "A depset of targets with LeftOutInfo."})

_EDGES = ["deps", "libraries", "system_libraries"]

def _collect_impl(target, ctx):
    below = [dep[_AllLeftOutInfo].libraries for name in _EDGES for dep in getattr(ctx.rule.attr, name, [])]
    return [_AllLeftOutInfo(libraries = depset([target] if LeftOutInfo in target else [], transitive = below))]

_collect = aspect(implementation = _collect_impl, attr_aspects = _EDGES)

def _other_kernels_impl(ctx):
    install, groups = ctx.attr.install[RocmInstallInfo], []
    for library in ctx.attr.component[_AllLeftOutInfo].libraries.to_list():
        info = library[LeftOutInfo]
        for gpus, files in info.files.items():
            links = {info.root + place: link_into_tree(ctx, install, place, file) for place, file in files}
            groups.append(struct(gpus = gpus, library = info.library, runfiles = ctx.runfiles(symlinks = links)))
    return [OtherKernelsInfo(groups = groups)]

other_kernels = rule(
    implementation = _other_kernels_impl,
    doc = "Gives OtherKernelsInfo. Outside `hermetic` it is empty.",
    attrs = INSTALL_ATTRIBUTES | {"component": attr.label(aspects = [_collect], doc = "One that has all libraries below it.")},
)
