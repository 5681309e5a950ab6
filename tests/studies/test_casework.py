import numpy as np
import pytest
from lir.data.models import LLRData
from lir.metrics import cllr as independent_cllr

from engine.data.samples import Sample
from engine.data.synthetic import WORDS, draw_page, draw_word
from engine.ink.read import load
from engine.ink.writing import find_writing
from engine.studies.casework import cllr, grouping_ari, ratios
from engine.studies.evaluation import Specimen, by_writer, roster_of, top1
from engine.studies.joining import at_72_dpi, by_line, halves, joined
from engine.writers.model import default_model


def specimen(hand, seed):
    words = find_writing(draw_page(hand, seed, lines=2, words_per_line=4)).words
    inks = [word.ink for word in words]
    return Specimen(str(hand), default_model().embed(inks), np.array([word.line for word in words]), inks)


@pytest.fixture(scope="module")
def sides():
    return [[specimen(hand, seed) for hand in range(4)] for seed in (0, 1)]


def test_cllr_is_that_of_the_lir_library(sides):
    random = np.random.default_rng(0)
    for same, different in (
        ratios(default_model(), *sides),
        (random.normal(1, 2, 50), random.normal(-1, 2, 400)),
    ):
        labels = np.repeat([1, 0], [len(same), len(different)])
        theirs = independent_cllr(LLRData(features=np.concatenate([same, different]), labels=labels))
        assert cllr(same, different) == pytest.approx(theirs)


def test_distinct_hands_are_named_and_grouped_and_paired(sides):
    model, (known, asked) = default_model(), sides
    assert top1(model, roster_of(by_writer(known)), asked) == 1
    assert grouping_ari(model, known + asked) == 1
    assert [len(pairs) for pairs in ratios(model, known, asked, strangers=2)] == [4, 8]


def test_a_picture_with_no_writing_counts_as_a_miss(sides):
    known, asked = sides
    blank = Specimen("1", np.empty(0), np.empty(0), ())
    assert top1(default_model(), roster_of(by_writer(known)), [asked[0], blank]) == 0.5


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
