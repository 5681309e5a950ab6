"""Confidence intervals over writers. One writer's words succeed or fail together, so writers are resampled."""

import numpy as np

from engine.arrays import Array

RESAMPLES = 2000


def mean_with_interval(values: Array, writers: Array) -> tuple[float, float, float]:
    """The mean of `values` (words,), and the ends of its 95% percentile bootstrap interval."""
    _, writer = np.unique(writers, return_inverse=True)
    totals, words = np.bincount(writer, values), np.bincount(writer)
    drawn = np.random.default_rng(0).integers(len(words), size=(RESAMPLES, len(words)))
    low, high = np.percentile(totals[drawn].sum(axis=1) / words[drawn].sum(axis=1), [2.5, 97.5])
    return float(values.mean()), float(low), float(high)
