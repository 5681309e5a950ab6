import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from engine.data.synthetic import draw_word
from engine.ink.clean import lift_ink
from engine.ink.fragments import LARGEST_WINDOW, MARGIN, TALLEST_WORD, denoise, find_fragments


def word():
    return lift_ink(draw_word(0, "fragment", 0))


def test_a_word_has_distinct_windows_of_several_scales_and_each_holds_ink():
    found = find_fragments(word())
    assert len(np.unique(found.windows, axis=0)) == len(found.windows) == found.keypoints > 20
    assert found.windows[:, 2].max() > 1.5 * found.windows[:, 2].min()
    ink = np.argwhere(found.ink)[:, ::-1]
    assert all(np.abs(ink - (x, y)).max(axis=1).min() < side / 2 for x, y, side in found.windows)


def test_a_cap_keeps_the_strongest_windows():
    np.testing.assert_array_equal(find_fragments(word(), 5).windows, find_fragments(word()).windows[:5])


def test_a_word_without_keypoints_is_one_fragment_on_its_middle():
    found = find_fragments(np.zeros((20, 60), np.uint8))
    assert found.keypoints == 0
    assert found.windows.tolist() == [[30, 10, 60]]


def test_denoising_clears_specks_and_keeps_the_greys_of_strokes():
    ink = np.zeros((40, 40), np.uint8)
    ink[10:16, 5:35] = np.arange(200, 230)
    specked = ink.copy()
    specked[30, 30] = 255
    np.testing.assert_array_equal(denoise(specked)[11:15, 7:33], ink[11:15, 7:33])
    assert not denoise(specked)[20:].any()


def test_a_close_up_is_reduced():
    assert len(find_fragments(cv2.resize(word(), None, fx=8, fy=8)).ink) == TALLEST_WORD


@given(st.integers(1, 40), st.integers(1, 40), st.integers(0, 99))
def test_any_ink_has_a_usable_window(height, width, seed):
    ink = np.random.default_rng(seed).integers(0, 256, (height, width), np.uint8)
    sides = find_fragments(ink).windows[:, 2]
    assert len(sides) and MARGIN <= sides.min() <= sides.max() <= LARGEST_WINDOW
