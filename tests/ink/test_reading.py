"""Only the hand counts, on papers and in a font that the reader was not trained on."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.data.synthetic import draw_page
from engine.errors import InktraceError
from engine.ink.pose import Pose, moved
from engine.ink.read import decode
from engine.ink.reading import read_lines
from engine.ink.writing import find_writing, writing_of
from tests.ink import scenes

LINES = 4
PAGE, OTHER = draw_page(0, 1, LINES, 4), draw_page(3, 2, LINES, 4)
BLANK = np.full_like(PAGE, 250)

PAPERS = {
    "a heading": scenes.under_a_heading,
    "dotted lines": scenes.dotted,
    "a dot grid": lambda page: scenes.dotted(page, grid=True),
    "boxes": scenes.boxed,
    "show-through": lambda page: scenes.showing_through(page, OTHER),
    "a stamp": scenes.stamped,
    "a facing page": lambda page: scenes.beside_a_facing_page(page, OTHER),
}


def ink_of(picture):
    return sum(int(word.ink.sum()) for word in find_writing(picture).words)


@pytest.mark.parametrize("paper", PAPERS)
def test_the_paper_adds_no_line_and_no_ink(paper):
    picture = PAPERS[paper](PAGE)
    assert len({word.line for word in find_writing(picture).words}) == LINES
    assert ink_of(picture) == pytest.approx(ink_of(PAGE), rel=0.1)


@pytest.mark.parametrize("paper", PAPERS)
def test_the_paper_alone_is_refused(paper):
    with pytest.raises(InktraceError, match="no handwriting"):
        find_writing(PAPERS[paper](BLANK))


def test_print_is_named_as_that_and_can_be_put_in():
    reading = read_lines(scenes.under_a_heading(PAGE))
    assert [line.kind for line in reading.lines] == ["print"] * 3 + ["hand"] * LINES
    usual, more = writing_of(reading), writing_of(reading, put_in=[1])
    added = [word for word in more.words if word.line == 1]
    assert len(added) >= 4
    assert [word.box for word in more.words if word not in added] == [word.box for word in usual.words]


def test_a_page_of_print_is_refused_for_that():
    with pytest.raises(InktraceError, match="only print"):
        find_writing(scenes.typeset(1400))


@pytest.mark.parametrize("degrees", [0, 8, 90, 180, -90, -30])
def test_a_turned_page_is_righted_and_its_lines_are_where_the_picture_has_them(degrees):
    picture = scenes.tilted(PAGE, degrees)
    reading = read_lines(picture)
    assert abs((reading.degrees + degrees + 180) % 360 - 180) < 2.5
    assert len(reading.lines) == LINES
    inside = np.zeros_like(picture)
    for line in reading.marked(reading.to_picture):
        cv2.fillPoly(inside, [line.polygon.round().astype(np.int32)], 1)
    assert inside[picture < 128].mean() > 0.97
    assert inside.sum() < 0.6 * PAGE.size


@given(
    st.floats(0.3, 2),
    st.sampled_from([0, 90, 180, 270, 17, -40, 200]),
    st.integers(60, 240),
    st.integers(60, 140),
)
def test_a_poses_matrix_says_where_its_view_puts_a_point(zoom, degrees, x, y):
    picture = np.full((201, 300), 255, np.uint8)
    picture[y - 6 : y + 6, x - 6 : x + 6] = 0
    pose = Pose(zoom, degrees)
    ink = 255.0 - pose.view(picture)
    middle = [np.average(axis + 0.5, weights=ink) for axis in np.indices(ink.shape)[::-1]]
    assert moved(np.array([x, y]), pose.placing(picture.shape)[0]) == pytest.approx(middle, abs=1)


@pytest.mark.parametrize("name", ["boxes", "dot-grid", "form", "show-through"])
def test_real_sheets_with_no_handwriting_are_refused(shared, name):
    with pytest.raises(InktraceError, match="no handwriting"):
        find_writing(decode((shared / f"samples/real-paper/nobody-{name}.jpg").read_bytes()))
