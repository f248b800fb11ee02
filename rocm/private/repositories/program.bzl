"""The repository that holds rocm_configure. It is apart from the others, so that no setting rebuilds it."""

visibility("//...")

_NAME = "rocm_configure"

_ARCHITECTURES = {"aarch64": "arm64", "amd64": "amd64", "arm64": "arm64", "x86_64": "amd64"}

_OTHER_WAYS = """\
Or use an unpatched release archive of rules_rocm, which holds the program, or name a built one with \
--repo_env=ROCM_CONFIGURE_TOOL=PATH. To build without ROCm, set --repo_env=TF_NEED_ROCM=0."""

_OTHER_RELEASE = """\
ROCM_CONFIGURE_TOOL names {path}, which is of another release of rules_rocm than this build's, and would ignore \
the settings that it does not know. It says: {reason}.
Leave ROCM_CONFIGURE_TOOL empty, or build the program again: go -C {module} build -o {path} ./rocm_configure"""

def stop(message):
    """Fails a repository rule. Bazel puts a trace ahead of a failure's text, so that is printed first too."""
    print("\n" + message)  # buildifier: disable=print
    fail("\n" + message)

def _user_path(text, home, workspace):
    """Makes a path absolute. No shell expands the ~ of --repo_env=NAME=~/dir."""
    if home and (text + "/").startswith("~/"):
        text = home + text[1:]
    return text if text.startswith("/") else workspace + "/" + text

def _copy(repository_ctx, path):
    # A link would lead out of Bazel 7's sandbox, which hides /tmp. Reading and writing keep every byte.
    repository_ctx.file(_NAME, repository_ctx.read(path, watch = "yes"), executable = True, legacy_utf8 = False)

def _check_sources(repository_ctx, module):
    """Returns the result of asking the program whether it was built from the module's sources. An older one fails too."""
    sources = module.get_child(_NAME)
    repository_ctx.watch(sources.get_child("main.go"))
    repository_ctx.watch_tree(sources.get_child("internal"))
    return repository_ctx.execute([repository_ctx.path(_NAME), "internal", "check-sources", sources], timeout = 60)

def _copy_released(repository_ctx, module):
    """Tells whether there was a release's program to take. A patch of the release's sources makes it another's."""
    path = module.get_child(_NAME, "prebuilt", "linux_" + _ARCHITECTURES.get(repository_ctx.os.arch, "other"), _NAME)
    if not path.exists:
        return False
    _copy(repository_ctx, path)
    if _check_sources(repository_ctx, module).return_code:
        repository_ctx.delete(_NAME)
        return False
    return True

def _copy_given(repository_ctx, given, module):
    path = repository_ctx.path(_user_path(given, repository_ctx.getenv("HOME", "").strip(), str(repository_ctx.workspace_root)))
    if not path.exists or path.is_dir or repository_ctx.execute([path, "version"], timeout = 60).return_code:
        stop("ROCM_CONFIGURE_TOOL names {}, which is no rocm_configure that runs here.\n".format(path) +
             "Set --repo_env=ROCM_CONFIGURE_TOOL=PATH to the built program, or leave it empty.")
    _copy(repository_ctx, path)
    result = _check_sources(repository_ctx, module)
    if result.return_code:
        stop(_OTHER_RELEASE.format(module = module.realpath, path = path, reason = result.stderr.strip()))

def _build(repository_ctx, module):
    go = repository_ctx.which("go") or stop("rules_rocm must build its program, and there is no go on PATH.\nInstall Go 1.24 or later. " + _OTHER_WAYS)
    repository_ctx.watch_tree(module.get_child(_NAME))
    repository_ctx.watch(module.get_child("go.mod"))
    repository_ctx.report_progress("Building rocm_configure")
    result = repository_ctx.execute(
        [go, "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", repository_ctx.path(_NAME), "./" + _NAME],
        # The user's GOFLAGS are for other programs. An empty value would let those of `go env -w` in.
        environment = {"CGO_ENABLED": "0", "GO111MODULE": "on", "GOARCH": "", "GOFLAGS": "-mod=readonly", "GOOS": "", "GOWORK": "off"},
        working_directory = str(module),
    )
    if result.return_code:
        stop("{} could not build the program of rules_rocm:\n{}\nIt needs Go 1.24 or later, and a module proxy. {}".format(go, result.stderr.strip(), _OTHER_WAYS))

def _program_repository_impl(repository_ctx):
    module = repository_ctx.path(Label("//:go.mod")).dirname
    given = repository_ctx.getenv("ROCM_CONFIGURE_TOOL", "").strip()
    if repository_ctx.os.name != "linux":
        stop("rocm_configure runs only on Linux, as ROCm's support in rules_rocm does.")
    elif given:
        _copy_given(repository_ctx, given, module)
    elif not _copy_released(repository_ctx, module):
        _build(repository_ctx, module)
    repository_ctx.file("BUILD.bazel", 'exports_files(["{}"])\n'.format(_NAME))

program_repository = repository_rule(implementation = _program_repository_impl)
