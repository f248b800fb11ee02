"""Tells Bazel how much memory a compile may need."""

visibility("private")

# Bazel takes only a function that is defined at the top level, so each size has its own.
def _1_gb(_os, _inputs):
    return {"memory": 1 * 1024}

def _2_gb(_os, _inputs):
    return {"memory": 2 * 1024}

def _3_gb(_os, _inputs):
    return {"memory": 3 * 1024}

def _4_gb(_os, _inputs):
    return {"memory": 4 * 1024}

def _6_gb(_os, _inputs):
    return {"memory": 6 * 1024}

def _8_gb(_os, _inputs):
    return {"memory": 8 * 1024}

def _12_gb(_os, _inputs):
    return {"memory": 12 * 1024}

def _16_gb(_os, _inputs):
    return {"memory": 16 * 1024}

def _24_gb(_os, _inputs):
    return {"memory": 24 * 1024}

def _32_gb(_os, _inputs):
    return {"memory": 32 * 1024}

def _48_gb(_os, _inputs):
    return {"memory": 48 * 1024}

def _64_gb(_os, _inputs):
    return {"memory": 64 * 1024}

_SIZES = {
    1: _1_gb,
    2: _2_gb,
    3: _3_gb,
    4: _4_gb,
    6: _6_gb,
    8: _8_gb,
    12: _12_gb,
    16: _16_gb,
    24: _24_gb,
    32: _32_gb,
    48: _48_gb,
    64: _64_gb,
}

DEFAULT_MEMORY_GB = 1

def memory_of(ctx):
    """Reads a target's compile_memory_gb.

    Args:
        ctx: The context of a rule or an aspect.

    Returns:
        The resource_set of the least size that covers it.
    """
    wanted = getattr(ctx.attr, "compile_memory_gb", DEFAULT_MEMORY_GB)
    if wanted in _SIZES:
        return _SIZES[wanted]
    if wanted < 1 or wanted > max(_SIZES):
        fail("compile_memory_gb of {} is {}. Give a number of gigabytes from 1 to {}.".format(ctx.label, wanted, max(_SIZES)))
    return _SIZES[min([size for size in _SIZES if size >= wanted])]
