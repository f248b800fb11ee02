"""The repository that holds a pinned ROCm. It knows of no other setting, so none makes it unpack again."""

load(":packages.bzl", "unpack_packages")
load(":program.bzl", "stop")
load(":settings.bzl", "module_settings")
load(":step.bzl", "run_step")

visibility("private")

def _archive_impl(repository_ctx):
    response = run_step(repository_ctx, "archive", module = module_settings(repository_ctx, repository_ctx.attr.settings))
    archive, public = response["archive"], response["public_archive"]
    if archive and archive["packages"]:
        unpack_packages(repository_ctx, archive["packages"], public["packages"], "root")
    elif archive:
        kind = "zip" if archive["urls"][0].partition("?")[0].endswith(".whl") else ""

        # By position, since Bazel 8 renamed the last one.
        repository_ctx.download_and_extract(archive["urls"], "root", archive["sha256"], kind, archive["strip_prefix"])
    if archive:
        root = repository_ctx.path("root")
        for link, target in archive["links"].items():
            if root.get_child(link).exists or not root.get_child(target).exists:
                stop("ROCM_DISTRO_LINKS has {0}:{1}, but the archive lacks {0} or has {1} already.\n".format(target, link) +
                     "Set --repo_env=ROCM_DISTRO_LINKS=TARGET:LINK,..., both relative to the archive's root.")
            repository_ctx.symlink(root.get_child(target), root.get_child(link))
    repository_ctx.file("archive.json", json.encode(public), legacy_utf8 = False)
    repository_ctx.file("BUILD.bazel")

archive_repository = repository_rule(
    implementation = _archive_impl,
    attrs = {"environ": attr.string_dict(), "settings": attr.string()},
)
