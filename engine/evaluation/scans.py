"""Lines and pages made from IAM's words, and CSAFE's pages in halves, under several captures."""

from collections.abc import Callable, Sequence
from itertools import compress

import cv2
import numpy as np

from engine.arrays import Grey
from engine.data.samples import Sample
from engine.evaluation.joining import at_72_dpi, by_line, by_page, halves, joined
from engine.evaluation.measures import Figures, cllr
from engine.evaluation.pages import measure_pages
from engine.evaluation.specimens import Specimen, by_writer, embedded, open_set, ratios, read_pictures, top1
from engine.ink.read import decode
from engine.scoring.model import Model
from engine.training.corpus import Cut, Role, samples_for

FULL_LINE = 5
"""Words. The last line of a paragraph is often shorter, and is not what "about a line" means."""

FULL_WIDTH = 1500
"""Pixels. A few of CSAFE's pages come at 72 dpi, and have no 300 dpi side."""


def black_and_white(page: Grey) -> Grey:
    return np.asarray(cv2.threshold(page, 0, 255, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[1], np.uint8)


def standard_fax(page: Grey) -> Grey:
    """From 300 dpi to 204 by 98, and back to square pixels as a viewer shows it."""
    small = cv2.resize(page, None, fx=204 / 300, fy=98 / 300, interpolation=cv2.INTER_AREA)
    dots = black_and_white(np.asarray(small, np.uint8))
    return np.asarray(cv2.resize(dots, None, fx=1, fy=204 / 98, interpolation=cv2.INTER_NEAREST), np.uint8)


CAPTURES = {"threshold": black_and_white, "fax": standard_fax, "72_dpi": at_72_dpi}


def measure_iam(model: Model, role: Role = "test") -> Figures:
    """Each writer's `train` words are joined into a page to enrol, and `test` words into lines and pages."""

    def read(groups: Sequence[Sequence[Sample]], seen: Callable[[Grey], Grey] = np.asarray) -> list[Specimen]:
        return embedded(model, read_pictures(groups, lambda words: (words[0].writer, seen(joined(words)))))

    samples = samples_for(role, "iam-words")
    first, second = ([word for word in samples if word.split == split] for split in ("train", "test"))
    known, pages = read(by_page(first)), read(by_page(second))
    lines = read([line for line in by_line(second) if len(line) >= FULL_LINE])
    words = embedded(model, read_pictures(second[::8], lambda word: (word.writer, decode(word.image))))
    enrolled = by_writer(known)
    known_lines = by_writer(embedded(model, (_middle_line(page) for page in known if page.inks)))
    of_pages = measure_pages(model, known + pages)
    del of_pages["reliability"]  # The words' is the fuller one.
    return of_pages | {
        "lines": len(lines),
        "line_top1": top1(model, enrolled, lines),
        **{f"line_{key}": value for key, value in open_set(model, enrolled, lines).items()},
        "cllr_word_page": cllr(*ratios(model, enrolled, words)),
        "cllr_line_line": cllr(*ratios(model, known_lines, lines)),
        **{
            f"cllr_{name}": cllr(*ratios(model, enrolled, read(by_page(second), seen)))
            for name, seen in CAPTURES.items()
        },
    }


def measure_csafe(model: Model, role: Role = "test") -> Figures:
    """The top half of a page is enrolled and the bottom asked about, with one of the two at 72 dpi."""
    pages = [page for page in samples_for(role, "csafe-pages") if decode(page.image).shape[1] >= FULL_WIDTH]

    def read(half: int, coarse: bool) -> list[Specimen]:
        def picture(page: Sample) -> tuple[str, Grey]:
            grey = halves(decode(page.image))[half]
            return page.writer, at_72_dpi(grey) if coarse else grey

        return embedded(model, read_pictures(pages, picture))

    cases = [(by_writer(read(0, coarse)), read(1, not coarse)) for coarse in (True, False)]
    same, different = zip(*(ratios(model, *case) for case in cases), strict=True)
    return {
        "writers": len(pages),
        "enrolled_at_72_top1": top1(model, *cases[0]),
        "asked_at_72_top1": top1(model, *cases[1]),
        "cllr_72_dpi": cllr(np.concatenate(same), np.concatenate(different)),
    }


def _middle_line(page: Specimen) -> Cut:
    on_it = page.lines == page.lines[len(page.lines) // 2]
    return Cut(page.writer, "", "", list(compress(page.inks, on_it)), page.lines[on_it].tolist())
