"""The repository that tells //crosstool of the host's compiler. Only a build with that toolchain fetches it."""

load(":siblings.bzl", "canonical_label")
load(":step.bzl", "PROGRAM", "fetch", "run_step")

visibility("private")

def _crosstool_impl(repository_ctx):
    configuration = repository_ctx.name.removesuffix("_crosstool")
    package = fetch(repository_ctx, Label(canonical_label(configuration, "//rocm:BUILD.bazel"))).dirname
    run_step(
        repository_ctx,
        "crosstool",
        clang = str(package.get_child("rocm_dist/lib/llvm/bin/clang")),
        configuration = configuration,
        program = str(repository_ctx.path(PROGRAM)),
    )

crosstool_repository = repository_rule(
    implementation = _crosstool_impl,
    attrs = {"environ": attr.string_dict()},
    configure = True,
)
