"""What generated repositories of format 1 load.

Users commit such directories, so each name here must keep taking the attributes that it takes now.
"""

load("//rocm/private/configured:component.bzl", _rocm_component = "rocm_component")
load("//rocm/private/configured:environment.bzl", _rocm_environment = "rocm_environment")
load("//rocm/private/configured:headers.bzl", _rocm_config_header = "rocm_config_header", _rocm_headers = "rocm_headers")
load("//rocm/private/configured:install.bzl", _rocm_install = "rocm_install")
load("//rocm/private/configured:openmp.bzl", _rocm_openmp = "rocm_openmp")
load("//rocm/private/configured:rpath.bzl", _rocm_rpath = "rocm_rpath")
load("//rocm/private/configured:settings.bzl", _rocm_has = "rocm_has", _rocm_settings = "rocm_settings")
load("//rocm/private/configured:shared_library.bzl", _rocm_shared_library = "rocm_shared_library")
load("//rocm/private/configured:toolchain.bzl", _rocm_toolchain = "rocm_toolchain")
load("//rocm/private/configured:unavailable.bzl", _rocm_missing = "rocm_missing", _rocm_off = "rocm_off")
load("//rocm/private/xla:build_defs.bzl", _xla_build_defs = "xla_build_defs")
load("//rocm/private/xla:crosstool.bzl", _rocm_crosstool = "rocm_crosstool")

rocm_component = _rocm_component
rocm_config_header = _rocm_config_header
rocm_crosstool = _rocm_crosstool
rocm_environment = _rocm_environment
rocm_has = _rocm_has
rocm_headers = _rocm_headers
rocm_install = _rocm_install
rocm_missing = _rocm_missing
rocm_off = _rocm_off
rocm_openmp = _rocm_openmp
rocm_rpath = _rocm_rpath
rocm_settings = _rocm_settings
rocm_shared_library = _rocm_shared_library
rocm_toolchain = _rocm_toolchain
xla_build_defs = _xla_build_defs
