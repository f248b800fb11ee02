"""Reads lists of GPU targets by look-up, in the tables that rocm_configure wrote."""

load(":program.bzl", "failure")
load(":tables.bzl", "LIST_SEPARATORS")

visibility("//rocm/...")

def split_list(text):
    """Returns the items of a list as people type it, in lower case."""
    for separator in LIST_SEPARATORS:
        text = text.replace(separator, " ")
    return [item for item in text.lower().split(" ") if item]

def processor_of(target):
    return target.partition(":")[0]

def features_of(target):
    """Returns, say, {"xnack": "-"} for gfx90a:xnack-."""
    return {feature[:-1]: feature[-1] for feature in target.split(":")[1:]}

def gpus_of(install, target):
    """Returns the GPUs that a target is for. Only a generic one has several."""
    return install.members.get(processor_of(target), [processor_of(target)])

def serves(install, built, wanted):
    """Tells whether code for the target `built` runs on some GPU that `wanted` stands for."""
    features = features_of(built)
    return (any([gpu in gpus_of(install, built) for gpu in gpus_of(install, wanted)]) and
            all([features.get(name, mode) == mode for name, mode in features_of(wanted).items()]))

def names_in_files(install, targets):
    """Returns how a data file may name the GPUs of targets: as such, by a family such as gfx94X, or by a generic target."""
    gpus = [gpu for target in targets for gpu in gpus_of(install, target)]
    generics = [generic for generic, members in install.members.items() if any([gpu in members for gpu in gpus])]
    return tuple(gpus + [gpu[:-1] + "X" for gpu in gpus] + generics)

def gpus_in_path(path):
    """Returns the words of a data file's path that start with a GPU's name. A file for all GPUs has none."""
    rests = path.replace("_", "-").replace("/", ".").split("gfx")[1:]
    return tuple(["gfx" + rest.partition(".")[0] for rest in rests if rest[:1].isdigit()])

def is_for_any(gpus, names):
    """Tells whether a file with these gpus_in_path serves any of names_in_files."""

    # MIOpen appends a count of units, as in gfx90a68. No processor's name starts with another's.
    return not gpus or any([gpu.startswith(names) for gpu in gpus])

def _may_be_newer_gpu(item):
    return item[3:-1].isdigit() and (item.startswith("gfx9") and len(item) == len("gfx942") or item.startswith("gfx1") and len(item) == len("gfx1100"))

def is_gpu(install, item):
    """Tells whether an item of a list may name GPUs, though perhaps none that this ROCm knows."""
    return not install.spellings or item in install.spellings or item == "native" or _may_be_newer_gpu(item)

def _why_unknown(item):
    return "lists amdgcnspirv, and rules_rocm does not build SPIR-V" if item == "amdgcnspirv" else "does not know " + repr(item)

def targets_named(install, item, asker):
    """Returns the targets that an item of a list stands for, and fails in the name of `asker` on a typing error."""
    if not is_gpu(install, item):
        fail("{} {}. Write a target (gfx90a), a family (gfx120X-all) or a product (MI300X).".format(asker, _why_unknown(item)))
    return install.spellings.get(item, [])

def read_targets(tables, text, source):
    """Turns a list into canonical targets.

    Args:
        tables: Has the `spellings`, `supported`, `locked` and `not_locked` of RocmInstallInfo.
        text: The list.
        source: The name of the setting, for messages.

    Returns:
        A struct. `names` has the targets. For a wrong list it is empty, and `rejection` is a struct with
        the `arguments` with which the helper says what is wrong, and a `summary` for where no action can run.
    """
    names = {name: None for item in split_list(text) for name in tables.spellings.get(item, [""])}.keys()
    features = {}
    valid = len(names) > 0
    for name in names:
        # One bundle cannot hold a processor both with and without a feature.
        named = features_of(name).keys()
        valid = valid and processor_of(name) in tables.supported and features.setdefault(processor_of(name), named) == named
    lacking = [processor for processor in features if tables.locked and processor not in tables.locked]
    if valid and not lacking:
        return struct(names = names, rejection = None)
    if valid:
        summary = "{}: {}".format(source, tables.not_locked.replace("GPU_LIST", ",".join(lacking)))
        arguments = failure(summary)
    else:
        summary = "{} is {}, which this ROCm cannot compile for. Building @rules_rocm//rocm:env tells why.".format(source, repr(text))
        arguments = ["RocmRejectTargets", "--setting=" + source, "--list=" + text, "--supported=" + ",".join(tables.supported), "--detected=" + ",".join(tables.spellings.get("native", []))]
    return struct(names = [], rejection = struct(arguments = arguments, summary = summary))
