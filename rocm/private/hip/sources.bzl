"""Sorts the files of srcs by what becomes of them."""

visibility("private")

_HIP = ["hip", "cu", "cc", "cpp", "cxx", "c++", "C"]
_HOST = ["c", "S", "s"]
_FRAGMENTS = ["inc", "inl", "ipp", "tcc", "tlh", "tli"]

# Those that compile on their own.
OWN_HEADER_EXTENSIONS = ["h", "hh", "hpp", "hxx", "h++", "H", "cuh"]
_HEADERS = OWN_HEADER_EXTENSIONS + _FRAGMENTS

SOURCE_EXTENSIONS = _HIP + _HOST + _HEADERS

# Any other file that comes along with known ones may be there to be included. These surely are not.
_OTHER_SOURCES = ["asm", "cp", "cppm", "CC", "CPP", "CU", "HIP", "ixx", "m", "mm", "sx"]

# Bazel 7 lets Starlark make no action for each file of a generated folder, so a fixed number share them.
_SHARDS = 16

FOLDER_SETTINGS = [
    "--shards={}".format(_SHARDS),
    "--hip-extensions=" + ",".join(_HIP),
    "--host-extensions=" + ",".join(_HOST),
    "--header-extensions=" + ",".join(OWN_HEADER_EXTENSIONS),
    "--fragment-extensions=" + ",".join(_FRAGMENTS),
]

def _kind(file):
    if file.is_directory or file.extension in _HIP:
        return "hip"
    if file.extension in _HOST:
        return "host"
    if file.extension == "o":
        return "objects"
    if file.extension in ["a", "lo", "so"] or file.basename.rpartition(".so.")[2].replace(".", "").isdigit():
        return "libraries"
    return "headers" if file.extension in _HEADERS else None

def _hip_sources(ctx, file):
    # The whole path, since two sources may have one base name.
    name, id = file.short_path.replace("../", "_external/"), "{}/{}".format(ctx.label, file.short_path)
    if file.is_directory:
        return [struct(file = file, id = id, name = "{}.{}".format(name, shard), shard = shard) for shard in range(_SHARDS)]
    return [struct(file = file, id = id, name = name)]

def sort_sources(ctx):
    """Sorts a target's srcs, and fails on what would be left out.

    Args:
        ctx: The rule's context.

    Returns:
        A struct of lists: the `hip` sources with their `file`, `id` and `name`, the C and assembly
        files for the `host`, and the private `headers`, `objects` and `libraries`.
    """
    kinds = {kind: {} for kind in ["headers", "hip", "host", "libraries", "objects"]}
    for target in ctx.attr.srcs:
        files = target[DefaultInfo].files.to_list()
        any_known = any([_kind(file) for file in files])
        for file in files:
            if not any_known or file.extension in _OTHER_SOURCES and not file.is_directory:
                fail("{} has {} in its srcs, and cannot compile it. HIP sources end in .{}. Give a file that is only included as textual_hdrs or additional_compiler_inputs.".format(
                    ctx.label,
                    file.short_path,
                    ", .".join(_HIP),
                ))
            kinds[_kind(file) or "headers"][file] = None
    files = {kind: found.keys() for kind, found in kinds.items()}

    # A folder may hold headers too.
    files["headers"] += [file for file in files["hip"] if file.is_directory]
    return struct(**(files | {"hip": [source for file in files["hip"] for source in _hip_sources(ctx, file)]}))
