"""The module extension that makes @local_config_rocm. See docs/settings.md."""

load("//rocm/private/repositories:extension.bzl", _rocm = "rocm")

rocm = _rocm
