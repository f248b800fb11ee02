"""The rule that makes @local_config_rocm."""

load(":listings.bzl", "watch_listings")
load(":siblings.bzl", "canonical_label")
load(":step.bzl", "fetch", "module_settings", "run_step")

visibility("private")

def _is_off(repository_ctx, settings):
    """Decides what must be known without rocm_configure, which a build with ROCm off does not have."""
    value = _variable(repository_ctx, "TF_NEED_ROCM").lower()
    return repository_ctx.os.name != "linux" or value in ["0", "false", "no", "off"] or not value and settings.get("xla_entry")

def _variable(repository_ctx, name):
    return repository_ctx.getenv(name, "").strip() or repository_ctx.attr.environ.get(name, "").strip()

# settings.XLAVariables, which matter with ROCm off too.
_XLA_VARIABLES = [
    "TF_NEED_CUDA",
    "TF_NEED_SYCL",
    "TF_ROCM_RBE_DOCKER_IMAGE",
    "TF_ROCM_RBE_MULTI_GPU_POOL",
    "TF_ROCM_RBE_POOL",
    "TF_ROCM_RBE_SINGLE_GPU_POOL",
]

def _write_off_form(repository_ctx):
    form = repository_ctx.path(Label(":BUILD.bazel")).dirname.get_child("off")
    variables = {name: _variable(repository_ctx, name) for name in _XLA_VARIABLES if _variable(repository_ctx, name)}
    for name in json.decode(repository_ctx.read(form.get_child("rocm_configure.json")))["files"]:
        content = repository_ctx.read(form.get_child(name)).replace("XLA_VARIABLES = {}", "XLA_VARIABLES = " + repr(variables))
        repository_ctx.file(name, content, executable = False, legacy_utf8 = False)

def _folder_of(repository_ctx, name):
    """Returns the folder that TF_ROCM_CONFIG_REPO names, by repository, by package or by path."""
    if not name.startswith("@") and not name.startswith("//"):
        return name
    repository, _, package = name.partition("//")
    package = package.partition(":")[0].strip("/")
    if not repository.strip("@"):
        return str(repository_ctx.workspace_root.get_child(package))

    # A generated folder has no package at its top. Only a canonical name can be looked up from here.
    build_file = Label(canonical_label(repository.lstrip("@"), "//{}:BUILD.bazel".format((package + "/rocm").lstrip("/"))))
    return str(repository_ctx.path(build_file).dirname.dirname)

def _configuration_impl(repository_ctx):
    settings = module_settings(repository_ctx)
    if _is_off(repository_ctx, settings):
        _write_off_form(repository_ctx)
        return
    stored = _variable(repository_ctx, "TF_ROCM_CONFIG_REPO")
    if stored and not settings.get("always_probe"):
        settings["generated_dir"] = _folder_of(repository_ctx, stored)
    repository_ctx.report_progress("Looking for ROCm")
    response = run_step(repository_ctx, "repository", module = settings)
    if response["archive"]:
        note = fetch(repository_ctx, Label(canonical_label(repository_ctx.name + "_archive", "//:archive.json")))
        response = run_step(repository_ctx, "repository", module = settings | {"archive_repository": str(note.dirname)})
    watch_listings(repository_ctx, response["inputs"]["listings"])

configuration_repository = repository_rule(
    implementation = _configuration_impl,
    attrs = {
        "environ": attr.string_dict(doc = "Values for the variables that are not set."),
        "settings": attr.string(doc = "settings.Module, as JSON."),
    },
    configure = True,
)
