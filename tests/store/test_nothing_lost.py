"""Kills, a full disk and a crowd: a confirmed change survives, and a half-made one leaves no trace."""

import itertools
import os
import random
import re
import shutil
import signal
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

from engine.errors import InktraceError
from engine.ink.files import list_files
from engine.ink.read import Document
from engine.store import Workspace, schema
from engine.writers import history
from engine.writers.batch import identify_files
from engine.writers.gallery import Gallery, gallery_names
from tests.apart import apart, linux_only, processes
from tests.drawn import bytes_in, counts, word, words
from tests.store.formats.freeze import HELD, thaw

pytestmark = linux_only

# The gallery before each of the changes that `keep_changing` goes round.
STATES = [{}, {"Ada": 2}, {"Ada": 2, "Bo": 2}, {"Ada": 4}]


def assert_files_whole(place):
    with place.connect() as db:
        used = {digest for (digest,) in db.execute("SELECT digest FROM used").fetchall()}
    assert used == set(place.files.digests()) and all(map(place.files.is_sound, used))
    assert not any(place.folder.glob("incoming/*/*"))


def assert_whole(gallery):
    assert_files_whole(gallery.workspace)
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
    for _ in range(4):
        begun = killed(keep_changing, (workspace, state, ada, bo), chance.uniform(0, 0.5))
        gallery = Gallery.open()
        state = STATES.index(counts(gallery))
        assert state in (begun % 4, (begun + 1) % 4)
        assert_whole(gallery)
        assert state or ada[0].data[100:200] not in bytes_in(workspace)


def die_at(step, work, *arguments):
    """Be killed just before this move or removal of a file. A long run of like ones counts as two."""
    seen = []

    def watch(event, details):
        if event in ("os.rename", "os.remove"):
            kind = event, re.sub(r"[0-9a-f/]{32,}", "", str(details[0]))
            if seen[-2:] != [kind, kind]:
                seen.append(kind)
                if len(seen) == step:
                    os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)
    work(*arguments)


def was_killed(step, work, *arguments):
    process = processes().Process(target=die_at, args=(step, work, *arguments))
    process.start()
    process.join()
    assert process.exitcode in (0, -9)
    return bool(process.exitcode)


def list_galleries(folder):
    gallery_names(Workspace(folder))


def test_a_kill_at_each_step_of_a_migration_loses_nothing(tmp_path):
    for step in itertools.count(1):
        place = thaw(1, tmp_path / str(step))
        if not was_killed(step, list_galleries, place.folder):
            break
        gallery = Gallery("letters", place)
        assert (counts(gallery), history.latest(place)[1]) == (HELD, 1)
        assert_files_whole(place)
    assert step > 5


def delete_gallery(folder):
    Gallery("letters", Workspace(folder)).delete()


def test_a_kill_at_each_step_of_an_erasure_leaves_no_trace_once_the_workspace_is_opened(tmp_path):
    whole = thaw(schema.VERSION, tmp_path / "whole")
    for step in itertools.count(1):
        place = Workspace(shutil.copytree(whole.folder, tmp_path / str(step)))
        if not was_killed(step, delete_gallery, place.folder):
            break
        assert bool(gallery_names(place)) == (b"O'Brien" in bytes_in(place.folder))
        assert_files_whole(place)
    assert step > 5


def enrol_on_a_full_disk(folder, limit, known):
    """No file can grow past `limit` bytes. Returns how many writers were confirmed before an error."""
    import resource

    gallery = Gallery(workspace=Workspace(folder))
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    for confirmed in range(100):
        try:
            gallery.enrol(
                f"Hand {confirmed}",
                [Document(one.name, one.data + bytes(confirmed * 200_000)) for one in known],
            )
        except InktraceError:
            return confirmed
    raise AssertionError("the disk never filled")


@pytest.mark.parametrize("room", [-10_000, 0, 5_000, 300_000])
def test_on_a_full_disk_each_enrolment_is_kept_whole_or_refused(workspace, room):
    Gallery().enrol("Ada", words(0, 2))
    confirmed = apart(
        enrol_on_a_full_disk, workspace, Workspace().database.stat().st_size + room, words(1, 2)
    )
    gallery = Gallery.open()
    assert counts(gallery) == {"Ada": 2} | {f"Hand {hand}": 2 for hand in range(confirmed)}
    assert confirmed or room < 300_000
    assert_whole(gallery)


def test_erasing_that_cannot_write_says_so_and_is_finished_once_it_can(workspace):
    gallery = Gallery.open()
    gallery.enrol("Ada", words(0, 2))
    gallery.enrol("Bo", words(1, 2))
    (workspace / "fresh.duckdb").mkdir()
    with pytest.raises(InktraceError, match="until that file can be written anew"):
        gallery.remove("Bo")
    assert counts(gallery) == {"Ada": 2}
    (workspace / "fresh.duckdb").rmdir()
    before = Workspace().database.stat().st_ino
    assert counts(gallery) == {"Ada": 2} and Workspace().database.stat().st_ino != before
    assert word(1, 0).data[100:200] not in bytes_in(workspace)


def work_beside_others(folder, name, known):
    gallery = Gallery.open(workspace=Workspace(folder))
    gallery.enrol(f"{name} by mistake", known[0])
    gallery.enrol(name, known[2:])
    gallery.remove(f"{name} by mistake")
    gallery.enrol("Everyone's", known[1])
    return [row.error for row in identify_files(gallery, list_files(known[2]))]


def test_processes_and_threads_share_a_new_workspace_with_no_lock_error(workspace):
    with ProcessPoolExecutor(3, processes()) as others, ThreadPoolExecutor(2) as threads:
        jobs = [
            pool.submit(work_beside_others, workspace, f"Hand {hand}", words(hand, 4))
            for hand, pool in enumerate([others] * 3 + [threads] * 2)
        ]
    assert [job.result() for job in jobs] == [[None]] * 5
    assert counts(Gallery.open()) == {f"Hand {hand}": 2 for hand in range(5)} | {"Everyone's": 5}
    assert history.latest(Workspace())[1] > 0
