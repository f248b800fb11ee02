"""The toolchain, as the HIP rules and as other rules see it."""

visibility("//rocm/...")

TOOLCHAIN_TYPE = Label("//rocm:toolchain_type")

NO_TARGETS = """\
No GPU targets are set, and this host has no GPU to take them from.
Set --repo_env=TF_ROCM_AMDGPU_TARGETS=LIST, such as gfx90a,gfx942, or amdgpu_targets in the root module's MODULE.bazel. \
Those of other modules are ignored."""

RocmToolchainInfo = provider(
    doc = "The compiler of the build's install. Paths start from the execution root.",
    fields = {
        "all_files": "A depset of all that the programs in `llvm_bin_dir` need to compile HIP.",
        "amdgpu_targets": "The build's GPU targets, in clang's spelling.",
        "bitcode_dir": "The path of the device libraries.",
        "clang": "The file of clang.",
        "env": "The variables with which those programs start, and use this install and no other.",
        "ld_lld": "The file of ld.lld.",
        "llvm_bin_dir": "The path of LLVM's programs.",
        "rocm_path": "The path of the install, which has the shape of /opt/rocm.",
        "version": "ROCm's version, as a tuple of three numbers.",
    },
)

def use_rocm_toolchain():
    """Returns the list for a rule's `toolchains`."""
    return [TOOLCHAIN_TYPE]

def find_hip_toolchain(ctx):
    """Returns the private HipToolchainInfo."""
    return ctx.toolchains[TOOLCHAIN_TYPE].hip

def why_no_kernels(toolchain):
    """Says why nothing can be compiled for the build's GPUs, and the fix. It is empty where something can.

    Args:
        toolchain: The HipToolchainInfo.

    Returns:
        The text.
    """
    targets = toolchain.install.targets
    if toolchain.problem:
        return toolchain.problem
    if targets.rejection:
        return targets.rejection.summary
    return "" if targets.names else NO_TARGETS

def public_info(toolchain):
    """Returns the RocmToolchainInfo of a HipToolchainInfo."""
    bitcode_dir = toolchain.root + "/amdgcn/bitcode"
    return RocmToolchainInfo(
        all_files = depset(transitive = [toolchain.program_files, toolchain.tree_headers, toolchain.bitcode]),
        amdgpu_targets = list(toolchain.install.targets.names),
        bitcode_dir = bitcode_dir,
        clang = toolchain.programs.get("clang"),
        env = toolchain.env | {
            # Otherwise /usr/include/hip wins over the install's headers.
            "CPLUS_INCLUDE_PATH": toolchain.root + "/include",
            "HIP_DEVICE_LIB_PATH": bitcode_dir,
            "HIP_PATH": toolchain.root,
            "ROCM_PATH": toolchain.root,
        },
        ld_lld = toolchain.programs.get("ld.lld"),
        llvm_bin_dir = toolchain.root + "/lib/llvm/bin",
        rocm_path = toolchain.root,
        version = tuple([int(number) for number in toolchain.install.versions["rocm"].split(".")]),
    )

def find_rocm_toolchain(ctx):
    """Finds the build's toolchain, and fails where that can compile no kernel.

    Args:
        ctx: The context of a rule or an aspect with `toolchains = use_rocm_toolchain()`.

    Returns:
        The RocmToolchainInfo.
    """
    if TOOLCHAIN_TYPE not in ctx.toolchains:
        fail("{} has no ROCm toolchain. Add `toolchains = use_rocm_toolchain()` to its rule.".format(ctx.label))
    toolchain = find_hip_toolchain(ctx)

    # With an empty list of targets, a rule would make nothing and succeed.
    problem = why_no_kernels(toolchain)
    if problem:
        fail(problem)
    return public_info(toolchain)
