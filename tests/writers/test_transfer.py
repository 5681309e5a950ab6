import io
import json
import zipfile
from dataclasses import replace

import pytest

from engine.data.synthetic import draw_page
from engine.errors import InktraceError
from engine.ink.read import Document
from engine.store import Workspace
from engine.writers.gallery import Gallery, gallery_names
from engine.writers.pages import Page, find_page
from engine.writers.transfer import export_gallery, import_gallery
from tests.drawn import bytes_in, counts, encoded, word, words, zipped


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    gallery = Gallery.open("letters", Workspace(tmp_path_factory.mktemp("other machine")))
    gallery.enrol("../x", words(0, 3))
    letter = Document("letter.png", encoded(draw_page(1, 0, lines=2)))
    gallery.enrol_pages("李明", [Page(letter, 1, find_page(letter, 1).writing.keeping([1, 2]), marked=True)])
    file = io.BytesIO()
    export_gallery(gallery, file)
    return gallery, file.getvalue()


def altered(data, change):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["gallery.json"])
    change(manifest, members)
    return io.BytesIO(zipped(members | {"gallery.json": json.dumps(manifest)}))


def test_a_gallery_arrives_whole(exported):
    original, data = exported
    copy = import_gallery(io.BytesIO(data))
    assert (copy.name, copy.writers()) == ("letters", original.writers())
    for writer in counts(original):
        for ours, theirs in zip(copy.samples(writer), original.samples(writer), strict=True):
            assert replace(ours, id=theirs.id) == theirs
            assert copy.original(ours) == original.original(theirs)
    assert copy.identify(word(1, 9)).ranking == original.identify(word(1, 9)).ranking


def test_a_gallery_with_writers_is_never_overwritten(exported):
    Gallery.open("letters").enrol("Ada", word(2, 0))
    with pytest.raises(InktraceError, match="already"):
        import_gallery(io.BytesIO(exported[1]))
    import_gallery(io.BytesIO(exported[1]), "theirs")
    assert (counts(Gallery("letters")), counts(Gallery("theirs"))) == ({"Ada": 1}, {"../x": 3, "李明": 1})


def test_vectors_of_another_model_are_replaced(exported):
    data = altered(
        exported[1], lambda manifest, _: [row.update(model="other") for row in manifest["samples"]]
    )
    steps = []
    import_gallery(data).refresh(lambda *step: steps.append(step))
    assert steps[-1] == (4, 4)


DAMAGE = {
    "newer": lambda manifest, members: manifest.update(format=99),
    "no samples": lambda manifest, members: manifest.update(samples=None),
    "nameless": lambda manifest, members: manifest["samples"][-1].update(writer=""),
    "bad page": lambda manifest, members: manifest["samples"][-1].update(page="one"),
    "missing file": lambda manifest, members: members.pop(f"files/{manifest['samples'][-1]['digest']}"),
    "other file": lambda manifest, members: members.update(
        {f"files/{manifest['samples'][-1]['digest']}": "x"}
    ),
    "no words": lambda manifest, members: manifest["samples"][-1].update(
        inks=manifest["samples"][0]["digest"]
    ),
    "other vectors": lambda manifest, members: manifest["samples"][-1].update(
        vectors=manifest["samples"][0]["vectors"]
    ),
    "a path for a digest": lambda manifest, members: manifest["samples"][-1].update(
        digest="../x", note="its original is missing"
    ),
    "bad words": lambda manifest, members: members.update({f"files/{manifest['samples'][-1]['inks']}": "x"}),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_export_leaves_no_trace(exported, damage):
    with pytest.raises(InktraceError):
        import_gallery(altered(exported[1], DAMAGE[damage]))
    assert gallery_names() == [] and word(0, 0).data not in bytes_in(Workspace().folder)


@pytest.mark.parametrize(
    "data", [b"", b"\x80\x04N.", zipped({"a.png": "1"})], ids=["empty", "pickle", "other zip"]
)
def test_any_other_file_is_refused(data):
    with pytest.raises(InktraceError, match="not a"):
        import_gallery(io.BytesIO(data))
