"""The file behind @rules_rocm//rocm:env."""

load("//rocm/private:cc.bzl", "write_bytes")
load("//rocm/private:program.bzl", "HELPER_ATTRIBUTE", "run_helper")
load("//rocm/private:providers.bzl", "EnvironmentInfo", "RocmInstallInfo")
load(":install.bzl", "INSTALL_ATTRIBUTES", "public")
load(":unavailable.bzl", "rocm_off")

visibility("//rocm/...")

def _environment_impl(ctx):
    targets = ctx.attr.install[RocmInstallInfo].targets
    config = {
        "bitcode_dir": ctx.attr.bitcode_dir,
        "llvm_bin_dir": ctx.attr.llvm_bin_dir,
        "prefixes": ctx.attr.prefixes,
        "root": ctx.attr.root,
        "targets": targets.names,
    }
    file, script = write_bytes(ctx, "env.json", json.encode(config)), ctx.actions.declare_file("env.sh")
    run_helper(ctx, ctx.file._helper, [script], targets.rejection.arguments if targets.rejection else ["RocmWriteEnvironment", "--config=" + file.path, "--output=" + script.path], [file])
    return [DefaultInfo(files = depset([script])), EnvironmentInfo(config = config)]

_environment = rule(
    implementation = _environment_impl,
    attrs = INSTALL_ATTRIBUTES | {
        "bitcode_dir": attr.string(),
        "llvm_bin_dir": attr.string(),
        "prefixes": attr.string_list(),
        "root": attr.string(),
        "_helper": HELPER_ATTRIBUTE,
    },
)

def rocm_environment(name, root, **kwargs):
    """Declares a shell script that exports this build's configuration."""
    if root:
        _environment(name = name, install = ":_install", root = root, **public(kwargs))
    else:
        rocm_off(name = name)
