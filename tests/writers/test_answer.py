from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import Gallery, compare
from engine.data.scribbles import KINDS, scribble
from engine.data.synthetic import WORDS, draw_lines, draw_page, draw_word
from engine.errors import InktraceError
from engine.evaluation.specimens import index_of
from engine.ink.clean import lift_ink
from engine.ink.degrade import photo_test
from engine.ink.files import list_files
from engine.ink.read import decode, load, read_pages
from engine.ink.writing import find_writing
from engine.scoring.model import default_model
from engine.writers.answer import MATCH, NONE, attribute, identify, posterior
from engine.writers.comparison import LITTLE, NOVELTY, REPEATED, statement
from engine.writers.evidence import support_map
from engine.writers.grouping import group_files
from engine.writers.hands import hands_of
from engine.writers.linkage import NEAREST, confusions


@cache
def known(hand, start=0):
    return [default_model().embed([lift_ink(draw_word(hand, text, 0)) for text in WORDS[start : start + 12]])]


def roster(count):
    return index_of({str(hand): known(hand) for hand in range(count)})


def ask(gallery, grey):
    return identify(default_model(), gallery, [find_writing(grey)])


def test_only_a_close_call_gets_a_closer_look():
    model, inks = default_model(), [lift_ink(draw_word(0, "wonderful", 1))]
    glanced = model.embed(inks, quick=True)
    assert attribute(model, roster(4), [inks], [glanced])[0][1] is glanced
    twins = index_of({"one": known(0), "other": known(0), "third": known(1)})
    np.testing.assert_array_equal(attribute(model, twins, [inks], [glanced])[0][1], model.embed(inks))


@pytest.mark.parametrize("writers", [1, 2, 6])
def test_lots_answered_together_are_answered_as_each_is_alone(writers, monkeypatch):
    monkeypatch.setattr("engine.writers.answer.TOGETHER", 4)
    dot = cv2.circle(np.full((60, 60), 255, np.uint8), (30, 30), 6, 0, -1)
    greys = [
        dot,
        draw_page(2, 5, lines=2),
        *(draw_word(hand, "seven", 1) for hand in range(8)),
    ]
    gallery, lots = roster(writers), [[word.ink for word in find_writing(grey).words] for grey in greys]
    for grey, (together, _) in zip(greys, attribute(default_model(), gallery, lots), strict=True):
        alone = ask(gallery, grey)
        assert (together.verdict, together.reason) == (alone.verdict, alone.reason)
        assert {one.writer: one.probability for one in together.ranking} == pytest.approx(
            {one.writer: one.probability for one in alone.ranking}, abs=1e-3
        )


@pytest.mark.parametrize("hand", range(6))
def test_a_photographed_line_gets_its_writer(hand):
    answer = ask(roster(6), photo_test(draw_page(hand, 5, lines=1), hand))
    assert (answer.verdict, answer.ranking[0].writer) == ("match", str(hand))
    assert sum(one.probability for one in answer.ranking) + answer.stranger == pytest.approx(1)


@pytest.mark.parametrize("writers", [1, 6])
def test_strangers_are_not_matched_even_by_a_gallery_of_one(writers):
    verdicts = [ask(roster(writers), draw_page(hand, 5, lines=4)).verdict for hand in range(6, 12)]
    assert "match" not in verdicts


def test_a_real_strangers_page_is_by_nobody_enrolled(shared):
    first, second = read_pages(load(shared / "samples" / "pages" / "two-writers.pdf"))
    gallery = index_of({"first": [default_model().embed([w.ink for w in find_writing(first).words])]})
    assert ask(gallery, second).verdict == "none"


@pytest.mark.parametrize("writers", [1, 6])
def test_scribbles_and_scraps_get_no_confident_name(writers):
    paper = np.full((60, 60), 255, np.uint8)
    scraps = [cv2.circle(paper.copy(), (30, 30), 6, 0, -1), cv2.line(paper.copy(), (25, 10), (32, 50), 0, 3)]
    answers = []
    for grey in [*scraps, *(scribble(kind, seed) for kind in KINDS for seed in range(3))]:
        try:
            answers.append(ask(roster(writers), grey))
        except InktraceError:
            continue
    assert len(answers) > 15
    assert all(one.verdict != "match" and one.ranking[0].probability <= 0.5 for one in answers)


@given(st.lists(st.floats(-30, 30), min_size=1, max_size=10), st.integers(0, 500), st.booleans())
def test_the_verdict_is_read_from_the_probabilities_that_are_shown(ratios, more, scrap):
    answer = posterior([*map(str, range(len(ratios)))], np.array(ratios), len(ratios) + more, scrap)
    assert sum(one.probability for one in answer.ranking) + answer.stranger == pytest.approx(1)
    assert (answer.verdict == "match") == (answer.ranking[0].probability >= MATCH)
    assert (answer.verdict == "none") == (answer.stranger >= NONE and not scrap)
    assert not (scrap and answer.likeliest)


def test_a_stranger_is_as_likely_beforehand_as_each_of_a_few_writers():
    answer = posterior(["a", "b", "c"], np.log([1, 6, 2]), 3)
    assert [answer.stranger, *(one.probability for one in answer.ranking)] == pytest.approx(
        [0.1, 0.6, 0.2, 0.1]
    )


def test_the_demos_stranger_is_nobody_enrolled():
    assert ask(roster(6), draw_page(10, 1, lines=3, words_per_line=4)).verdict == "none"


def test_a_second_hand_on_a_page_stands_out():
    gallery = roster(6)
    result = ask(gallery, draw_lines([0, 0, 3, 0], 1))
    hands = hands_of(default_model(), gallery, result)
    assert [(hand.writer, hand.lines) for hand in hands] == [("0", (0, 1, 3)), ("3", (2,))]


def test_each_half_of_a_spliced_word_supports_its_own_writer():
    left, right = (cv2.resize(lift_ink(draw_word(hand, "handwriting", 3)), (400, 90)) for hand in (0, 3))
    support = support_map(default_model(), roster(6), np.hstack([left, right]), "0")
    assert support[:, :400][left > 128].mean() > 0.3
    assert support[:, 400:][right > 128].mean() < 0


def test_one_hand_under_two_names_is_the_likeliest_confusion():
    gallery = roster(6)
    gallery.put("again", known(2, 12))
    first = confusions(default_model(), gallery)[0]
    assert {first.first, first.second} == {"2", "again"}


def test_a_comparison_favours_the_truth_and_its_error_rates_bear_it_out():
    same, different = (compare(draw_page(0, 0, lines=3), draw_page(hand, 1, lines=3)) for hand in (0, 2))
    assert different.log10_lr < -1 and same.log10_lr > 0.5
    assert "one writer rather" in same.statement and "two writers rather" in different.statement
    assert 0 < same.false_support <= 10**-same.log10_lr
    assert 0 < different.false_rejection <= 10**different.log10_lr


def test_a_pair_of_pages_gets_one_ratio_in_comparing_and_in_grouping():
    pages = [draw_page(hand, seed, lines=2) for seed, hand in enumerate([1, 1, 4])]
    distances = group_files(default_model(), list_files(pages)).distances
    for other in (1, 2):
        assert compare(pages[0], pages[other]).log10_lr == pytest.approx(
            NEAREST - distances[0, other], abs=0.01
        )


def test_a_page_with_its_own_copy_is_no_more_evidence():
    page, word = draw_page(1, 0, lines=2), draw_word(1, "thunder", 1)
    assert compare([page, page.copy()], [word, word[1:]]).score == pytest.approx(
        compare(page, word).score, abs=0.2
    )


@pytest.mark.parametrize(
    "copy",
    [
        np.copy,
        lambda page: page[:460],
        lambda page: photo_test(page, 0),
        lambda page: (page > 128) * np.uint8(255),
    ],
)
def test_the_same_writing_on_both_sides_is_named_and_not_scored(copy):
    page = draw_page(1, 0, lines=4)
    result = compare(page, copy(page))
    assert result.same_writing and result.log10_lr == 0 and "same writing" in result.statement


def test_known_words_among_the_questioned_are_left_out():
    words = [draw_word(1, text, 0) for text in WORDS[:15]]
    result = compare(words[:8], words[7:])
    assert REPEATED in result.caveats and result.questioned_words == 7
    assert result.score == pytest.approx(compare(words[:8], words[8:]).score)


def test_a_gallery_can_be_the_population_and_the_result_says_so():
    fonts, pages = (
        Gallery.open("fonts"),
        [draw_page(hand, seed, lines=2) for seed, hand in enumerate([7, 7, 8])],
    )
    with pytest.raises(InktraceError, match="needs 5 writers"):
        compare(*pages[:2], population=fonts)
    for hand in range(5):
        fonts.enrol(str(hand), draw_page(hand, 0, lines=2))
    same, different = (compare(pages[0], page, population=fonts) for page in pages[1:])
    assert same.log10_lr > 1 and different.log10_lr < 0
    assert "“fonts”" in same.population and NOVELTY not in same.caveats
    assert "Inktrace's own" in compare(*pages[:2]).population


def test_a_dot_supports_nothing():
    result = compare(
        draw_page(1, 0, lines=2), cv2.circle(np.full((60, 60), 255, np.uint8), (30, 30), 6, 0, -1)
    )
    assert result.log10_lr == 0 and LITTLE in result.caveats


@pytest.mark.parametrize(
    ("log10_lr", "words"),
    [
        (0.2, "neither"),
        (0.295, "weak support for one"),
        (0.5, "weak support for one"),
        (-1, "moderate support for two"),
        (2.5, "moderately strong"),
    ],
)
def test_the_statement_follows_the_verbal_scale(log10_lr, words):
    assert words in statement(log10_lr)


def test_every_saving_of_a_real_word_gives_the_same_first_writer(shared):
    model, files = default_model(), sorted((shared / "samples" / "same-word").iterdir())
    gallery = roster(6)
    gallery.put("plain", [model.embed([lift_ink(decode((files[0].parent / "plain.png").read_bytes()))])])
    assert {ask(gallery, decode(file.read_bytes())).ranking[0].writer for file in files} == {"plain"}
