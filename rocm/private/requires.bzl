"""Conditions on ROCm's version, its components and the build's GPUs."""

load(":providers.bzl", "RocmInstallInfo")
load(":targets.bzl", "serves", "split_list", "targets_named")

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

def _is_targeted(install, items, asker):
    wanted = [target for item in items for target in targets_named(install, item, asker)]
    return any([serves(install, built, target) for built in install.targets.names for target in wanted])

def _condition_impl(ctx):
    install = ctx.attr._install[RocmInstallInfo]
    if ctx.attr.kind == "rocm":
        holds = all([_is_met(install, item) for item in ctx.attr.items])
    elif ctx.attr.kind == "amdgpu":
        # With a wrong build flag nothing is skipped, so that the HIP rules get to say what is wrong.
        holds = _is_targeted(install, ctx.attr.items, "requires_amdgpu") or bool(install.targets.rejection and install.spellings)
    else:
        holds = _is_targeted(install, ctx.attr.items, "amdgpu_config_setting")
    return [config_common.FeatureFlagInfo(value = str(holds))]

_condition = rule(
    implementation = _condition_impl,
    attrs = {
        "items": attr.string_list(),
        "kind": attr.string(),
        "_install": attr.label(default = "@local_config_rocm//rocm:_install"),
    },
)

_HIDDEN = {"tags": ["manual"], "testonly": False, "visibility": ["//visibility:private"]}

def _declare_setting(name, kind, items, **kwargs):
    # The answer comes in analysis, from a target. Loading it from a .bzl file would run the probe in every build.
    _condition(name = name + "_value", kind = kind, items = items, **_HIDDEN)
    native.config_setting(name = name, flag_values = {name + "_value": "True"}, **kwargs)

def _skip_unless(kind, items, constraint):
    name = "_requires_{}_{}".format(kind, "_".join(items).replace(":", "_").replace("/", "_"))
    if not native.existing_rule(name):
        _declare_setting(name, kind, items, **_HIDDEN)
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

def amdgpu_config_setting(name, any_of, **kwargs):
    """A condition for select(): true where the build is for any of the GPUs named.

    Args:
        name: The condition's name.
        any_of: A list of GPUs, spelt as GPU targets are, such as "gfx942" or "MI250X".
        **kwargs: Attributes that all rules have, such as visibility.
    """
    items = split_list(_join([any_of])) or fail('amdgpu_config_setting needs a GPU, as in any_of = ["gfx90a"].')

    # So that a wildcard does not have ROCm looked for.
    _declare_setting(name, "setting", items, **(kwargs | {"tags": kwargs.get("tags", []) + ["manual"]}))
