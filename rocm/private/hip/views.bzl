"""The output groups that show what the compiler made. A view is a pair of a group and one of its files."""

visibility("private")

_GROUPS = ["code_objects", "isa", "llvm_ir", "time_trace"]

def failing_views(file):
    """Returns views that say why nothing can be compiled, as `file` does."""
    return [(group, file) for group in _GROUPS]

def before_link(views):
    """Returns those of the compiles that a device link does not replace with its own."""
    return [(group, file) for group, file in views if group == "time_trace"]

def view_groups(views):
    """Sorts views by their group.

    Args:
        views: Pairs of a group and a file.

    Returns:
        Keyword arguments for OutputGroupInfo.
    """
    groups = {group: [] for group in _GROUPS}
    for group, file in views:
        groups[group].append(file)
    return groups
