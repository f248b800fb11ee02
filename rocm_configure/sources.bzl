"""Gathers the sources that main.go embeds, which lie in many packages."""

visibility("private")

_SourcesInfo = provider(doc = "The sources of a Go library, and of those of this module that it imports.", fields = ["files"])

def _gather_impl(target, ctx):
    if target.label.repo_name != Label(":sources.bzl").repo_name:
        return [_SourcesInfo(files = depset())]
    below = [dep[_SourcesInfo].files for dep in ctx.rule.attr.deps]
    return [_SourcesInfo(files = depset(ctx.rule.files.srcs + ctx.rule.files.embedsrcs, transitive = below))]

_gather = aspect(implementation = _gather_impl, attr_aspects = ["deps"])

def _go_sources_impl(ctx):
    return [DefaultInfo(files = ctx.attr.library[_SourcesInfo].files)]

go_sources = rule(implementation = _go_sources_impl, attrs = {"library": attr.label(aspects = [_gather])})
