"""Translates a target's CUDA files, and lays the results out for the compilers that find them by include paths."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@bazel_skylib//lib:structs.bzl", "structs")
load("//rocm/private:cc.bzl", "write_bytes")
load("//rocm/private:program.bzl", "failure", "run_helper")
load(":actions/translate.bzl", "translate")
load(":providers.bzl", "HipCompileInfo")
load(":sources.bzl", "TRANSLATED_DIR", "in_repository")

visibility("private")

_TranslationsInfo = provider(doc = "The translated headers of a target, and of all whose headers it passes on.", fields = {"headers": "A depset of pairs: an original, and its translation."})

_NONE = _TranslationsInfo(headers = depset())

def translations_below(deps, own = []):
    """Returns a depset of pairs, as in HipCompileInfo.translated_headers."""
    return depset(own, transitive = [dep[_TranslationsInfo].headers for dep in deps if _TranslationsInfo in dep])

def _collect_translations_impl(target, ctx):
    deps = getattr(ctx.rule.attr, "deps", None)
    headers = translations_below(deps if type(deps) == "list" else [], target[HipCompileInfo].translated_headers if HipCompileInfo in target else [])
    return [_TranslationsInfo(headers = headers) if headers else _NONE]

# An aspect, since a cc_library in between passes on no provider of ours.
collect_translations = aspect(implementation = _collect_translations_impl, attr_aspects = ["deps"])

def _translator(hipify):
    return Label("//rocm:hipify") if hipify else None

TRANSLATOR_ATTRIBUTE = attr.label(default = _translator, allow_files = True, cfg = "exec")

def _root(ctx, name):
    """Returns a directory of this target, from its package."""
    return "{}/{}/{}".format(TRANSLATED_DIR, ctx.label.name, name)

def _from_execution_root(ctx, path):
    repository = "" if ctx.label.workspace_root.startswith("../") else ctx.label.workspace_root
    return paths.normalize(paths.join(ctx.bin_dir.path, repository, ctx.label.package, path))

def _translate(ctx, options, file, compiled):
    declare = ctx.actions.declare_directory if file.is_directory else ctx.actions.declare_file
    output, given, installed = declare(_root(ctx, "tree/" + in_repository(file))), ctx.attr._translator[DefaultInfo], options.rocm.hipify
    files = given.files.to_list()
    if given.files_to_run.executable or files or installed.file:
        tool = given.files_to_run if given.files_to_run.executable else (files + [installed.file])[0]
        translate(ctx, options, tool, not files, file, compiled, output)
    else:
        problem = "{} has hipify = True, but {} Or name another translator with --@rules_rocm//rocm:hipify=LABEL.".format(ctx.label, installed.problem)
        run_helper(ctx, options.rocm.helper, [output], failure(problem))
    return output

_AMBIGUOUS = """#if __has_include_next("{name}")
#error "Two headers are called {name}, and one is translated from CUDA. Include the one that you mean by its path from the workspace's root."
#endif
"""

def _forwarders(ctx, headers, searched):
    """Lets a C++ source include translations by a relative path. Its compiler then tries more directories than it should, so each is checked.

    Args:
        ctx: The rule's context.
        headers: The originals.
        searched: The directories, from the repository's root, whose translations are on the include path already.

    Returns:
        The files, and the directories for -iquote.
    """
    files, directories = [], {ctx.label.package: None}
    for path in [in_repository(file) for file in headers if not file.is_directory]:
        names = [] if paths.dirname(path) in searched else [paths.basename(path)]
        if ctx.label.package not in searched and path.startswith(ctx.label.package + "/"):
            names.append(path.removeprefix(ctx.label.package + "/"))
        text = "".join([_AMBIGUOUS.format(name = name) for name in depset(names).to_list()])
        files.append(write_bytes(ctx, _root(ctx, "relative/" + path), text + '#include "{}tree/{}"'.format("../" * (path.count("/") + 1), path)))
        directories[paths.dirname(path)] = None
    return files, [_from_execution_root(ctx, _root(ctx, "relative/" + directory)) for directory in directories if files and directory not in searched]

def translated_dirs(ctx, includes):
    """Returns where the translations of these directories lie, which start from the repository's root."""
    return [_from_execution_root(ctx, _root(ctx, "tree/" + directory)) for directory in includes]

def hipified(ctx, options, sources, headers, includes):
    """Has a target's files translated.

    Args:
        ctx: The rule's context.
        options: The HipOptionsInfo.
        sources: The result of sort_sources.
        headers: The result of sort_headers.
        includes: The attribute's directories, from the repository's root.

    Returns:
        A struct. Its `sources` and `headers` take the place of those arguments, `private` are the translations of the other headers,
        `includes` the directories with those of the attribute, and `pairs` as in HipCompileInfo.translated_headers.
    """
    public, private = headers["public_hdrs"] + headers["textual_hdrs"], sources.headers + ctx.files.pch
    c_sources = [file for file in sources.host if file.extension == "c"]
    made, is_public = {}, {file: True for file in public}
    for file in public + private + c_sources + [source.file for source in sources.hip]:
        if file not in made:
            made[file] = _translate(ctx, options, file, compiled = file not in is_public)

    strip, searched = headers["strip_include_prefix"], [""] + includes
    if strip or headers["include_prefix"]:
        stripped = paths.normalize(paths.join("/", ctx.label.package, strip)).strip("/")
        strip = paths.normalize(paths.join("/", ctx.label.package, _root(ctx, "tree/" + stripped)))
        searched += [] if headers["include_prefix"] else [stripped]
    forwarders, relative_dirs = _forwarders(ctx, is_public.keys(), searched)
    return struct(
        headers = headers | {
            "public_hdrs": [made[file] for file in headers["public_hdrs"]],
            "quote_includes": [_from_execution_root(ctx, _root(ctx, "tree"))] + relative_dirs,
            "strip_include_prefix": strip,
            "textual_hdrs": [made[file] for file in headers["textual_hdrs"]] + forwarders,
        },
        includes = translated_dirs(ctx, includes),
        pairs = [(file, made[file]) for file in public + private],
        private = [made[file] for file in private],
        sources = struct(**(structs.to_dict(sources) | {
            "hip": [struct(translation = made[source.file], **structs.to_dict(source)) for source in sources.hip],
            "host": [made.get(file, file) for file in sources.host],
        })),
    )
