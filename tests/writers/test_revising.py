from dataclasses import replace

import pytest

from engine.data.synthetic import draw_page
from engine.errors import InktraceError
from engine.ink.read import Document
from engine.writers import history
from engine.writers.gallery import Gallery
from engine.writers.pages import Page, find_page
from engine.writers.revising import revise_sample
from engine.writers.upkeep import read_all_again
from tests.drawn import encoded


def test_a_sample_takes_other_words_of_its_page_unless_they_are_anothers():
    letter, gallery = Document("letter.png", encoded(draw_page(2, 0, lines=2))), Gallery.open()
    whole = find_page(letter, 1)

    def part(*chosen):
        return Page(letter, 1, whole.writing.keeping(chosen), marked=True)

    gallery.enrol_pages("Ada", [whole])
    [before], past = gallery.samples("Ada"), history.record(gallery, gallery.identify(letter), letter)
    revise_sample(gallery, before, part(0, 1))
    # A process that was reading the whole page again meanwhile does not undo the choice.
    read_all_again(gallery.workspace, gallery.name, gallery.model, [before], lambda *step: None)
    [after] = gallery.samples("Ada")
    assert after.marked and len(gallery.words("Ada").inks) == after.words == 2
    assert replace(after, words=before.words, marks="", inks=before.inks, vectors=before.vectors) == before
    assert history.latest(gallery.workspace)[0] == [past]
    assert not gallery.workspace.files.path(before.inks).exists()

    gallery.enrol_pages("Grace", [part(2)])
    with pytest.raises(InktraceError, match="enrolled for Grace"):
        revise_sample(gallery, after, part(1, 2))
    assert gallery.samples("Ada") == [after]
