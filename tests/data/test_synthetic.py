import numpy as np
import pytest

from engine.data.synthetic import HANDS, draw_lines, draw_page, draw_word


def test_a_word_is_repeatable_but_varies_with_the_seed():
    assert np.array_equal(draw_word(0, "garden", 1), draw_word(0, "garden", 1))
    assert not np.array_equal(draw_word(0, "garden", 1), draw_word(0, "garden", 2))


@pytest.mark.parametrize("hand", range(HANDS))
def test_every_hand_writes_dark_ink_inside_a_clean_margin(hand):
    word = draw_word(hand, "quickly", 0)
    assert word.min() < 90
    assert min(word[0].min(), word[-1].min(), word[:, 0].min(), word[:, -1].min()) > 240


@pytest.mark.parametrize("page", [draw_page(1, 0, lines=4), draw_lines([1, 1, 4, 4], 0)])
def test_a_page_has_as_many_bands_of_ink_as_lines(page):
    inked = (page < 128).any(axis=1).astype(int)
    assert (np.diff(inked) == 1).sum() == 4
