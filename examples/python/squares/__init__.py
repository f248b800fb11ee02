"""Squares numbers on an AMD GPU."""

from squares._native import square

__all__ = ["square"]
