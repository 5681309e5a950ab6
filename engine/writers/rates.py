"""Measured error rates, worded alike on screen, in a terminal and in a report."""

from engine.scoring.model import Model
from engine.writers.comparison import Comparison

# By data set and key in `Model.scorecard`.
RATES = {
    ("iam-words", "top1"): "Wrong writer ranked first, from one English word",
    ("iam-words", "line_top1"): "Wrong writer ranked first, from an English line",
    ("iam-words", "page_top1"): "Wrong writer ranked first, from an English page",
    ("icfhr-pages", "page_top1"): "Wrong writer ranked first, from an Arabic paragraph",
    ("iam-words", "strangers_matched"): "A match for someone who is not enrolled, from one English word",
    ("iam-words", "line_strangers_matched"): "A match for someone who is not enrolled, from an English line",
    ("icdar2013-pages", "page_strangers_matched"): "The same, from an English or Greek paragraph",
    ("manuscripts-pages", "page_strangers_matched"): "The same, from a page of an old manuscript",
}


def identification_rates(model: Model) -> dict[str, str]:
    """Empty for a model that has not been evaluated."""
    figures, rates = model.scorecard().get("figures", {}), {}
    for (data, key), name in RATES.items():
        if (share := figures.get(data, {}).get(key)) is not None:
            rate = 1 - share if key.endswith("top1") else share
            rates[name] = f"{rate:.1%}" if rate else "None seen"
    return rates


def comparison_rates(comparison: Comparison) -> dict[str, str]:
    """With their counts, which take in this case as if it were wrong too."""
    rates = {
        "Two writers taken for one": (comparison.false_support, len(comparison.different_scores)),
        "One writer taken for two": (comparison.false_rejection, len(comparison.same_scores)),
    }
    return {
        name: f"{round(rate * (pairs + 1)):,} in {pairs + 1:,} ({100 * rate:.2g}%)"
        for name, (rate, pairs) in rates.items()
    }
