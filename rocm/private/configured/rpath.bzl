"""The rpaths of each mode of rocm_path_type."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rocm/private:cc.bzl", "write_bytes")
load("//rocm/private:providers.bzl", "RocmInstallInfo")
load(":hermetic_tree.bzl", "hermetic_tree")
load(":install.bzl", "INSTALL_ATTRIBUTES")
load(":link_options.bzl", "OPTIONS_ATTRIBUTES", "OPTIONS_TAGS", "options_info")

visibility("//rocm/...")

# How many directories below bazel-bin a hermetic binary may lie and still start without its runfiles.
_MAX_DEPTH = 12

def _is_plain(path):
    return all([c in "/._+-" or c.isalnum() and c <= "z" for c in path.elems()])

def _system_info(ctx):
    if all([_is_plain(path) for path in ctx.attr.rpaths]):
        return options_info(ctx, ["-Wl,-rpath," + path for path in ctx.attr.rpaths])

    # The driver splits -Wl at commas, and not every toolchain quotes its argument files. The linker reads this one itself.
    quoted = ['-rpath "{}"'.format(path.replace("\\", "\\\\").replace('"', '\\"')) for path in ctx.attr.rpaths]
    file = write_bytes(ctx, ctx.label.name + ".params", " ".join(quoted))
    return options_info(ctx, ["-Wl,@" + file.path], [file])

def _rpath_impl(ctx):
    install = ctx.attr.install[RocmInstallInfo]
    if install.mode == "system":
        return [_system_info(ctx)]
    flags = []
    if install.mode == "hermetic":
        # Bazel's own rpaths lead into a binary's runfiles. These serve a binary that has none, as another test's data.
        tree = "/".join([part for part in [ctx.label.workspace_root, ctx.label.package, hermetic_tree(install), "lib"] if part])
        flags = ["-Wl,-rpath,$ORIGIN/" + "../" * depth + tree for depth in range(_MAX_DEPTH + 1)]

        # The loader searches DT_RPATH before LD_LIBRARY_PATH, and DT_RUNPATH after it.
        flags.append("-Wl,--disable-new-dtags")
    if install.pinned:
        # What an archive leaves to the system, such as libdrm, need not be on the machine that links.
        flags.append("-Wl,--allow-shlib-undefined")
    return [options_info(ctx, flags)]

_rpath = rule(
    implementation = _rpath_impl,
    attrs = INSTALL_ATTRIBUTES | OPTIONS_ATTRIBUTES | {"rpaths": attr.string_list()},
    provides = [CcInfo],
)

def rocm_rpath(name, **kwargs):
    """Declares the link options with which a binary finds the libraries."""
    _rpath(name = name, install = ":_install", tags = OPTIONS_TAGS, **kwargs)
