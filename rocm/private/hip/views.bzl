"""The output groups that show what the compiler made. A view is a pair of a group and one of its files."""

visibility("private")

_GROUPS = ["code_objects", "isa", "llvm_ir"]

def failing_views(file):
    """Returns views that say why nothing can be compiled, as `file` does."""
    return [(group, file) for group in _GROUPS]

def view_groups(views):
    """Returns keyword arguments for OutputGroupInfo."""
    return {group: [file for name, file in views if name == group] for group in _GROUPS}
