"""How a model does on lines and pages by writers that it never saw, from the picture to the answer."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np
from sklearn.metrics import adjusted_rand_score

from engine.arrays import Array, Grey
from engine.data.samples import Sample
from engine.ink.read import decode
from engine.parallel import in_parallel
from engine.studies.evaluation import Embed, Specimen, by_writer, open_set, read_specimen, roster_of, top1
from engine.studies.joining import at_72_dpi, by_line, by_page, halves, joined
from engine.training.corpus import Role, samples_for
from engine.writers.comparison import compare_vectors
from engine.writers.distances import SAME_HAND, cut_tree, hand_distances, hand_tree
from engine.writers.model import Model

FULL_LINE = 5
"""Words. The last line of a paragraph is often shorter, and is not what "about a line" means."""

STRANGERS = 8
"""Different-writer pairs drawn for each same-writer pair."""

FULL_WIDTH = 1500
"""Pixels. A few of CSAFE's pages come at 72 dpi, and have no 300 dpi side."""


def measure_iam(model: Model, role: Role = "test") -> dict[str, float]:
    """Each writer's `train` words are joined into a page to enrol, and `test` words into lines and pages."""
    samples = samples_for(role, "iam-words")
    known, asked = ([word for word in samples if word.split == split] for split in ("train", "test"))
    lines = _read_joined(model.glance, [line for line in by_line(asked) if len(line) >= FULL_LINE])
    glanced_pages = _read_joined(model.glance, by_page(asked))
    pages = _careful(model, glanced_pages)
    known_pages = _read_joined(model.embed_known, by_page(known))
    words = _read(model.embed, asked[::8], _decoded)
    enrolled = by_writer(known_pages)
    roster = roster_of(enrolled)
    strangers_matched, writers_matched = open_set(model, enrolled, lines)
    every_page = [*_read_joined(model.embed, by_page(known)), *pages]
    return {
        "lines": len(lines),
        "pages": len(pages),
        "line_top1": top1(model, roster, lines),
        "page_top1": top1(model, roster, glanced_pages),
        "line_strangers_matched": strangers_matched,
        "line_writers_matched": writers_matched,
        "cllr_word_page": cllr(*ratios(model, known_pages, words)),
        "cllr_line_line": cllr(*ratios(model, list(map(_middle_line, known_pages)), _careful(model, lines))),
        "cllr_page_page": cllr(*ratios(model, known_pages, pages, strangers=len(pages))),
        "grouping_ari": grouping_ari(model, every_page),
    }


def measure_icfhr(model: Model, role: Role = "test") -> dict[str, float]:
    """Each writer is enrolled from one Arabic paragraph, and asked about the other."""
    samples = samples_for(role, "icfhr-pages")
    known, asked = ([page for page in samples if page.split == split] for split in ("train", "test"))
    roster = roster_of(by_writer(_read(model.embed_known, known, _decoded)))
    return {
        "paragraphs": len(asked),
        "paragraph_top1": top1(model, roster, _read(model.glance, asked, _decoded)),
    }


def measure_csafe(model: Model, role: Role = "test") -> dict[str, float]:
    """The top half of a page is enrolled and the bottom asked about, with one of the two at 72 dpi."""
    pages = [page for page in samples_for(role, "csafe-pages") if _decoded(page).shape[1] >= FULL_WIDTH]
    figures: dict[str, float] = {"half_pages": len(pages)}
    for name, coarse in (("enrolled_at_72_top1", 0), ("asked_at_72_top1", 1)):
        roster = roster_of(by_writer(_read(model.embed_known, pages, partial(_half, 0, coarse))))
        figures[name] = top1(model, roster, _read(model.glance, pages, partial(_half, 1, coarse)))
    return figures


def ratios(
    model: Model, known: Sequence[Specimen], asked: Sequence[Specimen], strangers: int = STRANGERS
) -> tuple[Array, Array]:
    """The log10 likelihood ratios of same-writer and of different-writer pairs."""
    random = np.random.default_rng(0)
    same, different = [], []

    def weigh(first: Specimen, second: Specimen) -> float:
        readable = len(first.vectors) and len(second.vectors)
        return compare_vectors(model, first.vectors, second.vectors).log10_lr if readable else 0.0

    for one in asked:
        others = [other for other in known if other.writer != one.writer]
        same += [weigh(other, one) for other in known if other.writer == one.writer]
        different += [weigh(others[index], one) for index in random.permutation(len(others))[:strangers]]
    return np.array(same), np.array(different)


def cllr(same: Array, different: Array) -> float:
    """The cost of log10 likelihood ratios (Brümmer and du Preez 2006): 0 is perfect, and 1 says nothing."""
    return float((np.log2(1 + 10.0**-same).mean() + np.log2(1 + 10.0**different).mean()) / 2)


def grouping_ari(model: Model, pages: Sequence[Specimen]) -> float:
    tree = hand_tree(hand_distances(model, [page.vectors for page in pages]))
    groups = cut_tree(tree, SAME_HAND)
    return float(adjusted_rand_score([page.writer for page in pages], groups))


def _careful(model: Model, glanced: Sequence[Specimen]) -> list[Specimen]:
    """As comparison and grouping embed them."""
    return [replace(one, vectors=model.embed(one.inks)) if one.inks else one for one in glanced]


def _read(embed: Embed, samples: Sequence[Sample], picture: Callable[[Sample], Grey]) -> list[Specimen]:
    return list(in_parallel(lambda one: read_specimen(embed, one.writer, partial(picture, one)), samples))


def _read_joined(embed: Embed, groups: Sequence[Sequence[Sample]]) -> list[Specimen]:
    return list(
        in_parallel(lambda words: read_specimen(embed, words[0].writer, partial(joined, words)), groups)
    )


def _decoded(sample: Sample) -> Grey:
    return decode(sample.image)


def _half(which: int, coarse: int, sample: Sample) -> Grey:
    half = halves(_decoded(sample))[which]
    return at_72_dpi(half) if which == coarse else half


def _middle_line(page: Specimen) -> Specimen:
    on_it = page.lines == page.lines[len(page.lines) // 2]
    return Specimen(page.writer, page.vectors[on_it], page.lines[on_it], list(compress(page.inks, on_it)))
