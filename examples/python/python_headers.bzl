"""The headers of the python3 on PATH. With a toolchain of rules_python, use its current_py_cc_headers."""

_BUILD = """load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(name = "python_headers", hdrs = glob(["include/**/*.h"]), includes = ["include"], visibility = ["//visibility:public"])
"""

def _python_headers_impl(ctx):
    result = ctx.execute(["python3", "-c", "import sysconfig; print(sysconfig.get_path('include'))"])
    directory = ctx.path(result.stdout.strip())
    if result.return_code or not directory.get_child("Python.h").exists:
        fail("Python.h is not found. Install Python's headers: on Debian, python3-dev.\n" + result.stderr)
    ctx.symlink(directory, "include")
    ctx.file("BUILD.bazel", _BUILD)

python_headers = repository_rule(implementation = _python_headers_impl, configure = True, environ = ["PATH"])
