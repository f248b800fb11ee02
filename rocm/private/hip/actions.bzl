"""One function for each run of ROCm's programs."""

load("//rocm/private:program.bzl", "run_helper")
load("//rocm/private:targets.bzl", "features_of", "processor_of")
load(":options.bzl", "code_object_flags")

visibility("private")

# Has glibc give clang its heap in huge pages, which makes a compile about 7% faster.
_FAST_HEAP = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216"}

def _run(ctx, options, program, args, inputs, output, **kwargs):
    args.use_param_file("@%s")
    ctx.actions.run(
        executable = options.rocm.programs[program],
        arguments = [args],
        env = options.env | _FAST_HEAP,
        inputs = inputs,
        outputs = [output],
        tools = options.rocm.program_files,
        **kwargs
    )

def _compile(ctx, options, source, flags, inputs, output, **kwargs):
    context = source.context
    args = ctx.actions.args()
    args.add_all(context.defines, format_each = "-D%s")
    args.add_all(source.local_defines, format_each = "-D%s")
    args.add_all(context.quote_includes, before_each = "-iquote")
    args.add_all(context.includes, format_each = "-I%s")
    args.add_all(context.system_includes, before_each = "-isystem")
    args.add_all(context.external_includes, before_each = "-isystem")
    args.add_all(flags)

    # clang finds lld beside its real self, whatever the C++ toolchain asks for its own compiler.
    args.add_all(["-canonical-prefixes", "-fdebug-compilation-dir=.", "--no-offload-new-driver", "-fgpu-rdc" if source.rdc else "-fno-gpu-rdc"])

    # Host and device name static kernels by this ID, so both sides need the same one.
    args.add_all(["-cuid=" + source.id, "-Xclang", "-cuid=" + source.id, "-c", "-x", "hip", source.file, "-o", output])
    inputs = depset(
        [source.file] + ctx.files.additional_compiler_inputs + inputs,
        transitive = [context.headers, options.rocm.headers, options.rocm.bitcode, options.toolchain_files],
    )
    _run(ctx, options, "clang", args, inputs, output, **kwargs)

def compile_device(ctx, options, source, target, output):
    """Makes a code object, or with rdc bitcode. Nothing of the other targets may enter this action.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        source: One of the `sources` from prepare.
        target: The GPU target.
        output: The file to make.
    """
    flags = code_object_flags(options.rocm, [target]) + options.device
    flags += ["--offload-arch=" + target, "--cuda-device-only", "--no-gpu-bundle-output"] + (["-emit-llvm"] if source.rdc else [])
    message = "Compiling {} for {}".format(source.file.short_path, target)
    _compile(ctx, options, source, flags, [], output, mnemonic = "HipDeviceCompile", progress_message = message)

def compile_host(ctx, options, source, bundle, output):
    """Makes the host's object. Without a bundle, that refers to one by a symbol.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        source: One of the `sources` from prepare.
        bundle: The source's device code, or None.
        output: The file to make.
    """
    flags = options.host + ["--cuda-host-only"]
    if bundle:
        flags += ["-Xclang", "-fcuda-include-gpubinary", "-Xclang", bundle.path]
    message = "Compiling {} for the host".format(source.file.short_path)
    _compile(ctx, options, source, flags, [bundle] if bundle else [], output, mnemonic = "HipHostCompile", progress_message = message)

def _optimisation_level(flags):
    levels = [flag[2:] for flag in flags if flag.startswith("-O")]
    return {"": "1", "4": "3", "fast": "3", "g": "1", "s": "2", "z": "2"}.get(levels[-1], levels[-1]) if levels else None

def link_device(ctx, options, bitcode, target, output):
    """Links bitcode into a code object, as clang's driver would. That of clang 15 cannot be asked to.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        bitcode: The files to link.
        target: The GPU target.
        output: The file to make.
    """
    args = ctx.actions.args()
    args.add_all(["--no-undefined", "-shared", "-plugin-opt=-amdgpu-internalize-symbols"])
    args.add("-plugin-opt=mcpu=" + processor_of(target))
    args.add_joined([mode + name for name, mode in features_of(target).items()], join_with = ",", format_joined = "-plugin-opt=-mattr=%s")
    level = _optimisation_level(options.device)
    if level:
        args.add("-plugin-opt=O" + level)
        if options.rocm.clang_major >= 17:
            args.add("--lto-CGO" + level)
    if options.rocm.clang_major >= 21:
        args.add("--lto-partitions=8")
    args.add_all([value for flag, value in zip(options.device, options.device[1:]) if flag == "-mllvm"], format_each = "-plugin-opt=%s")
    args.add_all([value for flag, value in zip(options.device, options.device[1:]) if flag == "-Xoffload-linker"])
    args.add("-o", output)
    args.add_all(bitcode)
    _run(ctx, options, "ld.lld", args, bitcode, output, mnemonic = "HipDeviceLink", progress_message = "Linking %{label} for " + target)

def bundle(ctx, options, code_objects, output):
    """Packs a code object for each target into the form that the runtime loads.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        code_objects: Maps each target to its file.
        output: The file to make.
    """
    args = ctx.actions.args()
    args.add_all(["-type=o", "-bundle-align=4096"])
    switches = [flag for flag in options.device if flag in ["--offload-compress", "--no-offload-compress"]]
    if switches[-1:] == ["--offload-compress"]:
        args.add("-compress")
        args.add_all([flag.removeprefix("--offload") for flag in options.device if flag.startswith("--offload-compression-level=")])
    entries = ["host-{}-unknown-linux-gnu".format(options.host_cpu)] + ["hipv4-amdgcn-amd-amdhsa--" + target for target in code_objects]
    args.add_joined(entries, join_with = ",", format_joined = "-targets=%s")
    args.add_all(["/dev/null"] + code_objects.values(), format_each = "-input=%s")
    args.add(output, format = "-output=%s")
    _run(ctx, options, "clang-offload-bundler", args, code_objects.values(), output, mnemonic = "HipBundle", progress_message = "Bundling %{output}")

def embed(ctx, options, bundle, unit_ids, linked):
    """Puts a bundle into a host object, under the symbols by which units refer to it.

    Args:
        ctx: The rule's context.
        options: The result of read_options.
        bundle: The device code.
        unit_ids: The IDs of the sources that it came from.
        linked: Whether it came from a device link.

    Returns:
        The object.
    """
    assembly = ctx.actions.declare_file(bundle.basename + ".s", sibling = bundle)
    run_helper(ctx, options.rocm.helper, [assembly], ["embed-linked" if linked else "embed", assembly.path, bundle.path] + unit_ids)
    output = ctx.actions.declare_file(bundle.basename + ".o", sibling = bundle)
    args = ctx.actions.args()
    args.add_all([flag for flag in options.host if flag.startswith("--target=")])
    args.add_all(["-c", assembly, "-o", output])
    _run(ctx, options, "clang", args, [assembly, bundle], output, mnemonic = "HipEmbed", progress_message = "Embedding %{input}")
    return output
