"""How long jobs tell an interface how far they are."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with the steps done, and the steps in all."""


def silent(done: int, total: int) -> None:
    """The `Progress` of a caller who does not watch."""
