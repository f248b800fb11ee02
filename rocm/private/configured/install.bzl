"""The target that joins the probed install with this build's flags."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//rocm/private:providers.bzl", "RocmInstallInfo")
load("//rocm/private:targets.bzl", "read_targets")
load(":settings.bzl", "rocm_has")

visibility("//rocm/...")

# Every rule of the generated repository lies in the package of this target.
INSTALL_ATTRIBUTES = {"install": attr.label(providers = [RocmInstallInfo])}

def package_path(ctx, path):
    """Returns a place in the package, from the execution root."""
    return "/".join([part for part in [ctx.label.workspace_root, ctx.label.package, path] if part])

def dist_path(ctx, path = ""):
    """Returns a place in the link tree, from the execution root."""
    return package_path(ctx, "rocm_dist/" + path if path else "rocm_dist")

def public(kwargs):
    """Returns attributes that let @local_config_rocm forward to a target. Stored directories may ask for a smaller visibility."""
    return kwargs | {"visibility": ["//visibility:public"]}

def _rocm_install_impl(ctx):
    targets = struct(names = ctx.attr.default_targets, rejection = None)
    listed = ctx.attr._targets[BuildSettingInfo].value.strip()
    if listed:
        targets = read_targets(ctx.attr, listed, "--@rules_rocm//rocm:amdgpu_targets")

    mode = ctx.attr._mode[BuildSettingInfo].value
    if mode in ["system", "multiple"]:
        # An archive lies in the output base, which no binary may name.
        mode = "hermetic" if ctx.attr.pinned else "system"
    return [RocmInstallInfo(
        defines = ["__HIP_PLATFORM_AMD__"] + ctx.attr.defines,
        locked = ctx.attr.locked,
        members = ctx.attr.members,
        mode = mode,
        not_locked = ctx.attr.not_locked,
        pinned = ctx.attr.pinned,
        spellings = ctx.attr.spellings,
        supported = ctx.attr.supported,
        targets = targets,
        versions = ctx.attr.versions,
    )]

_install = rule(
    implementation = _rocm_install_impl,
    doc = "Gives RocmInstallInfo, whose fields explain the attributes.",
    attrs = {
        "default_targets": attr.string_list(),
        "defines": attr.string_list(),
        "locked": attr.string_list(),
        "members": attr.string_list_dict(),
        "not_locked": attr.string(),
        "pinned": attr.bool(),
        "spellings": attr.string_list_dict(),
        "supported": attr.string_list(),
        "versions": attr.string_dict(),
        "_flag": attr.label(default = "//rocm:install", doc = "It fails on a wrong name."),
        "_mode": attr.label(default = "//rocm:rocm_path_type"),
        "_targets": attr.label(default = "//rocm:amdgpu_targets"),
    },
)

def rocm_install(name, versions, **kwargs):
    """Declares the install, and the condition that there is one."""
    _install(name = name, versions = versions, **public(kwargs))
    rocm_has(name = "_found", usable = bool(versions["rocm"]))
