"""Confidence intervals. One writer's words succeed or fail together, so it is writers that are resampled."""

import numpy as np

from engine.arrays import Array

RESAMPLES = 2000


def with_interval(name: str, values: Array, writers: Array) -> dict[str, float]:
    """The mean of `values` (words,) as `name`, and its 95% bootstrap interval as `name_low`, `name_high`."""
    _, writer = np.unique(writers, return_inverse=True)
    totals, words = np.bincount(writer, values), np.bincount(writer)
    drawn = np.random.default_rng(0).integers(len(words), size=(RESAMPLES, len(words)))
    low, high = np.percentile(totals[drawn].sum(axis=1) / words[drawn].sum(axis=1), [2.5, 97.5])
    figures = {name: values.mean(), f"{name}_low": low, f"{name}_high": high}
    return {key: round(float(figure), 2) for key, figure in figures.items()}
