"""A model on a user's held-out writers, whether their files are words or pages."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from engine.arrays import spaced
from engine.errors import InktraceError
from engine.evaluation.measures import Figures, cllr
from engine.evaluation.specimens import by_writer, embedded, ratios, top1
from engine.scoring.model import Model
from engine.training.corpus import Cut

MEANINGS = {
    "top1": "Top-1 from one word",
    "cllr_word": "Cllr, one word against the enrolled half",
    "cllr_half": "Cllr, half against half",
}
MOST_WORDS = 60


def in_halves(cuts: Sequence[Cut]) -> list[tuple[Cut, Cut]]:
    """Each writer's first files and last files, or the two halves of their only one."""
    files = defaultdict(list)
    for cut in cuts:
        if cut.words:
            files[cut.writer].append(cut.words)
    pairs = []
    for writer, own in files.items():
        parts = own if len(own) > 1 else [[word] for word in own[0]]
        sides = parts[: len(parts) // 2], parts[len(parts) // 2 :]
        if sides[0]:
            words = (spaced([word for part in side for word in part], MOST_WORDS) for side in sides)
            first, second = (Cut(writer, "", "", some, [0] * len(some)) for some in words)
            pairs.append((first, second))
    if len(pairs) < 2:
        raise InktraceError("Too few writers were held out to measure on. Bring about twenty or more.")
    return pairs


def measure_held_out(model: Model, halves: Sequence[tuple[Cut, Cut]]) -> Figures:
    known, asked = zip(*halves, strict=True)
    enrolled = by_writer(embedded(model, known))
    words = embedded(model, (replace(cut, words=[word]) for cut in asked for word in cut.words), quick=True)
    return {
        "top1": top1(model, enrolled, words),
        "cllr_word": cllr(*ratios(model, enrolled, words)),
        "cllr_half": cllr(*ratios(model, enrolled, embedded(model, asked))),
    }
