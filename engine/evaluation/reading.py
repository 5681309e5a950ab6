"""How well the page reader reads pages that it never saw: their lines, their kind, and which way is up."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from engine.arrays import Array, Grey
from engine.data.catalogue import read_samples
from engine.data.pages import MarkedPage
from engine.ink.markup import MarkedLine
from engine.ink.pose import find_pose
from engine.ink.read import decode
from engine.ink.reading import read_lines
from engine.parallel import in_parallel
from engine.progress import Progress, silent

TOLERANCE = 0.3
"""How near a baseline must come to count, as a share of the page's median line height."""

MOST_STRAY_LINES = 3
"""A typescript may have a few handwritten corrections."""

# Sets with no lines marked, whose pages still have a way up, and how many of each are taken.
SHORT_PAGE_SETS, SHORT_PAGES = ("icdar2013-pages", "icfhr-pages"), 50

UPRIGHT = 20
"""In degrees."""


@dataclass(frozen=True)
class Lengths:
    """Of handwritten baselines, in line heights: the publisher's, the reader's, and what matches of each."""

    marked: float
    found: float
    drawn: float
    real: float


def baseline_lengths(marked: Sequence[MarkedLine], drawn: Sequence[MarkedLine]) -> Lengths:
    """After the measure of the cBAD contest (Grüning et al. 2018), by length and with a hard tolerance."""
    height = float(np.median([_area(line.polygon) / max(1, _length(line.baseline)) for line in marked]))
    theirs, ours = (
        np.concatenate(
            [np.empty((0, 2)), *(_sampled(line.baseline / height) for line in lines if line.kind != "print")]
        )
        for lines in (marked, drawn)
    )
    found, real = (
        np.count_nonzero(KDTree(other).query(points)[0] <= TOLERANCE)
        for points, other in ((theirs, ours), (ours, theirs))
    )
    return Lengths(*(count / _PER_HEIGHT for count in (len(theirs), int(found), len(ours), int(real))))


def measure_reader(
    pages: Sequence[MarkedPage], short: Sequence[bytes], progress: Progress = silent
) -> dict[str, Any]:
    """Percentages and counts. Each page is also turned by one, two or three quarters, in rotation."""

    def work(job: tuple[int, MarkedPage | bytes]) -> tuple[str, Lengths | None, int, bool, bool]:
        place, page = job
        quarters = 1 + place % 3
        if isinstance(page, bytes):
            grey = decode(page)
            return "", None, 0, _is_righted(grey, 0), _is_righted(grey, quarters)
        grey, marked = page.read()
        reading = read_lines(grey)
        lengths = baseline_lengths(marked, reading.marked(reading.to_picture))
        hand = sum(line.kind == "hand" for line in reading.lines)
        return page.kind, lengths, hand, abs(reading.degrees) < UPRIGHT, _is_righted(grey, quarters)

    jobs: list[MarkedPage | bytes] = [*pages, *short]
    by_kind, strays, left, righted = defaultdict(list), [], [], []
    for done, (kind, lengths, hand, stayed, turned) in enumerate(in_parallel(work, enumerate(jobs)), 1):
        if kind == "typescript":
            strays.append(hand > MOST_STRAY_LINES)
        elif lengths:
            by_kind[kind].append(lengths)
        left.append(stayed)
        righted.append(turned)
        progress(done, len(jobs))
    return {
        "baselines": {
            kind: {
                "pages": len(own),
                "found": _percent(sum(one.found for one in own), sum(one.marked for one in own)),
                "real": _percent(sum(one.real for one in own), sum(one.drawn for one in own)),
            }
            for kind, own in by_kind.items()
        },
        "typescripts": len(strays),
        "typescripts_with_handwriting": sum(strays),
        "pages": len(jobs),
        "left_upright": _percent(sum(left), len(jobs)),
        "righted": _percent(sum(righted), len(jobs)),
    }


def short_pages(unseen: bool = True) -> list[bytes]:
    """Paragraphs of a few lines, in English, Greek and Arabic, spread evenly over their sets."""
    sets = [[one.image for one in read_samples(name) if one.unseen == unseen] for name in SHORT_PAGE_SETS]
    return [own[int(place)] for own in sets for place in np.linspace(0, len(own) - 1, SHORT_PAGES)]


_PER_HEIGHT = 10


def _is_righted(grey: Grey, quarters: int) -> bool:
    found = find_pose(np.ascontiguousarray(np.rot90(grey, -quarters)))
    return found is not None and abs((found.pose.degrees - 90 * quarters + 180) % 360 - 180) < UPRIGHT


def _sampled(baseline: Array) -> Array:
    along = np.r_[0, np.linalg.norm(np.diff(baseline, axis=0), axis=1).cumsum()]
    places = np.arange(0, along[-1], 1 / _PER_HEIGHT)
    return np.column_stack([np.interp(places, along, axis) for axis in baseline.T])


def _length(baseline: Array) -> float:
    return float(np.linalg.norm(np.diff(baseline, axis=0), axis=1).sum())


def _area(polygon: Array) -> float:
    x, y = polygon.T
    return float(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2)


def _percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 1) if whole else 0.0
