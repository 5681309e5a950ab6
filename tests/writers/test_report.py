import hashlib
import re
import shutil

import numpy as np
import pypdfium2
import pytest

from engine.data.synthetic import draw_lines, draw_page
from engine.evaluation.scorecard import save_scorecard
from engine.ink.read import Document, load
from engine.ink.writing import find_writing
from engine.scoring.model import Model, default_model
from engine.writers.comparison import compare_vectors, score_histograms
from engine.writers.dossier import Dossier
from engine.writers.exhibits import Exhibit, Side, examine, exhibit, side_of, word_pairs
from engine.writers.findings import answer_page, find_all, finding_of
from engine.writers.gallery import Gallery
from engine.writers.rates import identification_rates
from engine.writers.report import comparison_report, identification_report

KNOWN, ASKED = (draw_page(0, seed, lines=2, words_per_line=4) for seed in (0, 1))


def text_of(pdf):
    pages = pypdfium2.PdfDocument(bytes(pdf))
    return " ".join(" ".join(page.get_textpage().get_text_range() for page in pages).split())


def pictures_in(pdf):
    pages = pypdfium2.PdfDocument(pdf)
    return sum(isinstance(thing, pypdfium2.PdfImage) for page in pages for thing in page.get_objects())


def printed(text):
    pdf = Dossier("Test")
    pdf.add_page()
    pdf.finding(text)
    return bytes(pdf.output())


def inked_columns(pdf):
    """Of the first line of text on the second page."""
    page = pypdfium2.PdfDocument(pdf)[1].render(scale=6, grayscale=True).to_numpy()
    return np.flatnonzero((page[: len(page) // 2] < 128).any(axis=0))


@pytest.fixture(scope="module")
def case():
    model = default_model()
    known, asked = (side_of(model, examine(page)) for page in (KNOWN, ASKED))
    return model, known, asked, compare_vectors(model, known.vectors, asked.vectors)


def test_an_identification_report_has_the_result_inputs_omissions_model_and_limits(tmp_path):
    gallery, document = Gallery.open(), Document("letter 手紙.png", load(ASKED).data)
    (tmp_path / "known.png").write_bytes(load(KNOWN).data)
    gallery.enrol("O'Brien", tmp_path / "known.png")
    found = find_writing(ASKED)
    result = gallery.identify_writings([found.keeping(set(range(len(found.words))) - {0, 2})])
    marked = finding_of(gallery, exhibit(document, 1, found, left_out=[0, 2], cropped=True), result)
    answer = marked.answer

    pdf = identification_report(
        gallery, [marked, answer_page(gallery, load(ASKED * 0), 1)[0]], answer, marked
    )
    text = text_of(pdf)
    hashes = [hashlib.sha256(load(page).data).hexdigest() for page in (KNOWN, ASKED)]
    omissions = [f"{len(found.words) - 2} used", "2 left out", "Cropped by the user", "Left out: no writing"]
    for fact in ["O'Brien", "手紙", answer.reason, *hashes, *omissions, gallery.model.hash, "not validated"]:
        assert fact in text
    assert tmp_path.name not in text
    assert pictures_in(pdf) > 8


def test_a_report_gives_every_page_and_every_hand_its_own_answer_and_evidence():
    gallery = Gallery.open()
    for hand, writer in enumerate(["Ada", "Grace", "Mary"]):
        gallery.enrol(writer, draw_page(3 * hand, 0, lines=3))
    findings = find_all(gallery, [draw_page(3, 1, lines=2), draw_lines([0, 0, 0, 6, 6], 1)])
    assert [[hand.writer for hand in finding.hands] for finding in findings] == [["Grace"], ["Ada", "Mary"]]
    assert set(findings[1].word_writers) == {"Ada", "Mary"}

    text = text_of(identification_report(gallery, findings, findings[0].answer, findings[0]))
    text = re.sub("[\u2068\u2069]", "", text)
    assert "Result for page 1 Match: Grace" in text
    assert re.search(r"the hand of lines 4, 5 \d+ Match: Mary", text)
    for writer in ("Ada", "Grace", "Mary"):
        assert f"Blue parts speak for {writer}" in text
        assert gallery.samples(writer)[0].digest in text


def test_a_comparison_report_has_the_ratio_its_meaning_and_error_rates(case):
    model, known, asked, comparison = case
    text = text_of(comparison_report(model, known, asked, comparison))
    for fact in [
        comparison.statement,
        comparison.population,
        *comparison.caveats,
        known.exhibits[0].digest,
        asked.exhibits[0].digest,
    ]:
        assert fact in text
    assert f"ratio is {comparison.log10_lr:+.1f}" in text
    assert "if one person wrote the two sides as if two people did" in text
    assert f"in {len(comparison.different_scores) + 1:,} ({100 * comparison.false_support:.2g}%)" in text


def test_the_histograms_take_in_the_case_and_nearly_every_pair(case):
    edges, same, different = score_histograms(comparison := case[-1])
    assert edges[0] < comparison.score < edges[-1]
    assert (same.sum(), different.sum()) == pytest.approx((1, 1), abs=0.02)


def test_no_known_word_is_paired_twice(case):
    _, known, asked, _ = case
    inks = known.exhibits[0].inks[:3]
    pairs = word_pairs(Side([Exhibit("", "", 1, inks=inks)], known.vectors[:3]), asked)
    assert sorted(id(first) for first, _ in pairs) == sorted(map(id, inks))


def test_names_in_any_script_and_markup_stay_as_typed():
    names = [
        "../x",
        "**a**",
        "<b>",
        "=1+1",
        "(a:b)",
        "{nb}",
        "李明",
        "刘䶮",
        "さくら",
        "😀",
        "김민수",
        "Ζωή",
        "Łódź",
        "Юлия",
        "ანა",
        "አበበ",
    ]
    text = text_of(printed(" ".join(names)))
    assert [name for name in names if name not in text] == []


def test_arabic_letters_are_joined_and_run_from_the_right():
    assert (np.diff(inked_columns(printed("محمد"))) == 1).all()
    columns = inked_columns(printed("ا محمد"))
    assert np.diff(columns).argmax() > 0.8 * len(columns)


def test_devanagari_consonants_form_their_conjunct():
    assert np.ptp(inked_columns(printed("क्ष"))) < 0.7 * np.ptp(inked_columns(printed("कष")))


def test_a_character_that_no_font_has_is_spelled_out():
    assert "a[U+10FFF0]b[U+0007]" in text_of(printed("a\U0010fff0b\a"))


def test_error_rates_are_those_measured_of_this_very_model(tmp_path):
    model = Model(shutil.copytree(default_model().folder, tmp_path / "model"))
    save_scorecard(model, {"iam-words": {"top1": 0.875, "page_top1": 1.0, "strangers_matched": 0.04}})
    assert list(identification_rates(model).values()) == ["12.5%", "None seen", "4.0%"]
    model.hash = "another"
    assert identification_rates(model) == {}
