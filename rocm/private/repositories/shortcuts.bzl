"""Spares Bazel the reading of ROCm's large files, which it would repeat after each restart.

That takes a repository which is made anew in every command. Bazel promises no such thing, and nothing could tell if
it stopped. So only a tested release takes the shortcuts. Any other watches and links the files themselves.
"""

load(":step.bzl", "PROGRAM", "fetch")

visibility("private")

# Add a release once TestLibrariesAreReadOnlyWhenTheyChange and TestChangesOfTheInstallTakeEffect pass with it here.
_TESTED_RELEASES = ["7.7.1", "9.0.0"]

def takes_shortcuts(bazel_version):
    # A distribution's build of a release has this suffix.
    return bazel_version.removesuffix("- (@non-git)") in _TESTED_RELEASES

def in_output_base(repository_ctx, name):
    """Returns the path of a file that outlasts a fetch."""
    return str(repository_ctx.path(".").dirname.dirname.get_child(name))

def run_in_every_command(repository_ctx, *arguments):
    """Fills a local repository, and has that done again in each command that needs it.

    Args:
        repository_ctx: The rule's context.
        *arguments: An action of package bridge. It also gets a file to change, which this repository watches.
    """
    tick = in_output_base(repository_ctx, repository_ctx.name + ".tick")
    repository_ctx.watch(tick)

    # With --noexperimental_check_output_files, Bazel does not look at that file. But each command has threads of its own.
    repository_ctx.path("/proc/self/task").readdir(watch = "yes")
    repository_ctx.file("BUILD.bazel")

    # By its own label, the program would be read in full.
    program = fetch(repository_ctx, PROGRAM.same_package_label("BUILD.bazel")).dirname.get_child(PROGRAM.name)
    result = repository_ctx.execute([program, "internal"] + list(arguments) + [tick])
    if result.return_code:
        fail(result.stderr)
