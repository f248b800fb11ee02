"""Presents each name in the install's include directory, such as thrust, in a directory that holds no other.

So a compile finds only the headers that it depends on, outside the sandbox too. repogen.HeaderRoots makes the links.
"""

visibility("private")

_SHARED = "rocm_dist/include/"

def _root_of(name):
    # A stored directory has no such links where it is itself a repository.
    return "_headers/" + name if native.glob(["_headers/*"], exclude_directories = 0, allow_empty = True) else "rocm_dist"

def in_own_roots(files):
    """Moves headers out of the shared include directory.

    Args:
        files: Paths in the package. Those that lie elsewhere stay.

    Returns:
        A struct with the new paths as `files`, and `roots`, which maps each name to the prefix whose include/ has it.
    """
    moved, roots = [], {}
    for file in files:
        if file.startswith(_SHARED):
            included = file.removeprefix(_SHARED)
            name = included.partition("/")[0]
            if name not in roots:
                roots[name] = _root_of(name)
            file = roots[name] + "/include/" + included
        moved.append(file)
    return struct(files = moved, roots = roots)
