"""Names for the arrays that pass between modules, and the product that scoring spends most time in."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
"""Any array. The signature's docstring gives its shape and meaning."""

Grey = NDArray[np.uint8]
"""(height, width): a picture as a person sees it, 0 black and 255 white."""

Ink = NDArray[np.uint8]
"""(height, width): writing lifted off its paper, 0 for no ink and 255 for full ink."""


def times(rows: Array, matrix: Array) -> Array:
    """`rows @ matrix`, for a large matrix. Over two or three rows, BLAS is faster taking each in turn."""
    return np.asarray((rows[:, None] @ matrix)[:, 0] if len(rows) < 4 else rows @ matrix)
