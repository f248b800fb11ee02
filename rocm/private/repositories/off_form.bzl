"""Writes a configuration with ROCm off, for which there is no program."""

load("//rocm/private:tables.bzl", "OWN_LABELS", "XLA_VARIABLE_NAMES")
load(":program.bzl", "stop")
load(":settings.bzl", "variable")

visibility("private")

def _with_component(name, content, component):
    """Returns a file of the off form with what it has for a built-in component, unless it has that name already."""
    if name == "rocm/BUILD.bazel" and 'name = "{}"'.format(component) not in content:
        targets = '\nrocm_off(name = "{0}")\n\nrocm_has(name = "has_{0}", usable = False)\n'.format(component)
        return content.replace("versions = {\n", 'versions = {\n        "%s": "",\n' % component) + targets
    if name == "rocm/rocm_config.h" and "RULES_ROCM_HAS_{} ".format(component.upper()) not in content:
        macros = "#define RULES_ROCM_HAS_{0} 0\n#define RULES_ROCM_{0}_VERSION 0\n".format(component.upper())
        return content.replace("#define RULES_ROCM_VERSION 0\n", "#define RULES_ROCM_VERSION 0\n" + macros)
    return content

def component_names(settings):
    """Checks the components that modules add.

    Args:
        settings: The fields of settings.Module.

    Returns:
        Their names.
    """
    names = [component["name"] for component in settings.get("components", [])]
    for name in names:
        # With ROCm on, the program checks all of an entry. Here only the name is used.
        if not name[:1].isalpha() or name.strip("abcdefghijklmnopqrstuvwxyz0123456789_") or name in OWN_LABELS or name.startswith("has_"):
            stop("rocm.component(name = {}) has a name that is taken, or cannot be a label and a macro.\n".format(repr(name)) +
                 "Give it another, which starts with a letter and has only a-z, 0-9 and _.")
    return names

def read_off_form(repository_ctx, name):
    """Returns one file of the off form, with those of XLA's variables that are set."""
    variables = {name: variable(repository_ctx, name) for name in XLA_VARIABLE_NAMES if variable(repository_ctx, name)}
    content = repository_ctx.read(repository_ctx.path(Label(":BUILD.bazel")).dirname.get_child("off", name))
    return content.replace("XLA_VARIABLES = {}", "XLA_VARIABLES = " + repr(variables))

def write_off_form(repository_ctx, components):
    """Fills the repository.

    Args:
        repository_ctx: The rule's context.
        components: The result of component_names.
    """
    for name in json.decode(read_off_form(repository_ctx, "rocm_configure.json"))["files"]:
        content = read_off_form(repository_ctx, name)
        for component in components:
            content = _with_component(name, content, component)
        repository_ctx.file(name, content, executable = False, legacy_utf8 = False)
