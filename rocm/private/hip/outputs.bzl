"""Names the files that only one target's actions use."""

visibility("private")

def declare(ctx, name, directory = False):
    """Declares such a file or directory."""
    return (ctx.actions.declare_directory if directory else ctx.actions.declare_file)("_objs/" + ctx.label.name + "/" + name)

def beside(ctx, file, suffix):
    """Declares a file that is named after another."""
    return ctx.actions.declare_file(file.basename + suffix, sibling = file)

def side_name(name, target):
    """Adds a GPU target to a name or, without one, the host."""
    return name + "." + (target.replace(":", "_") if target else "host")
