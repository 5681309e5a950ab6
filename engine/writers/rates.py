"""Measured error rates, worded alike on screen, in a terminal and in a report."""

from engine.writers.comparison import Comparison
from engine.writers.model import Model

# By their keys in `Model.figures`.
WRONG_FIRST = {
    "word_top1": "Wrong writer ranked first, from one English word",
    "line_top1": "Wrong writer ranked first, from an English line",
    "page_top1": "Wrong writer ranked first, from an English page",
    "paragraph_top1": "Wrong writer ranked first, from an Arabic paragraph",
}
STRANGERS_MATCHED = {
    "word_strangers_matched": "A match for someone who is not enrolled, from one English word",
    "line_strangers_matched": "A match for someone who is not enrolled, from an English line",
}


def identification_rates(model: Model) -> dict[str, str]:
    """Empty for a model that has not been evaluated."""
    figures = model.figures()
    wrong = {name: 1 - figures[key] for key, name in WRONG_FIRST.items() if key in figures}
    matched = {name: figures[key] for key, name in STRANGERS_MATCHED.items() if key in figures}
    return {name: f"{rate:.1%}" if rate else "None seen" for name, rate in (wrong | matched).items()}


def comparison_rates(comparison: Comparison) -> dict[str, str]:
    """With their counts, because a rate of none means little until one knows of how many."""
    rates = {
        "Two writers taken for one": (comparison.false_support, len(comparison.different_scores)),
        "One writer taken for two": (comparison.false_rejection, len(comparison.same_scores)),
    }
    return {
        name: f"{round(rate * pairs):,} of {pairs:,} ({rate:.1%})" for name, (rate, pairs) in rates.items()
    }
