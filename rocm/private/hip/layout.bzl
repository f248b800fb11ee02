"""Lets a program have over 2 GiB of device code with any linker."""

load("@rules_cc//cc:action_names.bzl", "ACTION_NAMES")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("//rocm/private:cc.bzl", "configure_cc")
load(":actions/link.bzl", "write_linker_script")
load(":outputs.bzl", "declare")

visibility("private")

_ARGUMENTS = "_layout.params"

# The first ones may have their value as the next argument.
_WITH_VALUE = ["-B", "-target"]
_CHOOSE_THE_LINKER = tuple(_WITH_VALUE + ["--gcc-toolchain=", "--ld-path=", "--target=", "-fuse-ld="])

def _has_a_script(flag):
    return flag.endswith(_ARGUMENTS) or any([part.startswith(("-T", "--script", "-dT", "--default-script")) or part == "-r" for part in flag.split(",")])

def layout_linking(ctx, cc, options, given):
    """Returns what a link needs to put the device code last. A link with a script of its own stays as it is.

    Args:
        ctx: The rule's context.
        cc: The result of configure_cc.
        options: The HipOptionsInfo.
        given: The link's options from its deps and the target.

    Returns:
        A struct with the link's `flags` and `inputs`.
    """

    # create_link_variables refuses this feature, which has no say in the choice of the linker.
    if cc_common.is_enabled(feature_configuration = cc["feature_configuration"], feature_name = "fdo_instrument"):
        cc = configure_cc(ctx, without = ["fdo_instrument"])
    action = {"action_name": ACTION_NAMES.cpp_link_executable, "feature_configuration": cc["feature_configuration"]}
    variables = cc_common.create_link_variables(user_link_flags = given + ctx.fragments.cpp.linkopts, **cc)
    flags = cc_common.get_memory_inefficient_command_line(variables = variables, **action)
    if any([_has_a_script(flag) for flag in flags]):
        return struct(flags = [], inputs = [])
    choosing = [flag for i, flag in enumerate(flags) if flag.startswith(_CHOOSE_THE_LINKER) or i > 0 and flags[i - 1] in _WITH_VALUE]
    script, arguments = declare(ctx, "_layout.ld"), declare(ctx, _ARGUMENTS)
    write_linker_script(ctx, options, cc_common.get_tool_for_action(**action), choosing, script, arguments)
    return struct(flags = ["@" + arguments.path], inputs = [script, arguments])
