"""Past answers are a record, and only erasing takes anything from them."""

import io

import pytest

from engine.errors import InktraceError
from engine.writers import history
from engine.writers.gallery import Gallery
from engine.writers.transfer import export_gallery, import_gallery
from tests.drawn import bytes_in, word, words


@pytest.fixture
def gallery():
    gallery = Gallery.open()
    gallery.enrol("Augusta", words(0))
    gallery.enrol("Somerville", words(1))
    return gallery


def ask(gallery, document):
    return history.record(gallery, gallery.identify(document), document)


def answers(gallery, search=""):
    return history.latest(gallery.workspace, search=search)[0]


def test_merging_and_renaming_change_no_answer_and_erasing_still_finds_it(gallery, workspace):
    given = ask(gallery, word(0, 9))
    gallery.merge("Augusta", "Somerville")
    gallery.rename("Somerville", "Fairfax")
    gallery.enrol("Augusta", words(2))
    gallery.remove("Augusta")  # Somebody else, who took the name.
    [past] = answers(gallery, "fairfax")
    assert history.answer_of(past) == history.answer_of(given)
    assert past.writers == {"Augusta": "Fairfax", "Somerville": "Fairfax"}
    gallery.remove("Fairfax")
    assert answers(gallery) == [] and b"Augusta" not in bytes_in(workspace)
    with pytest.raises(InktraceError, match="erased"):
        history.reopen(gallery.workspace, past)


@pytest.mark.parametrize("erase", [Gallery.delete, lambda copy: copy.remove("Augusta")])
def test_erasing_an_imported_copy_leaves_the_originals_history(gallery, erase):
    given, file = ask(gallery, word(0, 0)), io.BytesIO()
    export_gallery(gallery, file)
    erase(import_gallery(file, "copy"))
    assert answers(gallery) == [given] and history.reopen(gallery.workspace, given)


def test_a_page_that_no_gallery_has_any_more_goes_from_every_history(gallery):
    other = Gallery("other")
    other.enrol("Mary", words(2))
    ask(other, word(0, 0))
    gallery.remove("Augusta")
    assert answers(gallery) == []


def test_an_answer_made_before_an_erasure_and_stored_after_it_brings_nothing_back(gallery, workspace):
    hers, another = gallery.identify(word(0, 9)), gallery.identify(word(1, 9))
    before = gallery.workspace.erased()
    gallery.remove("Augusta")
    lost = history.record(gallery, hers, word(0, 9))
    history.record(gallery, another, word(1, 9))
    assert [past.file for past in answers(gallery)] == ["1-9.png"] and gallery.workspace.erased() != before
    assert b"Augusta" not in bytes_in(workspace) and lost.kept not in set(gallery.workspace.files.digests())


def test_an_answer_goes_with_the_writer_of_any_hand_on_its_page(gallery):
    asked, details = word(1, 9), {"hands": [{"writer": "Augusta", "lines": [2]}, {"writer": None}]}
    entry = history.entry(gallery, gallery.revision, gallery.identify(asked), asked, 1, None, False, details)
    history.store(gallery.workspace, [entry])
    assert [past.details for past in answers(gallery)] == [details]
    gallery.remove("Augusta")
    assert answers(gallery) == []
