"""What the generated repository tells the rules."""

visibility("//rocm/...")

RocmInstallInfo = provider(
    doc = "The install, and how this build uses it.",
    fields = {
        "defines": "Macros for all code that includes ROCm's headers.",
        "locked": "The processors that a lock has kernels for. It is empty where any will do.",
        "members": "Maps a generic target to its GPUs.",
        "mode": "`system`, `hermetic` or `link_only`.",
        "not_locked": "What to say of other processors, with GPU_LIST for their list.",
        "pinned": "Whether ROCm is an archive that Bazel unpacked.",
        "spellings": "Maps an item of a target list, in lower case, to its targets.",
        "supported": "The processors that the install can compile for.",
        "targets": "This build's GPU targets, from `read_targets`.",
        "versions": "Maps `rocm` and each component to its version, or to the empty string if it is unusable.",
    },
)

OtherKernelsInfo = provider(
    doc = "The libraries' data for the GPUs that a hermetic build is not for.",
    fields = {"groups": "A list of structs with the `runfiles` of one library for some `gpus`, and the path of that `library` in the runfiles."},
)

OpenMpInfo = provider(
    doc = "LLVM's OpenMP library, which comes with the HIP runtime's target.",
    fields = {"file": "The library, or None.", "flags": "The link options with which the linker and the program find it.", "runfiles": "What a program needs for it."},
)

EnvironmentInfo = provider(doc = "What a nested build needs.", fields = {"config": "The fields of buildenv.Config."})

HipToolchainInfo = provider(
    doc = "The programs and files that compile HIP.",
    fields = {
        "bitcode": "A depset of the device libraries.",
        "clang_cxx": "The path of the compiler for HIP sources.",
        "env": "The variables that an archive's programs need.",
        "extra_flags": "HIPCC_COMPILE_FLAGS_APPEND, as text.",
        "flags": "The options that make clang use this install and no other.",
        "headers": "A depset of what every compile may include.",
        "helper": "rocm_configure.",
        "hip_version": "The version of HIP, as text.",
        "hipify": "A struct with the `file` of hipify-perl, or else the `problem` and its fix.",
        "install": "The RocmInstallInfo.",
        "problem": "Why nothing can be compiled, and the fix. Empty if it can.",
        "program_files": "A depset of the programs and their libraries.",
        "programs": "Maps a name, such as `clang`, to its file.",
        "resource_dir": "The path of clang's own headers and libraries.",
        "root": "The path of the link tree.",
        "tree_flags": "The flags for a nested build, which sees the whole link tree. With `flags`, clang finds only HIP's headers.",
        "tree_headers": "The headers, as the link tree has them.",
    },
)
