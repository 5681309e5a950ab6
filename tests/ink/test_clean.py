import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from engine.data.synthetic import draw_word
from engine.errors import InktraceError
from engine.ink.canvas import MOST_HEIGHT, MOST_WIDTH, at_size, letter_size, place
from engine.ink.clean import lift_ink
from engine.ink.degrade import coarsened, other_pen, photo_test, rephotographed
from engine.nets.sizes import CELL

WORD = draw_word(2, "handwriting", 0)


def difference(first, second):
    return np.abs(cv2.resize(second, first.shape[::-1]).astype(int) - first).mean() / 255


@pytest.mark.parametrize(
    "changed",
    [
        ~WORD,
        (0.5 * WORD + 30).astype(np.uint8),
        (WORD * np.linspace(0.45, 1, WORD.shape[1])).astype(np.uint8),
        np.pad((0.93 * WORD).astype(np.uint8), 60, constant_values=255),
    ],
    ids=["inverted", "dim", "shadowed", "grey patch on white"],
)
def test_paper_and_light_leave_no_trace_in_the_ink(changed):
    assert difference(lift_ink(WORD), lift_ink(changed)) < 0.02


def test_grainy_paper_is_not_ink():
    grain = np.random.default_rng(0).normal(200, 6, (80, 200)).astype(np.uint8)
    with pytest.raises(InktraceError, match="no ink"):
        lift_ink(grain)


@given(st.floats(0.5, 4))
def test_the_letter_size_follows_the_resolution(zoom):
    zoomed = cv2.resize(WORD, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    assert letter_size(lift_ink(zoomed)) == pytest.approx(zoom * letter_size(lift_ink(WORD)), rel=0.12)


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=60)))
def test_any_ink_gets_a_bounded_canvas_of_whole_cells(ink):
    word = at_size(ink, 38)
    canvas, where = place(word)
    assert np.array_equal(canvas[where], word)
    assert canvas.sum() == word.sum()
    assert not any(side % CELL for side in canvas.shape)
    assert word.shape[0] <= 38 * MOST_HEIGHT and word.shape[1] <= 38 * MOST_WIDTH


@pytest.mark.parametrize("spoil", [rephotographed, other_pen, coarsened])
def test_a_spoilt_word_follows_its_seed_and_keeps_its_shape(spoil):
    ink = lift_ink(WORD)
    assert np.array_equal(spoil(ink, 1), spoil(ink, 1))
    assert not np.array_equal(spoil(ink, 1), spoil(ink, 2))
    assert 0 < difference(ink, spoil(ink, 1)) < 0.12


@given(st.integers(0, 10_000))
def test_the_photo_test_stays_within_its_recipe(seed):
    photo = photo_test(np.full((100, 100), 200, np.uint8), seed)
    assert 45 <= len(photo) <= 160
    assert 0.55 * 200 + 10 - 1 <= photo.mean() <= 0.8 * 200 + 40 + 1
