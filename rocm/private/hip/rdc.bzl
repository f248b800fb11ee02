"""Carries relocatable device code from libraries to the binary that links it."""

visibility("private")

OwnUnitsInfo = provider(
    doc = "A library's sources with relocatable device code.",
    fields = {"units": "A list of structs with the `owner`, the `host` object, the targets that are `empty`, and `bitcode`, which has pairs of a target and its file."},
)

_AllUnitsInfo = provider(doc = "The units of a target and of all that it links.", fields = {"units": "A depset."})

def units_below(deps):
    return depset(transitive = [dep[_AllUnitsInfo].units for dep in deps if _AllUnitsInfo in dep])

_EDGES = ["deps", "implementation_deps"]

def _collect_units_impl(target, ctx):
    own = target[OwnUnitsInfo].units if OwnUnitsInfo in target else []
    edges = [getattr(ctx.rule.attr, name, []) for name in _EDGES]
    return [_AllUnitsInfo(units = depset(own, transitive = [units_below(deps) for deps in edges if type(deps) == "list"]))]

# An aspect, since a cc_library in between passes on no provider of ours.
collect_units = aspect(implementation = _collect_units_impl, attr_aspects = _EDGES)
