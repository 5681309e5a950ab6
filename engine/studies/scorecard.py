"""Every figure of a model on unseen writers, with what each one means."""

import json
from collections.abc import Callable
from functools import partial

from engine.hardware import processor
from engine.progress import Progress, silent
from engine.studies.casework import measure_csafe, measure_iam, measure_icfhr
from engine.studies.evaluation import measure_words
from engine.training.corpus import Role
from engine.writers.model import FIGURES, Model

MEANINGS = {
    "top1": "Top-1 from one word",
    "top5": "Top-5 from one word",
    "photo_top1": "Top-1 on the photo test",
    "other_pen_top1": "Top-1 with the stroke width and ink texture changed",
    "five_words_top1": "Top-1 with five words enrolled",
    "calibration_error": "Expected calibration error",
    "strangers_matched": "Strangers' words that get a match",
    "writers_matched": "Enrolled writers' words that get the right match",
    "scribbles_matched": "Scribbles that get a match",
    "line_top1": "Top-1 from a line",
    "page_top1": "Top-1 from a page",
    "line_strangers_matched": "Strangers' lines that get a match",
    "line_writers_matched": "Enrolled writers' lines that get the right match",
    "cllr_word_page": "Cllr, word against page",
    "cllr_line_line": "Cllr, line against line",
    "cllr_page_page": "Cllr, page against page",
    "grouping_ari": "Adjusted Rand index of grouped pages",
    "paragraph_top1": "Top-1 from a paragraph",
    "enrolled_at_72_top1": "Top-1 from half a page at 300 dpi, enrolled at 72",
    "asked_at_72_top1": "Top-1 from half a page at 72 dpi, enrolled at 300",
}


def measure_all(model: Model, role: Role, progress: Progress = silent) -> dict[str, dict[str, float]]:
    """The figures of each data set."""
    jobs: list[tuple[str, Callable[[], dict[str, float]]]] = [
        ("iam-words", partial(measure_words, model, "iam-words", role)),
        ("iam-words", partial(measure_iam, model, role)),
        *(
            (name, partial(measure_words, model, name, role, thorough=False))
            for name in ("cedar-words", "ahawp-words", "dhsd-words")
        ),
        ("icfhr-pages", partial(measure_icfhr, model, role)),
        ("csafe-pages", partial(measure_csafe, model, role)),
    ]
    figures: dict[str, dict[str, float]] = {}
    for done, (name, job) in enumerate(jobs, 1):
        figures.setdefault(name, {}).update(job())
        progress(done, len(jobs))
    return figures


def as_rows(figures: dict[str, dict[str, float]]) -> list[dict[str, str]]:
    return [
        {"Data": name, "Measure": meaning, "Result": _shown(key, of_set[key])}
        for name, of_set in figures.items()
        for key, meaning in MEANINGS.items()
        if key in of_set
    ]


def save_scorecard(model: Model, figures: dict[str, dict[str, float]]) -> None:
    """Beside the model, where reports and the Benchmarks page find it."""
    card = {
        "title": "Accuracy on writers that the model never saw",
        "about": "Each writer is enrolled from one lot of writing and asked about another, with default "
        "settings. For the match rates, half the writers are left out of the gallery.",
        "command": "inktrace evaluate --all --save",
        "hardware": processor(),
        "model": model.hash,
        "figures": figures,
        "rows": as_rows(figures),
    }
    (model.folder / FIGURES).write_text(json.dumps(card, indent=1) + "\n", "utf-8")


def _shown(key: str, value: float) -> str:
    return f"{value:.3f}" if key.startswith(("cllr", "grouping")) else f"{value:.1%}"
