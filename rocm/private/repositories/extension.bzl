"""The module extension `rocm`."""

load(":declare.bzl", "declare_repositories", "extension_metadata")

visibility("//rocm")

_ROOT_SETTINGS = {
    "amdgpu_targets": attr.string_list(doc = "The GPUs to build for."),
    "device_lib_path": attr.string(doc = "The folder of the device libraries."),
    "generated_dir": attr.string(doc = "A folder from `generate`, to use in place of the probe."),
    "llvm_path": attr.string(doc = "LLVM's prefix, or its bin folder."),
    "rocm_paths": attr.string_list(doc = "The install's prefixes."),
    "sha256": attr.string(doc = "The checksum of the archive."),
    "strip_prefix": attr.string(doc = "The folder in the archive that is ROCm's root."),
    "urls": attr.string_list(doc = "An archive of ROCm, to use in place of the host's."),
}

def _rocm_impl(module_ctx):
    settings = {"require": []}
    for module in module_ctx.modules:
        for tag in module.tags.configure:
            settings["require"] += [{"module": module.name, "root": module.is_root, "text": text} for text in tag.require]
            for name in _ROOT_SETTINGS if module.is_root else []:
                value = getattr(tag, name)
                if value and settings.setdefault(name, value) != value:
                    fail("MODULE.bazel sets {} in two rocm.configure calls. Keep one.".format(name))
    declare_repositories("local_config_rocm", settings)
    return extension_metadata(module_ctx)

rocm = module_extension(
    implementation = _rocm_impl,
    doc = "Makes @local_config_rocm.",
    tag_classes = {"configure": tag_class(
        doc = "Settings. Only the root module's count, but for `require`.",
        attrs = _ROOT_SETTINGS | {"require": attr.string_list(doc = "What the install must have, such as `rocm>=6.2`.")},
    )},
)
