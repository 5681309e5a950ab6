import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from engine.ink.glyphs import clean_glyphs, paper_glyph, skeleton


def seven(pen=4, scale=1.0, at=(0, 0), side=64):
    page = np.full((side, side), 255, np.uint8)
    corners = np.array([(16, 14), (46, 14), (26, 50)]) * scale + at
    return cv2.polylines(page, [corners.astype(np.int32)], False, 0, pen, cv2.LINE_AA)


def likeness(first, second):
    soft = [cv2.GaussianBlur(glyph, (0, 0), 2).ravel() for glyph in clean_glyphs([first, second])]
    return np.corrcoef(*soft)[0, 1]


def shadowed(grey):
    return (grey * np.linspace(0.35, 0.9, grey.shape[1])).astype(np.uint8)


@pytest.mark.parametrize(
    "other",
    [
        255 - seven(),
        seven(pen=1),
        seven(pen=6),
        seven(pen=2, scale=0.5, at=(25, 4)),
        seven() // 8 + 180,
        shadowed(seven(pen=12, scale=9, at=(200, 300), side=1000)),
        cv2.circle(seven(), (55, 55), 1, 0, -1),
    ],
    ids=["inverted", "thin", "thick", "small", "faint", "photo", "speck"],
)
def test_a_digit_looks_the_same_whatever_the_pen_and_scanner(other):
    assert likeness(seven(), other) > 0.8


def test_another_shape_looks_different():
    assert likeness(seven(), seven()[::-1].copy()) < 0.5


def test_the_edge_of_a_forms_box_is_not_part_of_the_digit():
    boxed = cv2.line(seven(), (2, 0), (2, 63), 0, 2)
    glyphs = clean_glyphs([seven(), seven(), boxed])
    assert np.corrcoef(glyphs[0].ravel(), glyphs[2].ravel())[0, 1] > 0.9


def test_the_outer_strokes_of_a_tightly_cropped_digit_are_kept():
    tight = seven()[14:50, 16:46]
    three = np.full((40, 40), 255, np.uint8)
    three[:3] = three[-3:] = three[19:22, 8:32] = 0
    assert cv2.connectedComponents(clean_glyphs([three, tight, tight])[0])[0] == 1 + 3


def test_a_digit_that_fills_its_frame_takes_the_polarity_of_its_set():
    bar = np.zeros((28, 28), np.uint8)
    bar[:, :4] = bar[:, -4:] = 255
    bar[8:20] = 255
    glyph = clean_glyphs([255 - seven(), 255 - seven(pen=2), bar])[2]
    assert cv2.connectedComponents(glyph)[0] == 1 + 1


def test_blank_paper_gives_no_ink():
    noise = np.random.default_rng(0).integers(200, 206, (30, 30), np.uint8)
    assert not clean_glyphs([noise, np.zeros((1, 1), np.uint8)]).any()


def test_the_papers_preparation_makes_the_larger_tone_the_ground():
    glyph = paper_glyph(seven())
    assert glyph.shape == (105, 105)
    assert glyph[0, 0] == 0 and glyph[23, 50] == 255
    assert np.abs(paper_glyph(255 - seven()).astype(int) - glyph).mean() < 1


@given(arrays(np.uint8, (16, 16), elements=st.integers(0, 1)))
def test_thinning_keeps_every_piece_and_every_loop(mask):
    mask = np.pad(mask, 1)
    thin = skeleton(mask)
    assert (thin <= mask).all()
    assert cv2.connectedComponents(thin)[0] == cv2.connectedComponents(mask)[0]
    holes = [cv2.connectedComponents(1 - each, connectivity=4)[0] for each in (thin, mask)]
    assert holes[0] == holes[1]


@given(arrays(np.uint8, st.tuples(st.integers(1, 300), st.integers(1, 40))))
def test_any_picture_can_be_prepared(grey):
    assert clean_glyphs([grey]).shape == (1, 48, 48)
