"""The module extension `rocm`."""

load("//rocm/private:install_flag.bzl", "DEFAULT_INSTALL")
load(":declare.bzl", "declare_install_list", "declare_repositories", "extension_metadata")

visibility("//rocm")

_ROOT_SETTINGS = {
    "amdgpu_targets": attr.string_list(doc = "The GPUs to build for, such as `gfx942` or `MI300X`. By default, those of this machine."),
    "device_lib_path": attr.string(doc = "The directory of the device libraries (`ocml.bc`). By default, those that belong to the compiler."),
    "generated_dir": attr.string(doc = "A directory that `generate` wrote, which builds use in place of looking for ROCm. A relative path starts from the workspace."),
    "llvm_path": attr.string(doc = "The prefix or `bin` directory of the LLVM that compiles HIP. By default, the install's own."),
    "lock": attr.label(doc = "A lock file that `lock` wrote, whose packages are used in place of an install. It cannot be combined with `urls` or `rocm_paths`."),
    "rocm_paths": attr.string_list(doc = "The directories that ROCm is installed in. By default, the usual places are searched."),
    "sha256": attr.string(doc = "The SHA-256 of the archive in `urls`. It is required with `urls`."),
    "strip_prefix": attr.string(doc = "The directory inside the archive that is ROCm's root."),
    "urls": attr.string_list(doc = "Where to download an archive of ROCm, to use in place of an install. It cannot be combined with `rocm_paths`."),
}

_COMPONENT_ATTRIBUTES = {
    "data": attr.string_list(doc = "The files and directories that the library reads at run time, from the install's root, such as `lib/hipdnn_plugins`. `*` stands for part of one name. Kernel packs need not be listed."),
    "deps": attr.string_list(doc = "The components whose headers its headers include, such as `hip_runtime`."),
    "header": attr.string(mandatory = True, doc = "Its main header, as it is included. All of that header's top directory belongs to the component."),
    "library": attr.string(doc = "The `X` of `libX.so` or `libX.a`. Leave it out for headers alone."),
    "name": attr.string(mandatory = True, doc = "Its label in `@local_config_rocm//rocm`, of `a-z`, `0-9` and `_`. It replaces a built-in component of that name."),
}

def _name_of(label):
    """Returns a path for a file of the workspace, so that neither it nor a BUILD file has to exist yet."""
    return str(label) if label.repo_name else "./{}/{}".format(label.package, label.name)

def _requirements(module, tag):
    return [{"module": module.name, "root": module.is_root, "text": text} for text in tag.require]

def _given(tag):
    """Returns the attributes that a tag of the root module sets."""
    settings = {name: getattr(tag, name) for name in _ROOT_SETTINGS if getattr(tag, name)}
    return settings | ({"lock": _name_of(tag.lock)} if tag.lock else {})

def _default_install(module_ctx):
    settings = {"components": [], "require": []}
    for module in module_ctx.modules:
        for tag in module.tags.component:
            settings["components"].append({"module": module.name} | {name: getattr(tag, name) for name in _COMPONENT_ATTRIBUTES})
        for tag in module.tags.configure:
            settings["require"] += _requirements(module, tag)
            for name, value in _given(tag).items() if module.is_root else []:
                if settings.setdefault(name, value) != value:
                    fail("MODULE.bazel sets {} in two rocm.configure calls. Keep one.".format(name))
    return settings

def _named_install(module, tag, default):
    """Its own amdgpu_targets and require replace those of the root module's rocm.configure."""
    inherited = [requirement for requirement in default["require"] if not (requirement["root"] and tag.require)]
    return {
        "amdgpu_targets": default.get("amdgpu_targets", []),
        "components": default["components"],
        "require": inherited + _requirements(module, tag),
    } | _given(tag)

def _check_name(name, installs):
    if name == DEFAULT_INSTALL:
        fail('rocm.install(name = "{}") has the name of the install that rocm.configure chooses. Give it another.'.format(name))
    if name in installs:
        fail('MODULE.bazel has rocm.install(name = "{}") twice. Keep one, or rename one.'.format(name))
    if not name or name.strip("abcdefghijklmnopqrstuvwxyz0123456789_.-"):
        fail("rocm.install(name = {}) cannot name a repository. Use only a-z, 0-9, _, . and -.".format(repr(name)))

def _rocm_impl(module_ctx):
    default = _default_install(module_ctx)
    installs = {DEFAULT_INSTALL: default}
    for module in module_ctx.modules:
        for tag in module.tags.install if module.is_root else []:
            _check_name(tag.name, installs)
            installs[tag.name] = _named_install(module, tag, default)
    repositories = declare_repositories("local_config_rocm", installs)
    declare_install_list(repositories, [component["name"] for component in default["components"]])
    return extension_metadata(module_ctx)

rocm = module_extension(
    implementation = _rocm_impl,
    doc = "Finds ROCm, and makes the repository `@local_config_rocm` for it.",
    tag_classes = {
        "component": tag_class(
            doc = "Adds a library that rules_rocm does not know. Any module may, and two entries of one name must agree.",
            attrs = _COMPONENT_ATTRIBUTES,
        ),
        "configure": tag_class(
            doc = "Chooses the default install and the GPUs. Only the root module's attributes count, except for `require`.",
            attrs = _ROOT_SETTINGS | {"require": attr.string_list(doc = "What the install must have, such as `rocm>=6.2` or `hipblas`. Every module's list is checked.")},
        ),
        "install": tag_class(
            doc = "Declares a further install, which `--@rules_rocm//rocm:install` selects. Only the root module's count.",
            attrs = _ROOT_SETTINGS | {
                "name": attr.string(mandatory = True, doc = "Its name for the flag, of `a-z`, `0-9`, `_`, `.` and `-`."),
                "require": attr.string_list(doc = "What it must have, in place of the root module's other list. Those of other modules are checked too."),
            },
        ),
    },
)
