"""Has a hermetic program carry the libraries' kernels for a target's own amdgpu_targets too."""

load("//rocm/private:providers.bzl", "OtherKernelsInfo")
load("//rocm/private:targets.bzl", "is_for_any", "names_in_files")

visibility("private")

def _other_kernels(amdgpu_targets):
    return Label("@local_config_rocm//rocm:_other_kernels") if amdgpu_targets else None

# Only a build with such a target analyses the files of other GPUs.
OTHER_KERNELS_ATTRIBUTE = attr.label(default = _other_kernels)

def with_library_kernels(ctx, options, runfiles, is_program = False):
    """Adds the kernels that the build's GPUs do not bring.

    Args:
        ctx: The rule's context.
        options: The HipOptionsInfo.
        runfiles: The target's.
        is_program: Whether those hold every library that will be loaded. Any other target gets the kernels of all
            libraries, since a C++ rule above it may link any, and cannot be told of its GPUs.

    Returns:
        The runfiles.
    """
    groups = ctx.attr._other_kernels[OtherKernelsInfo].groups if ctx.attr._other_kernels else []
    names = names_in_files(options.rocm.install, options.targets) if groups else ()
    groups = [group for group in groups if is_for_any(group.gpus, names)]
    if groups and is_program:
        carried = {link.path: None for link in runfiles.symlinks.to_list()}
        groups = [group for group in groups if group.library in carried]
    return runfiles.merge_all([group.runfiles for group in groups])
