"""A rule of the project's own, which needs only the public toolchain."""

load("@rules_rocm//rocm:toolchain.bzl", "find_rocm_toolchain", "use_rocm_toolchain")

def _code_objects_impl(ctx):
    rocm = find_rocm_toolchain(ctx)
    outputs = []
    for target in rocm.amdgpu_targets:
        # No file of Bazel's can have the colon of gfx90a:xnack-.
        output = ctx.actions.declare_file("{}.{}.hsaco".format(ctx.label.name, target.replace(":", "_")))
        args = ctx.actions.args()
        args.add(target, format = "--offload-arch=%s")
        args.add(rocm.rocm_path, format = "--rocm-path=%s")
        args.add(rocm.bitcode_dir, format = "--rocm-device-lib-path=%s")
        args.add_all(["--cuda-device-only", "--no-gpu-bundle-output", "-O3", "-c", "-x", "hip", ctx.file.src, "-o", output])
        ctx.actions.run(
            executable = rocm.clang,
            arguments = [args],
            env = rocm.env,
            inputs = depset([ctx.file.src], transitive = [rocm.all_files]),
            outputs = [output],
            mnemonic = "CodeObject",
            progress_message = "Compiling %{input} for " + target,
        )
        outputs.append(output)
    return [DefaultInfo(files = depset(outputs))]

code_objects = rule(
    implementation = _code_objects_impl,
    doc = "Makes a code object of one source for each of the build's GPUs.",
    attrs = {"src": attr.label(allow_single_file = [".hip"], mandatory = True)},
    toolchains = use_rocm_toolchain(),
)
