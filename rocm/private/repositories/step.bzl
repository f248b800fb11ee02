"""Runs a step of rocm_configure/internal/cli/bridge for a repository rule."""

load("//rocm/private:tables.bzl", "STEP_VARIABLES", "VARIABLE_PREFIXES")
load(":program.bzl", "stop")

visibility("private")

PROGRAM = Label("@rules_rocm_program//:rocm_configure")

def fetch(repository_ctx, label):
    """Returns the path of another repository's file, and has this one fetched again when that changes."""
    path = repository_ctx.path(label)
    repository_ctx.watch(path)
    return path

def _variables(repository_ctx):
    """Returns those that the program can read. The request lies on disk, and the others may be secrets."""
    environ = repository_ctx.os.environ
    environ = environ | {name: value for name, value in repository_ctx.attr.environ.items() if not environ.get(name)}
    return {name: value for name, value in environ.items() if name in STEP_VARIABLES or name.startswith(VARIABLE_PREFIXES)}

def run_step(repository_ctx, step, timeout = 600, **request):
    """Runs a step, watches the variables and files that it read, and shows what it has to say.

    Args:
        repository_ctx: The rule's context. Its `environ` stands in for variables that are not set.
        step: The step's name.
        timeout: In seconds.
        **request: The fields of the request.

    Returns:
        The response.
    """
    program = fetch(repository_ctx, PROGRAM)
    request |= {"dir": str(repository_ctx.path(".")), "environ": _variables(repository_ctx)}
    repository_ctx.file("step.json", json.encode(request), executable = False, legacy_utf8 = False)
    result = repository_ctx.execute([program, "internal", step, "step.json"], timeout = timeout)
    answer = "" if result.return_code else repository_ctx.read("step.json", watch = "no")
    repository_ctx.delete("step.json")
    if result.return_code:
        stop("{} failed with status {}: {}".format(program, result.return_code, result.stderr))
    response = json.decode(answer)
    if response["failure"]:
        stop(response["failure"])

    for name in response["inputs"]["variables"]:
        repository_ctx.getenv(name)
    for path in response["inputs"]["paths"]:
        repository_ctx.watch(path)
    if response["messages"]:
        print("\n" + response["messages"])  # buildifier: disable=print
    return response
