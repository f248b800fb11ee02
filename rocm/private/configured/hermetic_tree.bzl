"""The directory in bazel-bin that holds a hermetic build's libraries and their data, in the shape of /opt/rocm."""

visibility("private")

def hermetic_tree(install):
    """Names the directory. The name follows the build's targets, since Bazel never deletes the files of an earlier list."""
    return "hermetic_%x" % abs(hash(",".join(sorted(install.targets.names))))

def link_into_tree(ctx, install, place, file):
    """Returns a link to a file of the install, at this place in the directory."""
    link = ctx.actions.declare_file(hermetic_tree(install) + "/" + place)
    ctx.actions.symlink(output = link, target_file = file)
    return link
