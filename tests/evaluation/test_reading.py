import numpy as np
import pytest

from engine.evaluation.reading import baseline_lengths
from engine.ink.markup import MarkedLine


def line(left, right, y, kind="hand"):
    polygon = np.array([[left, y - 30], [right, y - 30], [right, y + 10], [left, y + 10]], float)
    return MarkedLine(kind, np.array([[left, y], [right, y]], float), polygon)


def test_baselines_count_by_their_length_and_only_where_they_are_near():
    marked = [line(0, 4000, 100, None), line(0, 4000, 200), line(0, 4000, 300, "print")]
    drawn = [line(0, 2000, 108), line(0, 4000, 225), line(0, 4000, 300), line(0, 4000, 200, "print")]
    lengths = baseline_lengths(marked, drawn)
    assert lengths.found / lengths.marked == pytest.approx(1 / 4, abs=0.01)
    assert lengths.real / lengths.drawn == pytest.approx(1 / 5, abs=0.01)


def test_a_page_on_which_nothing_was_drawn_has_nothing_found():
    assert baseline_lengths([line(0, 400, 100)], []).found == 0
