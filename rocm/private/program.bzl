"""rocm_configure as a target, and as the helper of actions."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load(":cc.bzl", "write_bytes")

visibility("//rocm/...")

# A rule with this attribute needs Go or a release. So none that exists with ROCm off may have it.
HELPER_ATTRIBUTE = attr.label(default = "@rules_rocm_program//:rocm_configure", allow_single_file = True)

def new_args(ctx):
    """Returns an Args for an action of rocm_configure/internal/cli/actions."""
    return ctx.actions.args().use_param_file("--rules_rocm_arguments=%s")

def run_program(ctx, helper, mnemonic, arguments, outputs, progress_message, **kwargs):
    """Runs the action with this mnemonic. `arguments` is a list of Args, and `kwargs` are for ctx.actions.run."""
    ctx.actions.run(arguments = ["internal", mnemonic] + arguments, executable = helper, mnemonic = mnemonic, outputs = outputs, progress_message = progress_message, **kwargs)

def failure(message):
    """Returns a command for run_helper that fails with this message."""
    return ["RocmFail", "--message=" + message]

def run_helper(ctx, helper, outputs, command, inputs = []):
    """Is run_program for a small action, whose `command` is a list of its mnemonic and its flags."""
    run_program(ctx, helper, command[0], [new_args(ctx).add_all(command[1:])], outputs, "Preparing %{label}", inputs = inputs)

def program_beside(ctx, helper, suffix, description, name = None):
    """Returns a rule's executable, and the file beside it that gives rocm_configure its role and its work."""
    executable = ctx.actions.declare_file(name or ctx.label.name)
    ctx.actions.symlink(output = executable, target_file = helper, is_executable = True)
    return executable, write_bytes(ctx, (name or ctx.label.name) + suffix, json.encode(description))

def _program_impl(ctx):
    # The program takes its role from the name that it is started under.
    executable = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = executable, target_file = ctx.file._program, is_executable = True)
    files = []
    if ctx.file.context:
        context, selected = [ctx.actions.declare_file(ctx.label.name + suffix) for suffix in [".context.json", ".install"]]
        ctx.actions.symlink(output = context, target_file = ctx.file.context)
        ctx.actions.write(selected, ctx.attr.install[BuildSettingInfo].value)
        files = [context, selected]
    return [DefaultInfo(executable = executable, runfiles = ctx.runfiles(files))]

program = rule(
    implementation = _program_impl,
    doc = "rocm_configure under this target's name.",
    attrs = {
        "context": attr.label(allow_single_file = True, doc = "The build's settings, which the program finds beside itself."),
        "install": attr.label(providers = [BuildSettingInfo], doc = "The flag that selects among the context's installs."),
        "_program": HELPER_ATTRIBUTE,
    },
    executable = True,
)
