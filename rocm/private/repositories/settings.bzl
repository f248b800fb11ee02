"""The few settings that Starlark must read itself: with ROCm off there is no program, and only Bazel knows labels."""

load("//rocm/private:install_flag.bzl", "DEFAULT_INSTALL")
load("//rocm/private:tables.bzl", "FALSE_WORDS")
load(":siblings.bzl", "canonical_label")

visibility("private")

def _path_of(repository_ctx, name):
    return str(repository_ctx.path(Label(name)) if name.startswith("@") else repository_ctx.workspace_root.get_child(name))

def module_settings(repository_ctx, attribute):
    """Returns the settings in an attribute as settings.Module has them."""
    settings = json.decode(attribute) | {"workspace": str(repository_ctx.workspace_root)}
    return settings | ({"lock": _path_of(repository_ctx, settings["lock"])} if "lock" in settings else {})

def variable(repository_ctx, name):
    """Returns a variable, or else the rule's own value for it."""
    return repository_ctx.getenv(name, "").strip() or repository_ctx.attr.environ.get(name, "").strip()

def _says_off(need_rocm, xla_entry):
    return need_rocm.lower() in FALSE_WORDS if need_rocm else xla_entry

def is_off(repository_ctx, settings):
    """Tells whether ROCm is switched off."""
    return repository_ctx.os.name != "linux" or _says_off(variable(repository_ctx, "TF_NEED_ROCM"), settings.get("xla_entry", False))

def is_default_install(settings):
    return settings.get("install", DEFAULT_INSTALL) == DEFAULT_INSTALL

def _directory_of(repository_ctx, name):
    """Returns the directory that TF_ROCM_CONFIG_REPO names, by repository, by package or by path."""
    if not name.startswith("@") and not name.startswith("//"):
        return name
    repository, _, package = name.partition("//")
    package = package.partition(":")[0].strip("/")
    if not repository.strip("@"):
        return str(repository_ctx.workspace_root.get_child(package))

    # A generated directory has no package at its top. Only a canonical name can be looked up from here.
    build_file = Label(canonical_label(repository.lstrip("@"), "//{}:BUILD.bazel".format((package + "/rocm").lstrip("/"))))
    return str(repository_ctx.path(build_file).dirname.dirname)

def stored_directory(repository_ctx, settings):
    """Returns the field of settings.Module that TF_ROCM_CONFIG_REPO replaces, if it is set."""
    applies = is_default_install(settings) and not settings.get("always_probe") and not is_off(repository_ctx, settings)
    name = variable(repository_ctx, "TF_ROCM_CONFIG_REPO") if applies else ""
    return {"generated_dir": _directory_of(repository_ctx, name)} if name else {}
