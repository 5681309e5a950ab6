"""Inktrace's engine: who wrote this word, and which scripts' numerals are kin."""

from importlib import import_module
from typing import TYPE_CHECKING

from engine.errors import InktraceError

if TYPE_CHECKING:
    from engine.writers.comparison import compare
    from engine.writers.gallery import Gallery

__all__ = ["Gallery", "InktraceError", "compare"]


def __getattr__(name: str) -> object:
    """Import on first use, so that `inktrace --help` does not wait for the numerical libraries."""
    modules = {"Gallery": "engine.writers.gallery", "compare": "engine.writers.comparison"}
    if name not in modules:
        raise AttributeError(f"module 'engine' has no attribute {name!r}")
    return getattr(import_module(modules[name]), name)
