"""The action that translates CUDA."""

load("//rocm/private:program.bzl", "new_args", "run_program")
load(":sources.bzl", "EXTENSION_FLAGS", "in_repository")

visibility("private")

def translate(ctx, options, translator, is_perl, file, compiled, output):
    """Translates CUDA. Nothing of the compiler or the options may enter this action.

    Args:
        ctx: The rule's context.
        options: The HipOptionsInfo.
        translator: A file, or a FilesToRunProvider.
        is_perl: Whether it is the install's script.
        file: A source, a header or a directory of them.
        compiled: Whether that is in srcs.
        output: The file or directory to make.
    """
    args = new_args(ctx).add_all(EXTENSION_FLAGS).add_all(["--perl"] if is_perl else []).add_all(["--compiled"] if compiled else [])
    args.add("--translator", translator if type(translator) == "File" else translator.executable).add("--label={}".format(ctx.label))
    args.add_all(["--source", file, "--in-repository", in_repository(file), "--output", output], expand_directories = False)
    run_program(ctx, options.rocm.helper, "HipTranslate", [args], [output], "Translating " + file.short_path, inputs = [file], tools = [translator], use_default_shell_env = True)
