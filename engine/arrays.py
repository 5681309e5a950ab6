"""Names for the arrays that pass between modules, and the product that scoring spends most time in."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
"""Any array. The signature's docstring gives its shape and meaning."""

Grey = NDArray[np.uint8]
"""(height, width): a picture as a person sees it, 0 black and 255 white."""

Ink = NDArray[np.uint8]
"""(height, width): writing lifted off its paper, 0 for no ink and 255 for full ink."""


def dots(rows: Array, others: Array) -> Array:
    """`rows @ others.T`, for many long `others`. With only a few rows, BLAS is faster one dot at a time."""
    return np.asarray(np.vecdot(others[:, None], rows).T if len(rows) < 4 else rows @ others.T)


def spaced[T](items: Sequence[T], most: int) -> list[T]:
    """At most so many, from all through them."""
    return [items[place] for place in np.linspace(0, len(items) - 1, min(most, len(items))).astype(int)]
