import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from engine.data.synthetic import HANDS, WORDS, draw_page, draw_word
from engine.errors import InktraceError
from engine.ink.clean import lift_ink
from engine.ink.degrade import photo_test
from engine.ink.read import decode
from engine.ink.writing import find_writing
from engine.training.corpus import samples_for
from tests.ink import scenes

hands, seeds = st.integers(0, HANDS - 1), st.integers(0, 10_000)
LINES, WORDS_PER_LINE = 5, 4
PAGE = draw_page(1, 0, LINES, WORDS_PER_LINE)
WORD = draw_word(1, "morning", 0)
BLANK = np.full((700, 900), 240, np.uint8)

SCENES = {
    "as it is": lambda page: page,
    "72 dpi": lambda page: scenes.scaled(page, 0.24),
    "600 dpi": lambda page: scenes.scaled(page, 2),
    "negative": lambda page: ~page,
    "ruled": scenes.ruled,
    "ruled in black": lambda page: scenes.ruled(page, shade=30),
    "squared": lambda page: scenes.photographed(scenes.ruled(page, squares=True)),
    "ruled and tilted": lambda page: scenes.tilted(scenes.ruled(page), 17),
    "dusty": scenes.speckled,
    "hard shadow": lambda page: scenes.photographed(scenes.shadowed(page, hard=True)),
    "faint and noisy": lambda page: scenes.photographed(page // 2 + 100, noise=8),
    "on wood, in shadow": lambda page: scenes.shadowed(scenes.on_a_desk(page, 90, grain=30)),
    "on a pale desk": lambda page: scenes.photographed(scenes.on_a_desk(page, 200, grain=5)),
    "scanner's black edge": lambda page: np.pad(page, ((0, 12), (25, 0)), constant_values=15),
}


def likeness(first, second):
    """The correlation of two words' pictures, at one small size."""
    small = [cv2.resize(ink, (48, 12), interpolation=cv2.INTER_AREA).ravel() for ink in (first, second)]
    return np.corrcoef(small)[0, 1]


def assert_same_words(found, expected, share=0.85):
    best = [max(likeness(word.ink, other.ink) for other in found.words) for word in expected.words]
    assert np.mean(np.array(best) > 0.7) >= share
    assert abs(len(found.words) - len(expected.words)) <= 0.15 * len(expected.words)


@given(hands, st.sampled_from(WORDS), seeds)
def test_a_word_stays_whole_with_all_its_ink(hand, text, seed):
    for picture in (word := draw_word(hand, text, seed), photo_test(word, seed)):
        found = find_writing(picture)
        assert found.kind == "word"
        assert found.words[0].ink.sum() == pytest.approx(lift_ink(picture).sum(), rel=0.2)


@pytest.mark.parametrize("scene", SCENES)
def test_one_word_on_a_large_sheet_is_that_word(scene):
    found = find_writing(SCENES[scene](scenes.on_a_sheet(WORD, 700, 900)))
    assert found.kind == "word"
    ink, alone = found.words[0].ink, lift_ink(WORD)
    if scene in ("squared", "ruled and tilted"):  # A rule can cost the end of a tail, which shifts the rest.
        assert ink.shape[1] == pytest.approx(alone.shape[1], rel=0.03)
        assert int(ink.sum()) == pytest.approx(int(alone.sum()), rel=0.05)
    else:
        assert likeness(ink, alone) > 0.7


@pytest.mark.parametrize("scene", SCENES)
def test_a_page_gives_the_same_words_however_it_was_copied(scene):
    found = find_writing(SCENES[scene](PAGE))
    assert found.kind == "page"
    assert len({word.line for word in found.words}) == LINES
    assert_same_words(found, find_writing(PAGE))


@pytest.mark.parametrize("scene", sorted(SCENES.keys() - {"dusty"}))
def test_paper_with_no_writing_is_refused(scene):
    with pytest.raises(InktraceError, match="no handwriting"):
        find_writing(SCENES[scene](BLANK))


@pytest.mark.parametrize("degrees", [-40, -7, 3, 25, 90, -90, 100])
def test_a_turned_page_is_put_straight(degrees):
    letter = PAGE.copy()
    letter[-290:, letter.shape[1] // 3 :] = 250
    assert_same_words(find_writing(scenes.tilted(letter, degrees)), find_writing(letter))


@given(hands, seeds, st.integers(1, 3))
def test_lines_and_pages_are_told_apart_and_cut_into_words(hand, seed, lines):
    found = find_writing(draw_page(hand, seed, lines, words_per_line=6))
    assert found.kind == ("line" if lines == 1 else "page")
    assert lines <= len({word.line for word in found.words}) <= lines + 1  # A line may part at a wide gap.
    assert 4 * lines <= len(found.words) <= 9 * lines
    order = [(word.line, word.box[0]) for word in found.words]
    assert order == sorted(order)


def test_a_word_from_a_page_is_what_it_would_be_alone():
    found = find_writing(PAGE)
    for word in found.words:
        x, y, width, height = word.box
        alone = lift_ink(PAGE[y - 8 : y + height + 8, x - 8 : x + width + 8])
        assert word.ink.shape == pytest.approx(alone.shape, abs=2)
        assert int(word.ink.sum()) == pytest.approx(int(alone.sum()), rel=0.02)


def test_a_tail_from_the_line_above_is_not_in_the_word_below():
    page = np.full((300, 1500), 250, np.uint8)
    uppers = [draw_word(1, text, 0) for text in ("gypsy", "journey", "quickly", "people")]
    lowers = [draw_word(1, text, 0) for text in ("little", "before", "kitchen", "letter")]
    for top, words in ((30, uppers), (len(uppers[0]) - 4, lowers)):
        for place, word in enumerate(words):
            patch = page[top:, 20 + 250 * place :][: len(word), : word.shape[1]]
            np.minimum(patch, word, out=patch)
    below = [int(word.ink.sum()) for word in find_writing(page).words if word.box[1] > 80]
    assert len(below) >= 3
    assert sum(below) == pytest.approx(sum(int(lift_ink(word).sum()) for word in lowers), rel=0.1)


def test_writing_with_no_spaces_is_cut_to_the_length_of_words():
    found = find_writing(draw_word(0, "".join(WORDS[:7]), 0))
    assert found.kind == "line"
    assert max(word.box[2] for word in found.words) < found.image.shape[1] / 2


def test_a_headline_that_joins_the_letters_is_not_taken_for_ruling():
    page = PAGE.copy()
    for word in find_writing(PAGE).words:
        x, y, width, _ = word.box
        page[y + 10 : y + 14, x : x + min(width, 220)] = 40
    assert (find_writing(page).image < 128).sum() == pytest.approx((page < 125).sum(), rel=0.03)


@given(arrays(np.uint8, st.tuples(st.integers(1, 40), st.integers(1, 40))), st.integers(1, 20))
def test_any_picture_gives_words_inside_it_or_a_message(cells, zoom):
    try:
        found = find_writing(np.kron(cells, np.ones((zoom, zoom), np.uint8)))
    except InktraceError as error:
        assert "no handwriting" in str(error) or "too small" in str(error)
        return
    for x, y, width, height in (word.box for word in found.words):
        assert 0 <= x < x + width <= found.image.shape[1]
        assert 0 <= y < y + height <= found.image.shape[0]


def test_one_pixel_is_too_small():
    with pytest.raises(InktraceError, match=r"too small.*1 × 1"):
        find_writing(np.zeros((1, 1), np.uint8))


def test_a_fifty_megapixel_photo_is_worked_on_at_a_bounded_size():
    found = find_writing(cv2.resize(PAGE, None, fx=6.3, fy=6.3))
    assert PAGE.size * 6.3**2 > 50e6 > 2 * found.image.size
    assert_same_words(found, find_writing(PAGE))


def test_words_can_be_left_out_but_not_all():
    found = find_writing(PAGE)
    assert found.keeping([3, 1]).words == (found.words[1], found.words[3])
    with pytest.raises(InktraceError, match="at least one"):
        found.keeping([])


@pytest.mark.parametrize("name", ["ruled.jpg", "on-a-desk.jpg"])
def test_real_copies_of_a_page_give_its_words(shared, name):
    plain, copy = (
        find_writing(decode((shared / "samples/pages" / n).read_bytes())) for n in ("plain.jpg", name)
    )
    assert len(copy.words) == pytest.approx(len(plain.words), rel=0.15)
    if (
        name == "ruled.jpg"
    ):  # Bits of rule move the words' boxes, so their pictures can't be laid over each other.
        ruled, clean = (sum(int(word.ink.sum()) for word in one.words) for one in (copy, plain))
        assert ruled == pytest.approx(clean, rel=0.1)
    else:
        assert_same_words(copy, plain, share=0.75)


def test_a_large_picture_of_noise_is_refused():
    with pytest.raises(InktraceError, match="no handwriting"):
        find_writing(np.random.default_rng(0).integers(0, 256, (2000, 2000), np.uint8))


@pytest.mark.parametrize("negative", [False, True])
def test_a_close_up_that_fills_a_large_picture_is_one_word(negative):
    word = draw_word(1, "two", 0)[16:-16, 16:-16]
    close_up = scenes.scaled(word, 20)
    found = find_writing(~close_up if negative else close_up)
    assert likeness(found.words[0].ink, lift_ink(word)) > 0.95


def test_a_rule_through_a_small_crop_is_dropped():
    word = draw_word(1, "two", 0)
    crop = np.pad(word, ((0, 0), (40, 40)), constant_values=250)
    crop[-22:-19] = np.minimum(crop[-22:-19], 120)
    assert find_writing(crop).words[0].ink.shape[1] == pytest.approx(lift_ink(word).shape[1], rel=0.1)


def test_few_real_cut_words_are_refused(shared, monkeypatch):
    monkeypatch.setenv("INKTRACE_DATA", str(shared / "data"))
    words, refused = samples_for("development", "ahawp-words")[::3], 0
    for word in words:
        try:
            find_writing(decode(word.image))
        except InktraceError:
            refused += 1
    assert refused <= len(words) // 100
