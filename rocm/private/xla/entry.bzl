"""XLA's ways to declare @local_config_rocm."""

load("//rocm/private:install_flag.bzl", "DEFAULT_INSTALL")
load("//rocm/private/repositories:declare.bzl", "declare_install_list", "declare_repositories", "extension_metadata")
load("//rocm/private/repositories:forwarding.bzl", "xla_repository")
load("//rocm/private/repositories:program.bzl", "program_repository")

visibility("//third_party/gpus")

def _is_module():
    # The canonical name of a module has a suffix.
    return Label(":entry.bzl").repo_name != "rules_rocm"

def _declare_probe(name, environ, settings = {}):
    repositories = declare_repositories(name, {DEFAULT_INSTALL: {"xla_entry": True} | settings}, environ)

    # Where rules_rocm is a module, its MODULE.bazel has done this.
    if not _is_module() and not native.existing_rule("rules_rocm_program"):
        program_repository(name = "rules_rocm_program")
        declare_install_list(repositories)
        native.register_toolchains("@rules_rocm//rocm/private:toolchain")

def rocm_configure(name):
    """Declares the repository, from a WORKSPACE file or from a module extension.

    Args:
        name: The repository's name. XLA's BUILD files expect `local_config_rocm`.
    """
    if _is_module():
        xla_repository(name = name)
    else:
        _declare_probe(name, {})

# buildifier: disable=unused-variable
def remote_rocm_configure(name, environ = {}, exec_properties = {}):
    """Declares the repository for a remote platform, with ROCm on unless `environ` says otherwise.

    Args:
        name: The repository's name.
        environ: Values for the variables that are not set.
        exec_properties: Has no effect: the probe runs where Bazel does.
    """

    # TF_ROCM_CONFIG_REPO is there to name such a repository, which therefore must not follow it.
    _declare_probe(name, {"TF_NEED_ROCM": "1"} | environ, {"always_probe": True})

def _rocm_configure_ext_impl(module_ctx):
    rocm_configure("local_config_rocm")
    return extension_metadata(module_ctx)

rocm_configure_ext = module_extension(implementation = _rocm_configure_ext_impl, doc = "Makes @local_config_rocm as XLA's extension does.")
