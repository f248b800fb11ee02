"""Fetches the packages of a lock, and has them unpacked."""

load(":program.bzl", "stop")
load(":step.bzl", "run_step")

visibility("private")

_NOT_FETCHED = """\
These packages of the lock could not be fetched, or do not have the SHA-256 that it records:
    {}
Bazel's warnings above give the cause, unless downloads are switched off. If the repository has dropped or \
replaced these versions, run `bazel run @rules_rocm//rocm:configure -- lock`. \
Otherwise try again, or put the files into a --distdir."""

def unpack_packages(repository_ctx, packages, public, root):
    """Makes one tree of packages.

    Args:
        repository_ctx: The rule's context.
        packages: The lock's.
        public: The same, with no secret in their URLs.
        root: The directory to make.
    """
    files = ["packages/{}.deb".format(package["name"]) for package in packages]
    downloads = [
        repository_ctx.download(package["urls"], file, package["sha256"], allow_fail = True, block = False)
        for package, file in zip(packages, files)
    ]
    failed = [package for package, download in zip(public, downloads) if not download.wait().success]
    if failed:
        stop(_NOT_FETCHED.format("\n    ".join(["{name} {version}, from ".format(**package) + package["urls"][0] for package in failed])))

    repository_ctx.report_progress("Unpacking {} packages".format(len(packages)))
    run_step(repository_ctx, "unpack", packages = files, root = root, timeout = 3 * 3600)
    repository_ctx.delete("packages")
