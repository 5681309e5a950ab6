"""Damage is named, what it spared is salvaged, and the damaged copy never changes."""

import shutil
import sys

import pytest

from engine.errors import InktraceError
from engine.store import Workspace, damage, schema
from engine.store.atlas import saved_sets
from engine.store.backup import back_up
from engine.writers import history
from engine.writers.gallery import Gallery
from engine.writers.salvage import salvage
from tests.drawn import counts
from tests.store.formats.freeze import HELD, thaw


@pytest.fixture
def place(workspace):
    return thaw(schema.VERSION, workspace)


def problems(place):
    with damage.at_rest(place):
        return damage.check(place).problems


def contents(place):
    return {
        path: path.read_bytes() for path in place.folder.rglob("*") if path.is_file() and path.name != "lock"
    }


def spoil(path, near=b""):
    """Change four bytes, just where these first stand."""
    data = bytearray(path.read_bytes())
    start = data.index(near)
    data[start : start + 4] = bytes(255 - byte for byte in data[start : start + 4])
    path.write_bytes(data)


def salvaged(place, folder):
    before = contents(place)
    assert problems(place)
    with pytest.raises(InktraceError, match="workspace salvage"):
        back_up(place, folder.with_suffix(".zip"))
    losses = salvage(place, folder).losses
    assert contents(place) == before and not folder.with_suffix(".zip").exists()
    assert problems(Workspace(folder)) == ()
    return Gallery("letters", Workspace(folder)), "\n".join(losses)


DAMAGE = {
    "cut short": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "emptied": lambda path: path.write_bytes(b""),
    "deleted": lambda path: path.unlink(),
    "its header changed": lambda path: spoil(path, b"DUCK"),
    "a name changed": lambda path: spoil(path, b"O'Brien"),
    "its tables changed": lambda path: spoil(path, b"digit_sets"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_database_points_to_a_salvage_that_loses_nothing(place, tmp_path, kind):
    DAMAGE[kind](place.database)
    with pytest.raises(InktraceError, match=r"workspace check.*workspace salvage"):
        Gallery("letters").samples("Mary"), history.latest(place)
    gallery, losses = salvaged(place, tmp_path / "new")
    assert (counts(gallery), history.latest(gallery.workspace)[1], losses) == (HELD, 1, "")
    assert saved_sets(gallery.workspace, "encoder") == [("Mine", b"embedded", None)]


def test_a_sample_outlives_its_original_or_its_words(place, tmp_path):
    old = Gallery("letters")
    (first, second, third), [chosen] = old.samples("O'Brien"), old.samples("Mary")
    for digest in (first.digest, second.inks, third.digest, third.inks, chosen.inks):
        spoil(place.files.path(digest))
    place.files.path(history.latest(place)[0][0].kept).unlink()
    with pytest.raises(InktraceError, match="workspace salvage"):
        old.original(first)
    assert sum("O'Brien" in problem for problem in problems(place)) == 3

    gallery, losses = salvaged(place, tmp_path / "new")
    assert counts(gallery) == {"O'Brien": 2, "李明": 3} and len(gallery.words("O'Brien").inks) == 2
    assert [sample.id for sample in gallery.noted()] == [first.id]
    assert losses.count("is lost") == 2 and "without its writing" in losses
    assert [path.read_bytes() for path in (tmp_path / "new/recovered").glob("*.png")] == [
        old.original(chosen).data
    ]


@pytest.mark.parametrize("part", ["an original", "the samples"])
def test_a_damaged_workspace_of_format_1_is_salvaged_too(workspace, tmp_path, part):
    place = thaw(1, workspace)
    spoil(place.database, b"IDAT" if part == "an original" else b"/home/owner")
    data = place.database.read_bytes()
    with pytest.raises(InktraceError, match="workspace salvage"):
        Gallery.open("letters")
    assert place.database.read_bytes() == data and not any(place.files.digests())
    gallery, losses = salvaged(place, tmp_path / "new")
    if part == "an original":
        assert counts(gallery) == HELD and "without its original" in losses
    else:
        assert "samples may be lost" in losses and len(list((tmp_path / "new/recovered").iterdir())) == 7


def test_a_backup_unpacked_is_the_workspace_again(place, tmp_path):
    (place.folder / "runs/1").mkdir(parents=True)
    (place.folder / "runs/1/weights").write_text("trained")
    place.cache.fetch("key", lambda: "computed")
    for _ in range(2):  # A backup replaces an earlier one.
        back_up(place, tmp_path / "all.zip")
    shutil.unpack_archive(tmp_path / "all.zip", tmp_path / "back")
    back = Workspace(tmp_path / "back")
    assert problems(back) == () and counts(Gallery("letters", back)) == HELD
    assert history.latest(back) == history.latest(place) and not back.cache.folder.exists()
    assert (back.folder / "runs/1/weights").read_text() == "trained"
    assert sys.platform == "win32" or not (tmp_path / "all.zip").stat().st_mode & 0o077


def test_neither_a_salvage_nor_a_backup_writes_over_anything(place, tmp_path):
    (tmp_path / "scan.zip").write_bytes(b"PK scans")
    before = contents(place)
    for taken in (tmp_path, tmp_path / "scan.zip", place.folder, place.folder / "files/new"):
        for job in (salvage, back_up):
            with pytest.raises(InktraceError, match="Choose"):
                job(place, taken)
    assert contents(place) == before and (tmp_path / "scan.zip").read_bytes() == b"PK scans"
