"""Runs a step of rocm_configure/internal/entry/bridge for a repository rule."""

load(":program.bzl", "stop")

visibility("private")

PROGRAM = Label("@rules_rocm_program//:rocm_configure")

def fetch(repository_ctx, label):
    """Returns the path of another repository's file, and has this one fetched again when that changes."""
    path = repository_ctx.path(label)
    repository_ctx.watch(path)
    return path

def module_settings(repository_ctx):
    """Returns the rule's `settings` as settings.Module has them."""
    return json.decode(repository_ctx.attr.settings) | {"workspace": str(repository_ctx.workspace_root)}

def run_step(repository_ctx, step, **request):
    """Runs a step, watches the variables and files that it read, and shows what it has to say.

    Args:
        repository_ctx: The rule's context. Its `environ` stands in for variables that are not set.
        step: The step's name.
        **request: The fields of the request.

    Returns:
        The response.
    """
    program = fetch(repository_ctx, PROGRAM)
    environ = repository_ctx.os.environ
    environ = environ | {name: value for name, value in repository_ctx.attr.environ.items() if not environ.get(name)}
    repository_ctx.file("step.json", json.encode(request | {"dir": str(repository_ctx.path(".")), "environ": environ}), legacy_utf8 = False)
    result = repository_ctx.execute([program, "internal", step, "step.json"])
    if result.return_code:
        stop("{} failed with status {}: {}".format(program, result.return_code, result.stderr))
    response = json.decode(repository_ctx.read("step.json", watch = "no"))
    repository_ctx.delete("step.json")
    if response["failure"]:
        stop(response["failure"])

    for name in response["inputs"]["variables"]:
        repository_ctx.getenv(name)
    for path in response["inputs"]["paths"]:
        repository_ctx.watch(path)
    if response["messages"]:
        print("\n" + response["messages"])  # buildifier: disable=print
    return response
