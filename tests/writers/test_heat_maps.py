import cv2
import numpy as np
import pytest

from engine.data.synthetic import draw_word
from engine.ink.clean import lift_ink
from engine.ink.fragments import find_fragments
from engine.nets.variants import MAIN_VARIANTS
from engine.writers.heat_maps import heat_pictures, shipped


@pytest.fixture(scope="module")
def ink():
    return lift_ink(draw_word(0, "warmth", 0))


@pytest.mark.parametrize("variant", MAIN_VARIANTS)
def test_heat_lies_on_the_writing(variant, ink):
    word = find_fragments(np.pad(ink, ((20, 20), (20, 300))))
    heat = shipped(variant).heat_map(word)
    assert heat.shape == word.ink.shape and heat.max() == 1
    assert heat[word.ink > 0].mean() > 0.3 and not heat[:, -150:].any()


def test_the_three_maps_differ_and_do_not_depend_on_the_resolution(ink):
    pictures = heat_pictures(ink)
    assert len({picture.tobytes() for picture in pictures.values()}) == 3
    enlarged = heat_pictures(cv2.resize(ink, None, fx=4, fy=4))
    assert enlarged["baseline"].shape == pytest.approx(pictures["baseline"].shape, rel=0.1)


def test_a_dot_has_a_map_too():
    assert all(picture.any() for picture in heat_pictures(np.full((3, 3), 255, np.uint8)).values())
