import numpy as np
import pytest

from engine.data.synthetic import WORDS, draw_word
from engine.ink.captures import MACHINES, PENS, on_ruling, recaptured
from engine.ink.clean import lift_ink
from engine.scoring.copies import sameness, shape_of

INKS = [lift_ink(draw_word(hand, text, 0)) for hand in range(3) for text in WORDS[:5]]


@pytest.mark.parametrize("capture", MACHINES.values())
def test_a_word_is_known_again_through_any_machine_and_taken_for_no_other(capture):
    copies = [shape_of(capture(ink, seed)) for seed, ink in enumerate(INKS)]
    found = sameness(np.array(copies), np.array([shape_of(ink) for ink in INKS])) > 0.5
    assert found.diagonal().mean() > 0.85 and found.sum() == found.diagonal().sum()


@pytest.mark.parametrize("capture", [*MACHINES.values(), *PENS.values(), on_ruling, recaptured])
@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (90, 3)])
def test_any_scrap_survives_any_capture(capture, shape):
    for seed in range(4):
        ink = capture(np.full(shape, 255, np.uint8), seed)
        assert ink.dtype == np.uint8 and ink.any() and np.isfinite(shape_of(ink)).all()
