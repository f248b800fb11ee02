"""Link options that reach every kind of binary.

Bazel 7's cc_shared_library drops a linker input that has no library, and any shared library in one
brings Bazel's rpaths with it. So options come with an empty archive.
"""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("//rocm/private:cc.bzl", "link_info")

visibility("//rocm/...")

OPTIONS_ATTRIBUTES = {"_empty_archive": attr.label(default = ":empty_archive", allow_single_file = True)}

# Else cc_shared_library would refuse to link the archive into two libraries of one program.
OPTIONS_TAGS = ["LINKABLE_MORE_THAN_ONCE"]

def options_info(ctx, flags, inputs = []):
    """Returns a CcInfo with these options, for a rule that has OPTIONS_ATTRIBUTES and OPTIONS_TAGS."""
    archive = cc_common.create_library_to_link(actions = ctx.actions, static_library = ctx.file._empty_archive)
    return link_info(ctx, flags, inputs, [archive] if flags else [])
