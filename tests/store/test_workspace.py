import gzip
from pathlib import Path

import duckdb
import pytest

from engine.errors import InktraceError
from engine.store import Workspace, documents, galleries, schema
from engine.writers import history
from engine.writers.gallery import Gallery, gallery_names
from tests.drawn import bytes_in, counts, word, words

FROZEN = Path(__file__).parent / "formats"
COLUMNS = "SELECT table_name, column_name, data_type FROM duckdb_columns() WHERE NOT internal"


@pytest.mark.parametrize("version", range(1, schema.latest_version() + 1))
def test_a_workspace_of_each_format_opens_with_all_that_it_held(workspace, tmp_path, version):
    workspace.mkdir()
    Workspace().database.write_bytes(gzip.decompress((FROZEN / f"{version}.duckdb.gz").read_bytes()))
    gallery = Gallery.open("letters")
    assert counts(gallery) == {"O'Brien": 3, "李明": 3}
    assert gallery.identify(gallery.original(gallery.samples("李明")[0])).ranking[0].writer == "李明"
    [past], _ = history.latest(Workspace())
    assert len(history.reopen(Workspace(), past)[0].words) == 1
    with Workspace().connect() as old, Workspace(tmp_path / "new").connect() as new:
        assert set(old.execute(COLUMNS).fetchall()) == set(new.execute(COLUMNS).fetchall())


@pytest.mark.parametrize("log_left", [False, True])
def test_a_workspace_from_a_newer_version_is_refused_untouched(workspace, log_left):
    Gallery.open()
    with duckdb.connect(Workspace().database) as db:
        db.execute("UPDATE format SET version = version + 1")
        if log_left:
            db.execute("PRAGMA disable_checkpoint_on_shutdown")
    before = {path: path.read_bytes() for path in workspace.iterdir()}
    assert any(path.suffix == ".wal" for path in before) == log_left
    for attempt in (Gallery.open, Gallery().delete, lambda: Gallery().enrol("Ada", word(0, 0))):
        with pytest.raises(InktraceError, match="newer Inktrace"):
            attempt()
    assert {path: path.read_bytes() for path in workspace.iterdir()} == before


@pytest.mark.parametrize("torn", [False, True])
def test_a_log_left_by_a_kill_is_applied_if_whole_and_leaves_no_trace_if_not(workspace, torn):
    Gallery.open()
    with duckdb.connect(Workspace().database) as db:
        db.execute("PRAGMA disable_checkpoint_on_shutdown; INSERT INTO galleries VALUES ('being made', 1)")
    [log] = workspace.glob("*.wal")
    log.write_bytes(log.read_bytes()[: -1 if torn else None])
    assert ("being made" in gallery_names()) == (b"being made" in bytes_in(workspace)) == (not torn)


def test_a_file_that_is_no_database_is_reported_and_kept(workspace):
    workspace.mkdir()
    Workspace().database.write_bytes(b"not a database" * 999)
    with pytest.raises(InktraceError, match="can't be used"):
        Gallery.open()
    assert Workspace().database.read_bytes() == b"not a database" * 999


def test_an_error_undoes_the_whole_transaction():
    with pytest.raises(KeyboardInterrupt), Workspace().connect() as db:
        galleries.touch(db, "half made")
        raise KeyboardInterrupt
    with Workspace().connect() as db:
        assert galleries.names(db) == []


def test_any_folder_name_will_do(tmp_path):
    gallery = Gallery.open(workspace=Workspace(tmp_path / "O'Brien; 李明 x=[1]*"))
    gallery.enrol("Ada", words(0, 2))
    gallery.remove_samples([gallery.samples("Ada")[0].id])
    assert counts(gallery) == {"Ada": 1}


def test_a_quota_refuses_what_would_pass_it(workspace):
    Gallery.open()
    gallery = Gallery.open(workspace=Workspace(quota=Workspace().size() * 5 // 4 + 1000))
    with pytest.raises(InktraceError, match="quota"):
        gallery.enrol("Ada", words(0))
    assert counts(gallery) == {}


def test_a_file_of_many_parts_is_stored_once_and_comes_back_whole():
    files = {"a": bytes(range(256)) * 1000 + b"end", "b": b"1"}
    with Workspace().connect() as db:
        documents.put(db, files)
        documents.put(db, files)
        assert documents.get(db, ["b", "a"]) == files
