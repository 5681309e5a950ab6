"""Every figure of a model on unseen writers, with what each one means."""

import json
from collections.abc import Callable
from functools import partial

from engine.evaluation.measures import Figures
from engine.evaluation.pad import measure_pad
from engine.evaluation.pages import measure_pages, read_set
from engine.evaluation.scans import measure_csafe, measure_iam
from engine.evaluation.steps import left_out, page_steps, word_steps
from engine.evaluation.words import measure_words
from engine.hardware import processor
from engine.outputs import replacing
from engine.progress import Progress, silent
from engine.scoring.features import FEW
from engine.scoring.model import FIGURES, Model
from engine.training.corpus import Role, chosen_sets, cut_samples, samples_for

WORD_SETS = ("iam-words", "cedar-words", "ahawp-words", "dhsd-words")
PAGE_SETS = ("icfhr-pages", "copiste-pages", "wills-pages", "manuscripts-pages", "icdar2013-pages")
# The steps are measured on this set's pairs, and the scorer is fitted once more without it.
PROBED = "icdar2013-pages"

MEANINGS = {
    "top1": "Top-1 from one word",
    "top5": "Top-5 from one word",
    "photo_top1": "Top-1 on the photo test",
    "other_pen_top1": "Top-1 with the stroke width and ink texture changed",
    "five_words_top1": "Top-1 with five words enrolled",
    "calibration_error": "Calibration error, on words",
    "strangers_matched": "Strangers' words that get a match",
    "writers_matched": "Enrolled writers' words that get the right match",
    "cllr": "Cllr, word against enrolled words",
    "over_100": "Two writers' such pairs with a ratio above 100",
    "scribbles_matched": "Scribbles that get a match",
    "pad_visitor_matched": "Drawing pad: the visitor's words that match",
    "pad_friends_matched": "Drawing pad: friends' words that match the visitor",
    "line_top1": "Top-1 from a line",
    "line_strangers_matched": "Strangers' lines that get a match",
    "line_writers_matched": "Enrolled writers' lines that get the right match",
    "cllr_word_page": "Cllr, word against page",
    "cllr_line_line": "Cllr, line against line",
    "page_cllr": "Cllr, page against page",
    "cllr_left_out": "Cllr, with this set left out of the scorer's fit",
    "cllr_threshold": "Cllr, grey against black and white",
    "cllr_fax": "Cllr, scan against fax",
    "cllr_72_dpi": "Cllr, 300 against 72 dpi",
    "page_over_100": "Two writers' pages with a ratio above 100",
    "page_top1": "Top-1 from a page",
    "page_calibration_error": "Calibration error, on pages",
    "page_strangers_matched": "Strangers' pages that get a match",
    "page_writers_matched": "Enrolled writers' pages that get the right match",
    "retrieval_top1": "Retrieval top-1",
    "retrieval_map": "Retrieval mAP",
    "grouping_ari": "Adjusted Rand index of grouped pages",
    "enrolled_at_72_top1": "Top-1 from half a page at 300 dpi, enrolled at 72",
    "asked_at_72_top1": "Top-1 from half a page at 72 dpi, enrolled at 300",
    "step_features": "Step: top-1 by the cosine of features",
    "step_lda": "Step: after LDA",
    "step_metric": "Step: under the gallery's metric",
    "step_nearest": "Step: with its nearest words",
    "step_calibration": "Step: as a calibrated ratio",
    "eer_features": "Step: equal error rate by the cosine of features",
    "eer_lda": "Step: after LDA",
    "eer_cohort": "Step: centred on the nearest of the cohort",
    "eer_calibration": "Step: as a calibrated ratio",
}


def measure_set(model: Model, name: str, role: Role) -> Figures:
    """As pages if its pictures mostly hold several words, and otherwise as words."""
    cuts = cut_samples(samples_for(role, name))
    if 2 * sum(len(cut.words) > FEW for cut in cuts) > len(cuts):
        return measure_pages(model, read_set(model, name, role))
    return measure_words(model, name, role)


def measure_all(model: Model, role: Role, progress: Progress = silent) -> dict[str, Figures]:
    """The figures of each data set that is in the data folder."""

    def pages(name: str) -> Figures:
        read = read_set(model, name, role)
        return measure_pages(model, read) | (page_steps(model, read) if name == PROBED else {})

    there = chosen_sets(None)
    others = [name for name in there if name != PROBED]
    jobs: list[tuple[str, Callable[[], Figures]]] = [
        *((name, partial(measure_words, model, name, role, name == "iam-words")) for name in WORD_SETS),
        ("iam-words", partial(measure_iam, model, role)),
        ("iam-words", partial(word_steps, model, "iam-words", role)),
        *([("vnondb-strokes", partial(measure_pad, model, role))] if "iam-words" in there else []),
        *((name, partial(pages, name)) for name in PAGE_SETS),
        *([(PROBED, partial(left_out, model, PROBED, others, role))] if others else []),
        ("csafe-pages", partial(measure_csafe, model, role)),
    ]
    jobs = [(name, job) for name, job in jobs if name in there]
    figures: dict[str, Figures] = {}
    for done, (name, job) in enumerate(jobs, 1):
        figures.setdefault(name, {}).update(job())
        progress(done, len(jobs))
    return figures


def as_rows(figures: dict[str, Figures]) -> list[dict[str, str]]:
    return [
        {"Data": name, "Measure": meaning, "Result": _shown(key, of_set[key])}
        for name, of_set in figures.items()
        for key, meaning in MEANINGS.items()
        if key in of_set
    ]


def save_scorecard(model: Model, figures: dict[str, Figures]) -> None:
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
    with replacing(model.folder / FIGURES) as file:
        file.write(f"{json.dumps(card)}\n".encode())


def _shown(key: str, value: float) -> str:
    return (
        f"{value:.3f}"
        if "cllr" in key or key == "grouping_ari"
        else f"{value:.2%}"
        if "over" in key
        else f"{value:.1%}"
    )
