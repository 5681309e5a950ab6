import stat
import sys

import duckdb
import pytest

from engine.errors import InktraceError
from engine.places import home
from engine.store import Workspace, galleries
from engine.writers.gallery import Gallery, gallery_names
from tests.drawn import bytes_in, counts, word, words


@pytest.mark.parametrize("log_left", [False, True])
def test_a_workspace_from_a_newer_version_is_refused_untouched(workspace, log_left):
    Gallery.open()
    with duckdb.connect(Workspace().database) as db:
        db.execute("UPDATE format SET version = version + 1")
        if log_left:
            db.execute("PRAGMA disable_checkpoint_on_shutdown")
    before = {path: path.read_bytes() for path in workspace.rglob("*") if path.is_file()}
    assert any(path.suffix == ".wal" for path in before) == log_left
    for attempt in (Gallery.open, Gallery().delete, lambda: Gallery().enrol("Ada", word(0, 0))):
        with pytest.raises(InktraceError, match="newer Inktrace"):
            attempt()
    assert {path: path.read_bytes() for path in workspace.rglob("*") if path.is_file()} == before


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
    with pytest.raises(InktraceError, match=r"(?s)can't be used.*workspace salvage"):
        Gallery.open()
    assert Workspace().database.read_bytes() == b"not a database" * 999


def test_an_error_undoes_the_whole_transaction():
    with pytest.raises(KeyboardInterrupt), Workspace().change("galleries") as db:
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


@pytest.mark.skipif(sys.platform == "win32", reason="has no such permissions")
@pytest.mark.parametrize("made_by", [home, Gallery.open])
@pytest.mark.parametrize("there", [False, True])
def test_only_its_owner_can_enter_the_workspace_whoever_made_it(workspace, made_by, there):
    if there:
        workspace.mkdir()
        workspace.chmod(0o755)
    made_by()
    assert stat.S_IMODE(workspace.stat().st_mode) == 0o700


@pytest.mark.skipif(sys.platform == "win32", reason="has no such permissions")
def test_in_a_folder_that_is_everyones_the_records_and_files_are_still_private(workspace):
    workspace.mkdir()
    workspace.chmod(0o1777)
    Gallery.open().enrol("Ada", word(0, 0))
    readable = {path.name for path in workspace.iterdir() if path.stat().st_mode & 0o077}
    assert stat.S_IMODE(workspace.stat().st_mode) == 0o1777 and readable <= {"lock", "stamp", "erased"}
