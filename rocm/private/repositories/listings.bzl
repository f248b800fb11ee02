"""Has a configuration fetched again when the names in a folder change.

Before Bazel 9.3, a rule cannot safely watch a listing itself (bazelbuild/bazel#30883). If the folder
is deleted, as by an upgrade, every build fails while Bazel checks whether the rule is up to date. It
makes no such check of a local rule, which it simply runs again. So there a local rule watches the
folders, and holds a token that the configuration watches. The token changes when a listing is not
what the probe saw.

What the probe saw lies in the output base: in either repository it would make a cycle.
"""

load(":siblings.bzl", "canonical_label")
load(":step.bzl", "PROGRAM", "fetch")

visibility("private")

def _can_watch_listings(bazel_version):
    # A rolling release, or a build from source with no version, gets the way that works for all.
    numbers = bazel_version.split(".")[:2]
    return all([number.isdigit() for number in numbers]) and [int(number) for number in numbers] >= [9, 3] and "-pre" not in bazel_version

def _record_of(repository_ctx, configuration):
    return repository_ctx.path(".").dirname.dirname.get_child(configuration + ".listings")

def _digest(repository_ctx, folder, watch):
    path = repository_ctx.path(folder)
    if watch == "yes":
        repository_ctx.watch(path)
    return hash("/".join(sorted([entry.basename for entry in path.readdir(watch = watch)]))) if path.is_dir else None

def watch_listings(repository_ctx, folders):
    """Makes the configuration depend on the names in folders.

    Args:
        repository_ctx: The configuration's context.
        folders: Those that its probe listed.
    """
    if _can_watch_listings(native.bazel_version):
        for folder in folders:
            _digest(repository_ctx, folder, "yes")
        return
    token = repository_ctx.read(fetch(repository_ctx, Label(canonical_label(repository_ctx.name + "_listings", "//:token"))))
    digests = {folder: _digest(repository_ctx, folder, "no") for folder in folders}
    repository_ctx.file("listings.json", json.encode({"digests": digests, "token": token}), legacy_utf8 = False)
    result = repository_ctx.execute([PROGRAM, "internal", "move", "listings.json", _record_of(repository_ctx, repository_ctx.name)])
    if result.return_code:
        fail(result.stderr)

def _listings_impl(repository_ctx):
    path = _record_of(repository_ctx, repository_ctx.name.removesuffix("_listings"))
    repository_ctx.watch(path)
    record = json.decode(repository_ctx.read(path)) if path.exists else {"digests": {}, "token": ""}
    digests = {folder: _digest(repository_ctx, folder, "yes") for folder in record["digests"]}
    repository_ctx.file("token", record["token"] if digests == record["digests"] else str(hash(record["token"] + str(digests))))
    repository_ctx.file("BUILD.bazel")

listings_repository = repository_rule(implementation = _listings_impl, local = True)
