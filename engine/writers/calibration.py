"""What a model knows beyond its encoder. `studies.calibrate` fits it on writers outside training."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from engine.arrays import Array
from engine.nets.runtime import read_tensors
from engine.writers.space import Space

FILE, KIND = "calibration.safetensors", "writer-calibration-1"
# A whole page shows an individual hand's own oddities clearly: development pages reach this much further.
PAGE_LEEWAY = 0.2


@dataclass(frozen=True, eq=False)
class Calibration:
    """`choice`, `presence` and `pair` weigh the terms of those names in `likeness`, to natural log odds."""

    centre: Array
    projection: Array
    cohort: Array
    """(hands, dimensions): directions of training writers."""
    choice: Array
    presence: Array
    pair: Array
    oddness: Array
    """Its last entry is the most that ordinary handwriting reaches."""
    bounds: Array
    """(2,): the least and the greatest log10 likelihood ratio that the reference pairs can support."""
    reference_amounts: Array
    """(cells, 2): the known and the questioned amount of each cell of reference pairs."""
    same_scores: Array
    """(cells, pairs)"""
    different_scores: Array
    """(cells, pairs)"""
    population: str

    @property
    def space(self) -> Space:
        return Space(self.centre, self.projection)

    def odd_limit(self, amount: Array) -> Array:
        """The oddness beyond which this amount of writing is outside the calibration."""
        return np.asarray(self.oddness[-1] * (1 + PAGE_LEEWAY * (1 - np.maximum(amount, 1) ** -0.5)))

    def save(self, folder: Path) -> None:
        """Half precision for the large arrays: their rounding is far below a word's own noise."""
        arrays = {
            name: np.ascontiguousarray(array, np.float16 if array.ndim > 1 else np.float32)
            for name, array in vars(self).items()
            if name != "population"
        }
        (folder / FILE).write_bytes(save(arrays, {"kind": KIND, "population": self.population}))

    @classmethod
    def load(cls, folder: Path) -> "Calibration":
        arrays, metadata = read_tensors(folder / FILE, KIND)
        singles = {name: array.astype(np.float32) for name, array in arrays.items()}
        singles["projection"] = np.asfortranarray(singles["projection"])
        return cls(**singles, population=metadata["population"])
