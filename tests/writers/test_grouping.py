import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import adjusted_rand_score

from engine.data.synthetic import draw_page, draw_word
from engine.errors import InktraceError
from engine.ink.files import list_files
from engine.ink.writing import find_writing
from engine.scoring.model import default_model
from engine.writers.gallery import Gallery
from engine.writers.grouping import (
    MAX_PAGES,
    THUMBNAIL,
    cut_tree,
    enrol_group,
    group_files,
    hand_map,
    hand_tree,
    thumbnail,
)


def pages(hands):
    return [draw_page(hand, seed, lines=3, words_per_line=4) for seed, hand in enumerate(hands)]


def group(sources):
    return group_files(default_model(), list_files(sources))


def distances(points):
    return np.linalg.norm(points[:, None] - points, axis=2)


@pytest.mark.parametrize("hands", [[1, 0, 0, 2, 1, 0], [3, 3, 3], [0, 1, 2], [4]])
def test_the_number_of_hands_is_found_and_the_largest_group_comes_first(hands):
    groups = group(pages(hands)).groups()
    assert adjusted_rand_score(hands, groups) == 1
    assert groups.count(1) == max(map(hands.count, hands))


def test_bad_files_and_blank_pages_are_skipped_with_their_cause(tmp_path):
    (tmp_path / "broken.png").write_bytes(b"not a picture")
    written, blank = Image.fromarray(pages([0])[0]), Image.new("L", (400, 400), 250)
    written.save(tmp_path / "letter.tif", save_all=True, append_images=[blank])
    grouping = group(tmp_path)
    letter, broken = f"{tmp_path.name}/letter.tif", f"{tmp_path.name}/broken.png"
    assert [row[:3] for row in grouping.rows()] == [(letter, 1, 1), (broken, None, None), (letter, 2, None)]
    assert grouping.rows()[1][-1].startswith(f"{broken}: ")
    assert [skipped.page for skipped in grouping.skipped] == [None, 2]
    assert "no handwriting" in grouping.skipped[1].error


def test_an_empty_folder_gives_no_groups_and_says_why(tmp_path):
    grouping = group(tmp_path)
    assert grouping.groups() == []
    assert "no pictures" in grouping.skipped[0].error


def test_too_many_files_are_refused_before_any_is_read():
    with pytest.raises(InktraceError, match="at most"):
        group_files(default_model(), list_files("missing.png") * (MAX_PAGES + 1))


def test_a_group_is_enrolled_without_the_other_pages_of_its_file(tmp_path):
    first, *others = map(Image.fromarray, pages([0, 1, 0]))
    first.save(tmp_path / "bundle.tif", save_all=True, append_images=others)
    grouping, gallery = group(tmp_path / "bundle.tif"), Gallery.open()
    items = [item for item, number in zip(grouping.items, grouping.groups(), strict=True) if number == 1]
    enrol_group(gallery, "Hand 1", items)
    assert sorted(sample.page for sample in gallery.samples("Hand 1")) == [1, 3]


def test_groups_join_by_the_average_distance_between_their_pages():
    tree = hand_tree(distances(np.array([[0.0], [2], [5]])))
    assert cut_tree(tree, 3.9) == [1, 1, 2]
    assert cut_tree(tree, 4.1) == [1, 1, 1]


@pytest.mark.parametrize("count", [2, 3, 9])
def test_a_small_map_keeps_every_distance(count):
    apart = distances(np.random.default_rng(0).normal(size=(count, 2)))
    np.testing.assert_allclose(distances(hand_map(apart)), apart, atol=1e-6)


def test_on_a_large_map_each_page_lies_nearest_one_of_its_own_hand():
    hands = np.repeat(np.arange(10), 3)
    points = np.eye(10)[hands] + np.random.default_rng(0).normal(0, 0.05, (30, 10))
    nearest = np.argsort(distances(hand_map(distances(points))))[:, 1]
    assert (hands[nearest] == hands).all()


@pytest.mark.parametrize("text", ["I", "of", "incomprehensibilities"])
def test_a_thumbnail_has_one_size_and_cuts_no_word(text):
    picture = thumbnail(find_writing(draw_word(0, text, 0)))
    assert picture.shape == THUMBNAIL
    assert picture.min() < 128
    assert (picture[:, [0, -1]] == 255).all()
