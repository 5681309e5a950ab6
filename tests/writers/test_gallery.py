import copy

import duckdb
import numpy as np
import pytest
from PIL import Image

from engine.data.synthetic import draw_page
from engine.errors import InktraceError
from engine.ink.files import list_files
from engine.ink.read import Document, decode
from engine.scoring.model import default_model
from engine.store import Workspace
from engine.writers import history
from engine.writers.batch import identify_files
from engine.writers.enrolment import SeveralFoldersError
from engine.writers.gallery import Gallery, gallery_names
from engine.writers.packing import pack_inks
from engine.writers.pages import Page, find_page
from tests.drawn import AWKWARD_NAMES, bundled, bytes_in, counts, encoded, saved, word, words, zipped

BLANK = np.full((300, 400), 255, np.uint8)


@pytest.fixture
def gallery():
    gallery = Gallery.open()
    gallery.enrol("Ada", words(0))
    gallery.enrol("Grace", words(1))
    return gallery


@pytest.fixture(scope="module")
def letter():
    return Document("letter.png", encoded(draw_page(2, 0, lines=3)))


def ranked(gallery, source):
    return [candidate.writer for candidate in gallery.identify(source).ranking]


def test_a_new_word_gets_its_writer_however_it_is_given(gallery, tmp_path):
    asked = word(1, 9)
    path, grey = saved(tmp_path, [asked]) / asked.name, decode(asked.data)
    rankings = {
        gallery.identify(one).ranking for one in (path, str(path), asked.data, grey, Image.fromarray(grey))
    }
    assert [ranking[0].writer for ranking in rankings] == ["Grace"]


def test_each_page_is_answered_alone_and_a_blank_one_keeps_its_place(gallery):
    bundle = bundled([draw_page(1, 5, lines=2), BLANK, draw_page(0, 5, lines=2)], "PDF")
    first, blank, last = gallery.identify_pages(bundle)
    assert (first.ranking[0].writer, blank.verdict, last.ranking[0].writer) == ("Grace", "none", "Ada")
    assert len(gallery.identify(bundle).vectors) == len(first.vectors) + len(last.vectors)
    with pytest.raises(InktraceError, match=r"^blank.png: no handwriting"):
        gallery.identify(Document("blank.png", encoded(BLANK)))


def test_identifying_opens_no_connection(gallery, monkeypatch):
    monkeypatch.delattr(duckdb, "connect")
    assert ranked(gallery, word(0, 9))[0] == "Ada"


def test_an_open_gallery_follows_changes_made_elsewhere(gallery):
    other = Gallery()
    other.enrol("Mary", words(2))
    other.rename("Ada", "Augusta")
    other.remove("Grace")
    assert ranked(gallery, word(2, 9)) == ["Mary", "Augusta"]
    other.remove_samples([other.samples("Mary")[0].id])
    assert gallery.identify(word(2, 9)).ranking[0].probability == pytest.approx(
        Gallery.open().identify(word(2, 9)).ranking[0].probability
    )
    other.delete()
    other.enrol("Ida", words(3))
    assert ranked(gallery, word(2, 9)) == ["Ida"]


def test_galleries_are_apart(gallery):
    Gallery.open("letters").enrol("Ada", words(0, 2))
    gallery.delete()
    assert gallery_names() == ["letters"]
    assert Gallery.open("letters").original(Gallery("letters").samples("Ada")[0]) == word(0, 0)


def test_an_image_enrolled_twice_is_stored_once(gallery):
    again = gallery.enrol("Ada", [word(0, 0), word(0, 4), Document("copy.png", word(0, 4).data)])
    assert (again.added, again.repeated) == (1, 2)
    Gallery("another").enrol("Mary", word(0, 4))
    assert bytes_in(gallery.workspace.folder).count(word(0, 4).data) == 1


def test_writing_that_another_writer_has_is_refused_with_the_cause(gallery, letter):
    with pytest.raises(InktraceError, match=r"0-1.png: .* enrolled for Ada already"):
        gallery.enrol("Mary", [word(2, 0), word(0, 1)])
    assert "Mary" not in counts(gallery)
    skipping = gallery.enrol("Mary", [word(2, 0), word(0, 1)], skip_bad=True)
    assert (skipping.added, skipping.repeated, len(skipping.problems)) == (1, 0, 1)
    both = gallery.enrol_folders(zipped({"Bo/a.png": word(3, 0).data, "Cy/b.png": word(3, 0).data}))
    assert [one.enrolled for one in both] == [True, False]


def test_a_page_in_two_hands_goes_to_two_writers_only_by_parts_that_differ(gallery, letter):
    found = find_page(letter, 1)

    def part(*chosen):
        return [Page(letter, 1, found.writing.keeping(chosen), marked=True)]

    gallery.enrol_pages("Ada", part(0, 1))
    for overlapping in (part(1, 2), [found]):
        with pytest.raises(InktraceError, match="enrolled for Ada"):
            gallery.enrol_pages("Grace", overlapping)
    assert gallery.enrol_pages("Grace", part(2, 3)).added == 1


def test_several_writers_folders_become_one_writer_only_on_request(gallery):
    folders = zipped({f"known/{name}/a.png": word(2, number).data for number, name in enumerate("AB")})
    with pytest.raises(SeveralFoldersError) as refusal:
        gallery.enrol("Mary", folders)
    assert refusal.value.folders == ("A", "B") and "Mary" not in counts(gallery)
    assert gallery.enrol("Mary", folders, one_writer=True).added == 2


def test_a_picture_given_with_its_file_of_lines_is_enrolled_by_them_and_only_once(letter):
    height, width = decode(letter.data).shape
    line = f'<TextLine HPOS="0" VPOS="0" WIDTH="{width}" HEIGHT="{height // 3}"/>'
    alto = f'<alto><Layout><Page WIDTH="{width}" HEIGHT="{height}">{line}</Page></Layout></alto>'
    gallery, files = Gallery(), [letter, Document("letter.xml", alto.encode())]
    assert 0 < gallery.enrol("Ada", files).words < len(find_page(letter, 1).writing.words)
    assert gallery.enrol("Ada", files).repeated == 1 and gallery.samples("Ada")[0].marked


def test_a_new_gallery_never_opens_one_that_exists():
    assert Gallery.create("Letters").name == "Letters"
    for name in ("Letters", " letters", "default", "demo-synthetic"):
        with pytest.raises(InktraceError, match="Choose another"):
            Gallery.create(name)
    assert gallery_names() == ["Letters"]


def test_one_bad_file_enrols_nothing_unless_it_may_be_skipped(gallery):
    files = [*words(2), Document("broken.png", b"x"), Document("blank.png", encoded(BLANK))]
    with pytest.raises(InktraceError, match=r"broken.png: not a picture.*\nblank.png: no handwriting"):
        gallery.enrol("Mary", files)
    assert "Mary" not in counts(gallery)
    assert len(gallery.enrol("Mary", files, skip_bad=True).problems) == 2
    assert counts(gallery)["Mary"] == 4


def test_every_written_page_enrols_and_the_blank_backs_are_passed_over(gallery):
    bundle = bundled([draw_page(2, 0, lines=2), BLANK, draw_page(2, 1, lines=2)], "TIFF")
    assert gallery.enrol("Mary", bundle).problems == gallery.enrol("Mary", bundle).problems == ()
    assert [sample.page for sample in gallery.samples("Mary")] == [1, 3]
    assert {writer.name: writer.scant for writer in gallery.writers()} == {
        "Ada": True,
        "Grace": True,
        "Mary": False,
    }


def test_a_zip_of_folders_enrols_each_writer_who_can_be():
    members = {
        f"known/{name}/{one.name}": one.data for hand, name in enumerate("ABC") for one in words(hand, 2)
    }
    gallery, steps = Gallery.open(), []
    enrolments = gallery.enrol_folders(
        zipped(members | {"known/B/bad.png": b"x"}), lambda *step: steps.append(step)
    )
    assert [one.enrolled for one in enrolments] == [True, False, True]
    assert counts(gallery) == {"A": 2, "C": 2}
    assert steps == [(done, 7) for done in range(1, 8)]


def test_names_stay_the_text_that_they_are():
    gallery = Gallery.open("../O'Brien")
    for number, name in enumerate(AWKWARD_NAMES):
        gallery.enrol(name, word(number, 0))
    assert set(counts(gallery)) == set(ranked(gallery, word(0, 1))) == set(AWKWARD_NAMES)
    assert gallery.enrol(" Mu\u0308ller ", word(0, 2)).writer == "Müller"
    with pytest.raises(InktraceError, match="A name needs"):
        gallery.enrol(" ", word(0, 1))


def test_merging_joins_two_writers_and_renaming_never_merges(gallery):
    gallery.enrol("A. L.", word(0, 7))
    with pytest.raises(InktraceError, match="already"):
        gallery.rename("A. L.", "Ada")
    with pytest.raises(InktraceError, match="no writer named Adda"):
        gallery.merge("A. L.", "Adda")
    gallery.merge("Ada", "Ada")
    gallery.merge("A. L.", "Ada")
    assert counts(gallery) == {"Ada": 5, "Grace": 4}


def test_a_writers_words_come_with_their_vectors(gallery, letter):
    gallery.enrol("Ada", letter)
    known = gallery.words("Ada")
    assert len(known.inks) == len(known.samples) == gallery.writers()[0].words
    assert known.samples[-1].name == "letter.png"
    again = np.concatenate([gallery.model.embed([ink]) for ink in known.inks[:4]])
    assert np.allclose(known.vectors["vector"][:4], again["vector"], atol=1e-3)


def test_a_new_model_embeds_again_and_keeps_the_users_marks(letter):
    earlier = copy.copy(default_model())
    earlier.hash, earlier.embed = "earlier", lambda inks: np.ones((len(inks), 3), np.float32)
    old = Gallery(model=earlier)
    old.enrol("Ada", words(0))
    chosen = find_page(letter, 1).writing.keeping([0, 2, 5])
    old.enrol_pages("Mary", [Page(letter, 1, chosen, marked=True)])

    steps = []
    gallery = Gallery.open(progress=lambda *step: steps.append(step))
    assert steps == [(done, 5) for done in range(6)]
    assert ranked(gallery, word(2, 9)) == ["Mary", "Ada"]
    assert pack_inks(gallery.words("Mary").inks) == pack_inks([one.ink for one in chosen.words])
    Gallery.open(progress=lambda *step: pytest.fail("embedded twice"))


def test_samples_that_cannot_be_read_again_keep_their_words_and_are_named(letter):
    earlier = copy.copy(default_model())
    earlier.hash = "earlier"
    old, writing = Gallery(model=earlier), find_page(letter, 1).writing.keeping([0, 1])
    for name, document in [
        ("Ada", Document("blank.png", encoded(BLANK))),
        ("Bo", word(1, 0)),
        ("Cy", letter),
    ]:
        old.enrol_pages(name, [Page(document, 1, writing)])
    old.workspace.files.path(word(1, 0).digest).unlink()

    gallery = Gallery.open()
    assert [(one.name, one.words, one.note) for one in gallery.noted()] == [
        ("blank.png", 2, "no handwriting is found in it now"),
        ("1-0.png", 2, "its original is missing"),
    ]
    assert gallery.samples("Cy")[0].words == len(find_page(letter, 1).writing.words) > 2
    assert set(ranked(gallery, word(2, 9))) == {"Ada", "Bo", "Cy"}


def test_a_repeated_page_is_answered_from_the_cache(gallery, letter):
    first = gallery.identify(letter)
    gallery.model = copy.copy(gallery.model)
    gallery.model.embed = None
    assert gallery.identify(letter).ranking == first.ranking


def test_removing_a_writer_leaves_none_of_their_bytes(gallery, letter, workspace):
    asked = Document("asked-of-her.png", word(2, 9).data)
    gallery.enrol("Mary Somerville", [letter, *words(2)])
    gallery.identify(letter)
    history.record(gallery, gallery.identify(asked), asked)
    list(identify_files(gallery, list_files([letter, word(0, 9)])))
    gallery.rename("Mary Somerville", "Mary Fairfax")
    known = gallery.words("Mary Fairfax")
    traces = [
        *(
            b"Mary Fairfax",
            b"asked-of-her",
            letter.digest.encode(),
            letter.data[500:540],
            word(2, 0).data[500:540],
        ),
        *(known.vectors["vector"][-1, :8].tobytes(), pack_inks(known.inks[-1:])[200:240]),
    ]
    held = bytes_in(workspace)
    assert all(trace in held for trace in traces) and any((workspace / "cache").iterdir())

    gallery.remove("Mary Fairfax")
    held = bytes_in(workspace)
    assert not any(trace in held for trace in [b"Mary Somerville", *traces])
    assert not (workspace / "cache").exists()
    [past], _ = history.latest(Workspace())
    assert [writer for writer, _ in past.ranking] == ["Ada", "Grace"]
    assert counts(gallery) == {"Ada": 4, "Grace": 4}


def test_every_way_of_saving_one_real_word_gets_the_same_writer(shared):
    gallery = Gallery.open()
    gallery.enrol("Its writer", shared / "samples/same-word/plain.png")
    gallery.enrol_pages("Another", [find_page(list_files(shared / "samples/pages/plain.jpg")[0].read(), 1)])
    for path in (shared / "samples/same-word").iterdir():
        assert ranked(gallery, path)[0] == "Its writer", path
    for path in (shared / "samples/refused").iterdir():
        with pytest.raises(InktraceError, match=path.name):
            gallery.identify(path)
