"""Names the repositories that declare.bzl puts beside a configuration."""

visibility("//rocm/...")

def canonical_label(repository, target):
    """Returns a label by a repository's canonical name.

    A sibling is found by adding its suffix to that name. An attribute would have it fetched always.
    """
    return "@@" + repository + target  # buildifier: disable=canonical-repository
