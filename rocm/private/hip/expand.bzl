"""Reads the text in attributes as the C++ rules do."""

visibility("private")

def expand(ctx, attribute, text):
    """Fills in locations and Make variables.

    Args:
        ctx: The rule's context.
        attribute: The name to blame in an error.
        text: A value of that attribute.

    Returns:
        The expanded text.
    """
    if "$" not in text:
        return text
    targets = [target for name in ["additional_compiler_inputs", "additional_linker_inputs", "data"] for target in getattr(ctx.attr, name, [])]
    return ctx.expand_make_variables(attribute, ctx.expand_location(text, depset(targets).to_list()), {})

def words_of(ctx, attribute):
    """Returns a list of options, expanded and split as by a shell."""
    return [word for text in getattr(ctx.attr, attribute, []) for word in ctx.tokenize(expand(ctx, attribute, text))]
