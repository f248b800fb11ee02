"""Names the repositories that declare.bzl puts beside a configuration."""

visibility("//rocm/...")

def canonical_label(repository, target):
    """Returns a label by a repository's canonical name.

    A sibling is found by adding its suffix to that name. An attribute would have it fetched always.
    """
    return "@@" + repository + target  # buildifier: disable=canonical-repository

def sibling_name(repository_ctx, name):
    """Returns the canonical name of a repository that was declared with this one, which has its own name in `declared_name`."""
    return repository_ctx.name.removesuffix(repository_ctx.attr.declared_name) + name

def is_of_the_toolchain(label):
    """Reports whether a generated target is of an install that the HIP rules use, unlike those of remote_rocm_configure."""
    name = Label("@local_config_rocm//rocm").repo_name
    extension = name.removesuffix("local_config_rocm")
    return label.repo_name.startswith(extension) if extension else label.repo_name == name
