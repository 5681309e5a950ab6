import itertools

import numpy as np
import pytest

from engine.data.synthetic import draw_page
from engine.errors import InktraceError
from engine.ink.files import list_files
from engine.ink.read import Document, decode
from engine.writers import batch, history
from engine.writers.batch import identify_files
from engine.writers.gallery import Gallery
from tests.drawn import bundled, encoded, saved, word, words, zipped


@pytest.fixture
def gallery():
    gallery = Gallery.open()
    gallery.enrol("Ada", words(0))
    gallery.enrol("Grace", words(1))
    return gallery


def run(gallery, sources):
    return list(identify_files(gallery, list_files(sources)))


def test_each_page_has_a_row_and_a_bad_file_stops_nothing(gallery):
    pages = [decode(word(1, 8).data), np.full((99, 99), 255, np.uint8), decode(word(0, 8).data)]
    files, steps = [Document("bad", b"x"), Document("b.tif", bundled(pages, "TIFF")), word(1, 9)], []
    rows = list(identify_files(gallery, list_files(files), lambda *step: steps.append(step)))
    assert [(row.file, row.page, row.answer and row.answer.ranking[0][0]) for row in rows] == [
        ("bad", None, None),
        ("b.tif", 1, "Grace"),
        ("b.tif", 2, None),
        ("b.tif", 3, "Ada"),
        ("1-9.png", 1, "Grace"),
    ]
    assert rows[2].error.startswith("b.tif, page 2: no handwriting")
    assert rows[4].answer.ranking[0][1] == pytest.approx(gallery.identify(word(1, 9)).ranking[0].probability)
    assert steps[-1] == (5, 5)


def test_the_table_names_files_only_from_what_was_given(gallery, tmp_path):
    folder = saved(tmp_path / "scans", [word(0, 8), Document("bad.png", b"x"), Document("c.zip", b"x")])
    for _ in range(2):  # Answered, and then from the history.
        cells = [row.cells() for row in run(gallery, [folder, tmp_path / "missing.png"])]
        assert [row[0] for row in cells] == ["scans/0-8.png", "scans/bad.png", "scans/c.zip", "missing.png"]
        assert cells[1][-1].startswith("scans/bad.png: ") and tmp_path.name not in str(cells)


def test_a_rerun_picks_up_where_it_stopped(gallery, tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "_SPELL_SECONDS", 0)
    folder = saved(tmp_path / "scans", [word(0, number) for number in range(4, 10)])
    before = list(itertools.islice(identify_files(gallery, list_files(folder)), 2))
    after = run(Gallery.open(), folder)
    assert [row.reused for row in after] == [True] * 2 + [False] * 4
    assert [row.answer for row in after[:2]] == [row.answer for row in before]
    assert history.latest(gallery.workspace)[1] == 6


def test_a_fault_on_one_page_costs_none_of_those_scored_with_it(gallery, tmp_path, monkeypatch):
    def entry(gallery, revision, result, document, *others, kept=history.entry, **named):
        return (
            1 / 0
            if document.digest == files[1].read().digest
            else kept(gallery, revision, result, document, *others, **named)
        )

    files = list_files(saved(tmp_path / "scans", [word(0, number) for number in range(4, 8)]))
    monkeypatch.setattr(history, "entry", entry)
    rows = list(identify_files(gallery, files))
    assert [bool(row.answer) for row in rows] == [True, False, True, True]
    assert "ZeroDivisionError" in rows[1].error


def test_a_changed_file_or_gallery_is_answered_again(gallery, tmp_path):
    folder = saved(tmp_path / "scans", [word(0, 8), word(0, 9)])
    run(gallery, folder)
    (folder / "0-9.png").write_bytes(word(1, 9).data)
    assert [(row.reused, row.answer.ranking[0][0]) for row in run(gallery, folder)] == [
        (True, "Ada"),
        (False, "Grace"),
    ]
    gallery.enrol("Mary", words(2))
    assert not any(row.reused for row in run(gallery, folder))


def test_an_answer_about_chosen_words_is_not_reused_for_the_page(gallery):
    letter = Document("letter.png", encoded(draw_page(0, 3, lines=2)))
    chosen = gallery.identify(letter).writings[0].keeping([1, 3])
    past = history.record(gallery, gallery.identify_writings([chosen]), letter)
    [reopened] = history.reopen(gallery.workspace, past)
    assert [(one.box, one.ink.tobytes()) for one in reopened.words] == [
        (one.box, one.ink.tobytes()) for one in chosen.words
    ]
    assert run(gallery, letter)[0].answer.words > 2


def test_an_answer_reopens_from_its_file_until_that_changes(gallery, tmp_path):
    folder = saved(
        tmp_path / "scans",
        [word(0, 8), Document("more.zip", zipped({"a/w.png": word(0, 9).data, "b/w.png": word(1, 9).data}))],
    )
    answers = [row.answer for row in run(gallery, folder)]
    for past, asked in zip(answers, [word(0, 8), word(0, 9), word(1, 9)], strict=True):
        assert (
            history.reopen(gallery.workspace, past)[0].words[0].ink.shape
            == gallery.identify(asked).writings[0].words[0].ink.shape
        )
    (folder / "0-8.png").write_bytes(word(1, 8).data)
    with pytest.raises(InktraceError, match="moved or changed"):
        history.reopen(gallery.workspace, answers[0])


def test_answers_are_searched_and_erased(gallery):
    first, second = run(gallery, [Document("100%_o'clock.png", word(0, 8).data), word(1, 8)])
    assert history.latest(gallery.workspace, search="%_O'") == ([first.answer], 2)
    assert history.latest(gallery.workspace, search="grace")[0] == [second.answer]
    assert history.delete(gallery.workspace, [first.answer.id, "no such id"]) == 1
    assert first.answer.kept.encode() not in gallery.workspace.database.read_bytes()
    assert (history.clear(gallery.workspace, "another"), history.clear(gallery.workspace)) == (0, 1)


def test_an_empty_gallery_is_one_error_and_not_one_a_file():
    with pytest.raises(InktraceError, match="is empty"):
        run(Gallery.open(), words(0))
