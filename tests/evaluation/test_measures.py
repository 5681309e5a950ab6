import numpy as np
import pytest
from lir.data.models import LLRData
from lir.metrics import cllr as independent_cllr
from sklearn.metrics import average_precision_score

from engine.data.samples import Sample
from engine.data.synthetic import WORDS, draw_page, draw_word
from engine.evaluation.joining import at_72_dpi, by_line, halves, joined
from engine.evaluation.measures import calibration_error, cllr, equal_error, retrieval
from engine.evaluation.pages import measure_pages
from engine.evaluation.specimens import by_writer, embedded, ratios, read_pictures, top1
from engine.ink.read import load
from engine.ink.writing import find_writing
from engine.scoring.model import default_model


@pytest.fixture(scope="module")
def pages():
    pictures = [
        (str(hand), draw_page(hand, seed, lines=2, words_per_line=4)) for seed in (0, 1) for hand in range(4)
    ]
    return embedded(default_model(), read_pictures(pictures, lambda picture: picture))


def test_cllr_is_that_of_the_lir_library():
    random = np.random.default_rng(0)
    same, different = random.normal(1, 2, 50), random.normal(-1, 2, 400)
    labels = np.repeat([1, 0], [len(same), len(different)])
    theirs = independent_cllr(LLRData(features=np.concatenate([same, different]), labels=labels))
    assert cllr(same, different) == pytest.approx(theirs)


def test_the_equal_error_rate_of_two_bells_two_deviations_apart():
    random = np.random.default_rng(0)
    assert equal_error(random.normal(2, 1, 5000), random.normal(0, 1, 9000)) == pytest.approx(0.159, abs=0.01)


def test_mean_average_precision_is_scikit_learns_over_pages_that_have_a_mate():
    scores, writers = np.random.default_rng(0).random((10, 10)), np.array([0, 0, 0, 1, 1, 2, 2, 2, 2, 3])
    each = [
        average_precision_score(np.delete(writers == writers[n], n), np.delete(scores[n], n))
        for n in range(9)
    ]
    assert retrieval(scores, writers)[1] == pytest.approx(np.mean(each))


def test_calibration_error_weighs_each_bins_gap_by_its_cases():
    confidence, right = np.array([0.9, 0.9, 0.9, 0.3]), np.array([True, True, False, False])
    assert calibration_error(confidence, right) == pytest.approx(0.75 * (0.9 - 2 / 3) + 0.25 * 0.3)


def test_distinct_hands_are_named_found_and_grouped(pages):
    figures = measure_pages(default_model(), pages)
    assert [figures[key] for key in ("page_top1", "retrieval_map", "grouping_ari")] == [1, 1, 1]


def test_a_picture_with_no_writing_is_a_miss_and_supports_nothing(pages):
    model, enrolled = default_model(), by_writer(pages[:4])
    [blank] = embedded(model, read_pictures([np.full((80, 200), 250, np.uint8)], lambda grey: ("1", grey)))
    assert top1(model, enrolled, [pages[4], blank]) == 0.5
    assert [pairs.tolist() for pairs in ratios(model, enrolled, [blank])] == [[0], [0, 0, 0]]


def test_words_are_joined_on_the_lines_that_their_ids_give():
    words = [
        Sample(
            f"a01-000u-{n // 4:02}-{n % 4:02}",
            "w",
            "a01-000u",
            text,
            "test",
            True,
            load(draw_word(1, text, 0)).data,
        )
        for n, text in enumerate(WORDS[:12])
    ]
    assert by_line(reversed(words)) == [words[:4], words[4:8], words[8:]]
    assert [word.line for word in find_writing(joined(words)).words] == [0] * 4 + [1] * 4 + [2] * 4


def test_a_page_is_halved_between_its_lines():
    page = np.pad(draw_page(1, 0, lines=4), ((0, 900), (0, 0)), constant_values=250)
    for half in halves(page):
        assert {word.line for word in find_writing(at_72_dpi(half)).words} == {0, 1}
