"""What any release stored opens whole. `formats/freeze.py` says what was stored."""

import io
import zipfile

import pytest
from safetensors.numpy import load

from engine.store import Workspace, schema
from engine.store.atlas import saved_sets
from engine.writers import history, transfer
from engine.writers.gallery import Gallery
from engine.writers.packing import pack_inks, unpack_inks
from tests.drawn import counts
from tests.store.formats.freeze import FROZEN, HELD, thaw

COLUMNS = "SELECT table_name, column_name, data_type FROM duckdb_columns() WHERE NOT internal"


def assert_whole(gallery):
    """The gallery has not been read again yet."""
    read = gallery.workspace.files.read
    [chosen] = gallery.samples("Mary")
    inks = unpack_inks(read(chosen.inks))
    assert counts(gallery) == HELD and chosen.marked and chosen.label == "post/letter.png"
    assert len(inks) == len(load(read(chosen.vectors))["vectors"]) == 2

    assert gallery.identify(gallery.original(gallery.samples("李明")[0])).ranking[0].writer == "李明"
    assert counts(gallery) == HELD and pack_inks(gallery.words("Mary").inks) == pack_inks(inks)
    file = io.BytesIO()
    transfer.export_gallery(gallery, file)
    assert b"owner" not in zipfile.ZipFile(file).read("gallery.json")


@pytest.mark.parametrize("version", range(1, schema.VERSION + 1))
def test_a_workspace_of_each_format_opens_with_all_that_it_held(workspace, tmp_path, version):
    place = thaw(version, workspace)
    gallery = Gallery("letters")
    assert_whole(gallery)
    assert gallery.samples("O'Brien")[0].name == "/home/owner/scans/0-0.png"
    assert saved_sets(place, "encoder") == [("Mine", b"embedded", None)]
    assert saved_sets(place, "a new encoder") == [("Mine", b"", b"pictures")]
    [past], _ = history.latest(place)
    assert past.ranking[0][0] == "李明" and len(history.reopen(place, past)[0].words) == 1
    with place.connect() as old, Workspace(tmp_path / "new").connect() as new:
        assert old.execute(COLUMNS).fetchall() == new.execute(COLUMNS).fetchall()
        assert old.execute("SELECT newick FROM matrices").fetchall() == [("Mine;",)]
    gallery.remove("李明")
    assert history.latest(place)[1] == 0


@pytest.mark.parametrize("version", range(1, transfer.FORMAT + 1))
def test_an_export_of_each_format_is_imported_whole(version):
    assert_whole(transfer.import_gallery(FROZEN / f"{version}.export.zip"))
