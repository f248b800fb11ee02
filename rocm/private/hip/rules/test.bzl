"""hip_test"""

load("//rocm/private:toolchain.bzl", "find_hip_toolchain")
load(":coverage.bzl", "TEST_COVERAGE_ATTRIBUTES")
load(":link.bzl", "BINARY_OPTIONS", "binary_attributes", "build_binary", "environment_of")

visibility("//rocm")

# What says which GPUs there are to use. Bazel would keep these from a test.
_INHERITED = [
    "CUDA_VISIBLE_DEVICES",
    "HIP_VISIBLE_DEVICES",
    "HSA_OVERRIDE_GFX_VERSION",
    "HSA_XNACK",
    "ROCM_TEST_EMULATOR",
    "ROCR_VISIBLE_DEVICES",
    "TF_TESTS_PER_GPU",
]

def _hip_test_impl(ctx):
    # With a file of this suffix beside it, rocm_configure acts as gpu_test_wrapper for that file.
    built = build_binary(ctx, ctx.label.name + ".hip_bin")
    launcher = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = launcher, target_file = find_hip_toolchain(ctx).helper, is_executable = True)

    # An inherited variable would beat both the rule's own value and --test_env.
    inherited = [name for name in _INHERITED if name not in ctx.attr.env and name not in ctx.configuration.test_env]
    return built.providers + [
        DefaultInfo(executable = launcher, files = depset([launcher]), runfiles = built.runfiles),
        RunEnvironmentInfo(environment = environment_of(ctx), inherited_environment = inherited + ctx.attr.env_inherit),
    ]

_hip_test = rule(
    implementation = _hip_test_impl,
    doc = "A cc_test whose C++ sources are HIP, and that runs under gpu_test_wrapper.",
    attrs = binary_attributes(stamp = 0) | TEST_COVERAGE_ATTRIBUTES | {
        "env_inherit": attr.string_list(doc = "Further variables that the test takes from the shell."),
    },
    test = True,
    **BINARY_OPTIONS
)

def hip_test(name, tags = [], **kwargs):
    """A cc_test whose C++ sources are HIP, and that runs under gpu_test_wrapper.

    Args:
        name: The test's name.
        tags: Its tags. `gpu` and `multi_gpu` are added, by the ROCM_TEST_GPUS in `env`.
        **kwargs: As for hip_binary.
    """
    env = kwargs.get("env")
    count = env.get("ROCM_TEST_GPUS", "").strip() if type(env) == "dict" else ""
    gpus = int(count) if count.isdigit() else 1
    _hip_test(name = name, tags = tags + [tag for tag in ["gpu", "multi_gpu"][:gpus] if tag not in tags], **kwargs)
