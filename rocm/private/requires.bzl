"""Values for target_compatible_with that skip a target by version, component or GPU."""

load(":providers.bzl", "RocmInstallInfo")
load(":targets.bzl", "features_of", "gpus_of", "split_list")

visibility("//rocm")

def _numbers(version):
    return [int(part) for part in version.split(".")]

def _is_met(install, requirement):
    operators = [operator for operator in [">=", "==", "<"] if operator in requirement]
    name, operator, bound = requirement.partition(operators[0]) if operators else (requirement, "", "0")
    parts = bound.split(".")
    if name not in install.versions or len(parts) > 3 or not all([part.isdigit() for part in parts]):
        fail("requires_rocm cannot read {}. Write one of these, alone or with >=, < or == and a version: {}.".format(
            repr(requirement),
            " ".join(install.versions),
        ))
    if not install.versions[name] or not operator:
        return bool(install.versions[name])
    have, wanted = _numbers(install.versions[name]), _numbers(bound)
    if have == [0, 0, 0]:
        return False
    have = have[:len(wanted)]
    return {"<": have < wanted, "==": have == wanted, ">=": have >= wanted}[operator]

def _serves(install, built, wanted):
    features = features_of(built)
    return (any([gpu in gpus_of(install, built) for gpu in gpus_of(install, wanted)]) and
            all([features.get(name, mode) == mode for name, mode in features_of(wanted).items()]))

def _may_be_newer_gpu(item):
    return item[3:-1].isdigit() and (item.startswith("gfx9") and len(item) == len("gfx942") or item.startswith("gfx1") and len(item) == len("gfx1100"))

def _is_targeted(install, item):
    if not install.spellings:
        return False
    if item not in install.spellings and item != "native" and not _may_be_newer_gpu(item):
        fail("requires_amdgpu does not know {}. Write a target (gfx90a), a family (gfx120X-all) or a product (MI300X).".format(repr(item)))

    # With a wrong build flag nothing is skipped, so that the HIP rules get to say what is wrong.
    return bool(install.targets.rejection) or any([
        _serves(install, built, wanted)
        for built in install.targets.names
        for wanted in install.spellings.get(item, [])
    ])

def _condition_impl(ctx):
    install = ctx.attr._install[RocmInstallInfo]
    if ctx.attr.kind == "rocm":
        holds = all([_is_met(install, item) for item in ctx.attr.items])
    else:
        holds = any([_is_targeted(install, item) for item in ctx.attr.items])
    return [config_common.FeatureFlagInfo(value = str(holds))]

_condition = rule(
    implementation = _condition_impl,
    attrs = {
        "items": attr.string_list(),
        "kind": attr.string(),
        "_install": attr.label(default = "@local_config_rocm//rocm:_install"),
    },
)

def _skip_unless(kind, items, constraint):
    # The answer comes in analysis, from a target. Loading it from a .bzl file would run the probe in every build.
    name = "_requires_{}_{}".format(kind, "_".join(items).replace(":", "_").replace("/", "_"))
    if not native.existing_rule(name):
        hidden = {"tags": ["manual"], "testonly": False, "visibility": ["//visibility:private"]}
        _condition(name = name + "_value", kind = kind, items = items, **hidden)
        native.config_setting(name = name, flag_values = {name + "_value": "True"}, **hidden)
    return select({":" + name: [], "//conditions:default": [constraint]})

def _join(arguments):
    return ",".join([argument if type(argument) == "string" else ",".join(argument) for argument in arguments])

# buildifier: disable=unnamed-macro
def requires_rocm(*requirements):
    """Skips a target unless ROCm is on and meets all requirements.

    Args:
        *requirements: Each is a string or a list of strings, such as "rocm>=6.2" or "hipblas". With none, ROCm need only be on.

    Returns:
        A value for `target_compatible_with`.
    """
    items = split_list(_join(requirements).replace(" ", "").replace("\t", ""))
    return _skip_unless("rocm", items or ["rocm"], Label(":rocm_meets_the_requirements"))

# buildifier: disable=unnamed-macro
def requires_amdgpu(*gpus):
    """Skips a target unless the build is for at least one of the GPUs named.

    Args:
        *gpus: Each is a string or a list of strings, spelt as GPU targets are, such as "gfx942" or "MI250X".

    Returns:
        A value for `target_compatible_with`.
    """
    items = split_list(_join(gpus)) or fail('requires_amdgpu needs a GPU, as in requires_amdgpu("gfx90a").')
    return _skip_unless("amdgpu", items, Label(":amdgpu_is_among_the_targets"))
