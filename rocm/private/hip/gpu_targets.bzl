"""The GPUs of one target: the build's, or its amdgpu_targets, less those that amdgpu_only leaves out."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//rocm/private:providers.bzl", "RocmInstallInfo")
load("//rocm/private:targets.bzl", "gpus_of", "is_gpu", "processor_of", "read_targets", "serves", "split_list", "targets_named")

visibility("private")

def _stand_ins(install, built, wanted):
    """Returns the targets to compile for in place of one. A generic target lacks what only some of its GPUs have."""
    serving = [target for target in wanted if serves(install, built, target)]
    if serving and (processor_of(built) not in install.members or processor_of(built) in [processor_of(target) for target in serving]):
        return [built]
    gpus = [gpu for target in serving for gpu in gpus_of(install, target) if gpu in gpus_of(install, built) and gpu in install.supported]
    return [gpu + built.removeprefix(processor_of(built)) for gpu in gpus]

def targets_of(install, own, only, owner):
    """Reads the two attributes of a target.

    Args:
        install: The RocmInstallInfo.
        own: Its amdgpu_targets, as text.
        only: Its amdgpu_only, as text.
        owner: Its label, for messages.

    Returns:
        The result of read_targets, with two more fields: `empty` has those of `names` that get code without kernels,
        and `added` those that stand in for a generic one.
    """
    targets = read_targets(install, own, "amdgpu_targets of {}".format(owner)) if own else install.targets
    if not only:
        return struct(added = [], empty = [], names = targets.names, rejection = targets.rejection)
    items = split_list(only) or [only]
    wanted = [target for item in items for target in targets_named(install, item, "amdgpu_only of {}".format(owner))]
    compiled = {name: None for built in targets.names for name in _stand_ins(install, built, wanted)}
    processors = [processor_of(name) for name in targets.names]
    added = [name for name in compiled if processor_of(name) not in processors]
    return struct(added = added, empty = [name for name in targets.names if name not in compiled], names = added + targets.names, rejection = targets.rejection)

def _is_left_impl(ctx):
    install = ctx.attr._install[RocmInstallInfo]
    own, only = ctx.attr._asked[BuildSettingInfo].value

    # Nothing is skipped for a wrong list, so that the target gets to say what is wrong.
    is_left = True
    if all([is_gpu(install, item) for item in split_list(only) or [only]]):
        targets = targets_of(install, own, only, None)
        is_left = bool(targets.rejection) or len(targets.empty) < len(targets.names)
    return [config_common.FeatureFlagInfo(value = str(is_left))]

some_gpu_is_left = rule(
    implementation = _is_left_impl,
    doc = "Tells whether the target that depends on it has a GPU to compile for.",
    attrs = {
        "_asked": attr.label(default = ":asked_gpus"),
        "_install": attr.label(default = "@local_config_rocm//rocm:_install"),
    },
)

_ASKED = "//rocm/private/hip:asked_gpus"

def _ask_impl(_settings, attr):
    return {_ASKED: [",".join(attr.amdgpu_targets), ",".join(attr.amdgpu_only)]}

def _compatibility_dep(amdgpu_only):
    return Label(":skipped_unless_some_gpu_is_left") if amdgpu_only else None

# A rule cannot have itself skipped, but it is skipped with what it depends on. The transition tells that target the attributes.
COMPATIBILITY_DEP_ATTRIBUTE = attr.label(default = _compatibility_dep, cfg = transition(implementation = _ask_impl, inputs = [], outputs = [_ASKED]))
