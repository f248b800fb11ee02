"""LLVM's OpenMP library, for the HIP rules."""

load("//rocm/private:providers.bzl", "OpenMpInfo", "RocmInstallInfo")
load(":install.bzl", "INSTALL_ATTRIBUTES")

visibility("//rocm/...")

def _openmp_impl(ctx):
    # In the other modes it lies beside ROCm's libraries.
    needs_rpath = ctx.attr.rpath and ctx.attr.install[RocmInstallInfo].mode == "system"
    return [OpenMpInfo(
        file = ctx.file.src,
        flags = ["-L" + ctx.file.src.dirname] + (["-Xlinker", "-rpath=" + ctx.attr.rpath] if needs_rpath else []),
        runfiles = ctx.attr.library[DefaultInfo].default_runfiles,
    )]

_openmp = rule(
    implementation = _openmp_impl,
    attrs = INSTALL_ATTRIBUTES | {
        "library": attr.label(doc = "Its rocm_shared_library."),
        "rpath": attr.string(doc = "Its directory, unless the loader searches that."),
        "src": attr.label(allow_single_file = True),
    },
)

def rocm_openmp(name, src, **kwargs):
    """Declares the library, whose `src` is named by its SONAME."""
    _openmp(name = name, install = ":_install", library = ":_" + src.rpartition("/")[2], src = src, **kwargs)
