from functools import cache

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from engine import compare
from engine.data.scribbles import KINDS, scribble
from engine.data.synthetic import WORDS, draw_lines, draw_page, draw_word
from engine.errors import InktraceError
from engine.ink.clean import lift_ink
from engine.ink.degrade import photo_test
from engine.ink.read import decode, load, read_pages
from engine.ink.writing import find_writing
from engine.studies.evaluation import roster_of
from engine.writers.answer import attribute, identify, word_writers
from engine.writers.comparison import LITTLE, ODD, statement
from engine.writers.distances import confusions
from engine.writers.evidence import support_map
from engine.writers.model import default_model
from engine.writers.space import oddness


@cache
def known(hand, start=0):
    return [
        default_model().embed_known(
            [lift_ink(draw_word(hand, text, 0)) for text in WORDS[start : start + 12]]
        )
    ]


def roster(count):
    return roster_of({str(hand): known(hand) for hand in range(count)})


def ask(gallery, grey):
    return identify(default_model(), gallery, [find_writing(grey)])


def printed(size, start):
    page = Image.new("L", (30 * size, 10 * size), 255)
    text = "\n".join("  ".join(WORDS[at : at + 4]) for at in range(start, start + 16, 4))
    ImageDraw.Draw(page).text((size, size), text, 0, ImageFont.load_default(size), spacing=size)
    return np.array(page)


def test_only_a_close_call_gets_a_closer_look():
    model, inks = default_model(), [lift_ink(draw_word(0, "wonderful", 1))]
    glanced = model.glance(inks)
    assert attribute(model, roster(4), [inks], [glanced])[0][1] is glanced
    twins = roster_of({"one": known(0), "other": known(0), "third": known(1)})
    np.testing.assert_array_equal(attribute(model, twins, [inks], [glanced])[0][1], model.embed(inks))


@pytest.mark.parametrize("writers", [1, 2, 6])
def test_lots_answered_together_are_answered_as_each_is_alone(writers, monkeypatch):
    monkeypatch.setattr("engine.writers.answer.TOGETHER", 4)
    dot = cv2.circle(np.full((60, 60), 255, np.uint8), (30, 30), 6, 0, -1)
    greys = [
        dot,
        printed(50, 0),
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
    gallery = roster_of({"first": [default_model().embed_known([w.ink for w in find_writing(first).words])]})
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


def test_odd_writing_is_matched_only_among_rivals_of_its_kind():
    page = draw_page(2, 5, lines=4)
    assert oddness(ask(roster(6), page).vectors) > default_model().calibration.odd_limit(20)
    assert ask(roster(6), page).verdict == "match"
    assert ask(roster_of({"2": known(2)}), page).verdict == "inconclusive"


def test_print_gets_no_confident_name():
    answer = ask(roster(6), printed(50, 0))
    assert answer.verdict != "match" and answer.stranger >= 0.5


def test_a_second_hand_on_a_page_stands_out():
    gallery = roster(6)
    result = ask(gallery, draw_lines([0, 0, 3, 0], 1))
    lines = [word.line for word in result.writings[0].words]
    assert word_writers(default_model(), gallery, result) == ["3" if line == 2 else "0" for line in lines]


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


def test_a_comparison_favours_the_truth_within_its_bounds():
    least, most = default_model().calibration.bounds
    same, different = (compare(draw_page(1, 0, lines=3), draw_page(hand, 1, lines=3)) for hand in (1, 4))
    assert least <= different.log10_lr < -1 and 0 < same.log10_lr <= most
    assert "one writer rather" in same.statement and "two writers rather" in different.statement


def test_print_is_no_strong_evidence_of_one_writer():
    result = compare(printed(50, 0), printed(60, 16))
    assert result.log10_lr < 1 and ODD in result.caveats


def test_a_dot_supports_nothing():
    result = compare(
        draw_page(1, 0, lines=2), cv2.circle(np.full((60, 60), 255, np.uint8), (30, 30), 6, 0, -1)
    )
    assert result.log10_lr == 0 and LITTLE in result.caveats


@pytest.mark.parametrize(
    ("log10_lr", "words"),
    [
        (0.2, "neither"),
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
    gallery.put(
        "plain", [model.embed_known([lift_ink(decode((files[0].parent / "plain.png").read_bytes()))])]
    )
    assert {ask(gallery, decode(file.read_bytes())).ranking[0].writer for file in files} == {"plain"}
