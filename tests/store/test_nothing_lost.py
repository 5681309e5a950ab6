"""Kills, a full disk and a crowd: a confirmed change survives, and a half-made one leaves no trace."""

import itertools
import random
import shutil
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import duckdb
import pytest

from engine.errors import InktraceError
from engine.ink.files import list_files
from engine.ink.read import Document
from engine.store import Workspace, schema
from engine.writers import history
from engine.writers.batch import identify_files
from engine.writers.gallery import Gallery
from tests.apart import apart, linux_only, processes
from tests.drawn import bytes_in, counts, word, words

pytestmark = linux_only

ORPHANS = """
    SELECT digest FROM documents ANTI JOIN samples USING (digest)
    UNION ALL SELECT digest FROM samples ANTI JOIN documents USING (digest)
    UNION ALL SELECT coalesce(id, sample) FROM samples FULL JOIN embeddings ON id = sample
        WHERE id IS NULL OR sample IS NULL
"""
# The gallery before each of the changes that `keep_changing` goes round.
STATES = [{}, {"Ada": 2}, {"Ada": 2, "Bo": 2}, {"Ada": 4}]


def assert_whole(gallery):
    with gallery.workspace.connect() as db:
        assert db.execute(ORPHANS).fetchall() == []
    assert len(gallery.roster) == len(gallery.writers())


def keep_changing(folder, first, ada, bo, pipe):
    gallery = Gallery(workspace=Workspace(folder))
    changes = [
        lambda: gallery.enrol("Ada", ada),
        lambda: gallery.enrol("Bo", bo),
        lambda: gallery.merge("Bo", "Ada"),
        lambda: gallery.remove("Ada"),
    ]
    for step in itertools.count(first):
        pipe.send(step)
        changes[step % 4]()


def killed(function, arguments, delay):
    """Kill a process some time after its first report. Returns its last."""
    ours, theirs = processes().Pipe()
    process = processes().Process(target=function, args=(*arguments, theirs))
    process.start()
    assert ours.poll(60)
    time.sleep(delay)
    process.kill()
    process.join()
    assert process.exitcode == -9
    while ours.poll():
        last = ours.recv()
    return last


def test_a_kill_at_any_point_leaves_the_state_before_or_after_the_change(workspace):
    chance, state, ada, bo = random.Random(0), 0, words(0, 2), words(1, 2)
    for _ in range(8):
        begun = killed(keep_changing, (workspace, state, ada, bo), chance.uniform(0, 0.5))
        gallery = Gallery.open()
        state = STATES.index(counts(gallery))
        assert state in (begun % 4, (begun + 1) % 4)
        assert_whole(gallery)
        assert state or ada[0].data[100:200] not in bytes_in(workspace)


def migrate_slowly(folder, formats, pipe):
    with duckdb.connect(Workspace(folder).database) as db:
        pipe.send("begun")
        schema.migrate(db, formats)
    time.sleep(60)


def test_a_kill_during_migration_leaves_one_format_or_the_next(workspace, tmp_path):
    Gallery.open().enrol("Ada", words(0, 2))
    formats, first = shutil.copytree(schema.FORMATS, tmp_path / "formats"), schema.latest_version()
    for version in range(first + 1, first + 40):
        (formats / str(version)).mkdir()
        script = f"CREATE TABLE step_{version} AS FROM range(20000); UPDATE samples SET page = page + 1;"
        (formats / str(version) / "step.sql").write_text(script)
    for delay in (0.01, 0.03, 0.05, 0.08):
        killed(migrate_slowly, (workspace, formats), delay)
        with duckdb.connect(Workspace().database) as db:
            steps = schema.check_version(db, formats) - first
            assert db.execute("SELECT page FROM samples").fetchall() == [(1 + steps,)] * 2
            assert len(db.execute("FROM duckdb_tables() WHERE table_name LIKE 'step%'").fetchall()) == steps
    with duckdb.connect(Workspace().database) as db:
        schema.migrate(db, formats)
        assert schema.check_version(db, formats) == first + 39


def enrol_on_a_full_disk(folder, limit, known):
    """No file can grow past `limit` bytes. Returns how many writers were confirmed before an error."""
    import resource

    gallery = Gallery(workspace=Workspace(folder))
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    for confirmed in range(100):
        try:
            gallery.enrol(
                f"Hand {confirmed}",
                [Document(one.name, one.data + bytes(confirmed + 99_000)) for one in known],
            )
        except InktraceError:
            return confirmed
    raise AssertionError("the disk never filled")


@pytest.mark.parametrize("room", [-100_000, 0, 5_000, 300_000])
def test_on_a_full_disk_each_enrolment_is_kept_whole_or_refused(workspace, room):
    Gallery().enrol("Ada", words(0, 2))
    confirmed = apart(enrol_on_a_full_disk, workspace, Workspace().size() + room, words(1, 2))
    gallery = Gallery.open()
    assert counts(gallery) == {"Ada": 2} | {f"Hand {hand}": 2 for hand in range(confirmed)}
    assert confirmed or room < 300_000
    assert_whole(gallery)


def test_erasing_that_cannot_write_says_so_and_is_finished_once_it_can(workspace):
    gallery = Gallery.open()
    gallery.enrol("Ada", words(0, 2))
    gallery.enrol("Bo", words(1, 2))
    (workspace / "fresh.duckdb").mkdir()
    with pytest.raises(InktraceError, match="until the disk has room"):
        gallery.remove("Bo")
    assert counts(gallery) == {"Ada": 2}
    (workspace / "fresh.duckdb").rmdir()
    before = Workspace().database.stat().st_ino
    assert counts(gallery) == {"Ada": 2} and Workspace().database.stat().st_ino != before
    assert word(1, 0).data[100:200] not in bytes_in(workspace)


def work_beside_others(folder, name, known):
    gallery = Gallery.open(workspace=Workspace(folder))
    gallery.enrol(f"{name} by mistake", known[0])
    gallery.enrol(name, known[1:])
    gallery.remove(f"{name} by mistake")
    gallery.enrol("Everyone's", known[1])
    return [row.error for row in identify_files(gallery, list_files(known[2]))]


def test_processes_and_threads_share_a_new_workspace_with_no_lock_error(workspace):
    with ProcessPoolExecutor(3, processes()) as others, ThreadPoolExecutor(2) as threads:
        jobs = [
            pool.submit(work_beside_others, workspace, f"Hand {hand}", words(hand, 3))
            for hand, pool in enumerate([others] * 3 + [threads] * 2)
        ]
    assert [job.result() for job in jobs] == [[None]] * 5
    assert counts(Gallery.open()) == {f"Hand {hand}": 2 for hand in range(5)} | {"Everyone's": 5}
    assert history.latest(Workspace())[1] > 0
