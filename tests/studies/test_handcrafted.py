import cv2
import numpy as np
import pytest

from engine.data.synthetic import WORDS, draw_word
from engine.ink.clean import lift_ink
from engine.studies.handcrafted import FEATURES, LEG, hinge, nearest_writer_scores, quill, trace
from engine.studies.plans import HANDCRAFTED


@pytest.fixture(scope="module")
def words():
    return [[lift_ink(draw_word(hand, text, 0)) for text in WORDS[:10]] for hand in (0, 3, 6, 9)]


@pytest.mark.parametrize("feature", HANDCRAFTED)
def test_each_feature_names_hands_far_above_chance(feature, words):
    known, asked = [ink for own in words for ink in own[:6]], [ink for own in words for ink in own[6:]]
    scores = nearest_writer_scores(feature, known, np.repeat(range(4), 6), asked)
    assert (scores.argmax(1) == np.repeat(range(4), 4)).mean() > 0.6


@pytest.mark.parametrize("feature", HANDCRAFTED)
def test_a_blank_word_has_an_empty_histogram(feature):
    assert not FEATURES[feature](trace(np.zeros((1, 1), np.uint8))).any()


def test_hinge_agrees_with_a_walk_round_each_contour(words):
    outline = trace(words[0][0])
    expected = np.zeros((24, 24), int)
    for curve in cv2.findContours(outline.strokes, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        for at, [point] in enumerate(curve):
            legs = [curve[(at + steps) % len(curve), 0] - point for steps in (-LEG, LEG)]
            first, second = (round(np.degrees(np.arctan2(dy, dx)) / 15) % 24 for dx, dy in legs)
            expected[first, second] += 1
    np.testing.assert_array_equal(hinge(outline), expected.ravel())


@pytest.mark.parametrize("width", [3, 8])
def test_quill_measures_a_strokes_width_from_outside_and_from_a_hole(width):
    ink = np.zeros((120, 120), np.uint8)
    ink[10:110, 10:110] = 255
    ink[10 + width : 110 - width, 10 + width : 110 - width] = 0
    widths = quill(trace(ink)).reshape(40, -1).sum(axis=0)
    assert widths[width - 1] > 0.8 * widths.sum()
