"""Keeps a gallery's roster in memory in step with the workspace, and its samples in step with the model."""

import threading
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

from engine.errors import InktraceError
from engine.ink.read import Document
from engine.parallel import bunches, in_parallel
from engine.progress import Progress, silent
from engine.scoring.index import Index
from engine.scoring.model import Model
from engine.store import Workspace, galleries
from engine.store.files import DamagedFileError, Staging
from engine.store.galleries import Sample
from engine.writers.enrolment import read_again
from engine.writers.packing import unpack_vectors

# Reading again is stored in steps of a few seconds' work, so that a kill loses little and memory stays flat.
_WORDS_A_STEP = 500
_FILES_A_STEP = 100


class LiveRoster:
    """Only the writers who changed are read again, so a change costs the same in a gallery of any size."""

    def __init__(self, gallery: str, workspace: Workspace, model: Model) -> None:
        self.roster = Index()
        self.revision = 0
        self._gallery, self._workspace, self._model = gallery, workspace, model
        self._writers: set[str] = set()
        self._stamp: bytes | None = None
        self._lock = threading.Lock()

    def refresh(self, progress: Progress) -> int:
        """Opens no connection unless some gallery has changed. Returns how many samples were read again."""
        if self._stamp == self._workspace.stamp():
            return 0
        with self._lock:
            read = 0
            for _ in range(3):
                if not (stale := self._read_changes(progress)):
                    return read
                read_all_again(self._workspace, self._gallery, self._model, stale, progress)
                read += len(stale)
        raise InktraceError(f"An Inktrace with another model is using the gallery {self._gallery}. Close it.")

    def follow(self) -> None:
        """After a change of our own: refresh, unless nobody has asked for the roster yet."""
        if self._stamp is not None:
            self.refresh(silent)

    def _read_changes(self, progress: Progress) -> list[Sample]:
        """Or, if another model embedded some of the samples, return those and change nothing."""
        with self._workspace.connect(progress) as db:
            stamp, revision = self._workspace.stamp(), galleries.revision(db, self._gallery)
            if revision == self.revision:
                self._stamp = stamp
                return []
            since = self.revision if revision > self.revision else 0  # A backup may have been restored.
            changed = galleries.changed(db, self._gallery, since)
            if stale := [sample for sample in changed if sample.model != self._model.hash]:
                return stale
            read = self._workspace.files.read
            for writer, own in groupby(sorted(changed, key=attrgetter("writer")), attrgetter("writer")):
                self.roster.put(writer, [unpack_vectors(read(sample.vectors)) for sample in own])
                self._writers.add(writer)
            gone: set[str] = set()
            if galleries.count_writers(db, self._gallery) != len(self._writers):
                gone = self._writers - {name for name, _, _ in galleries.writers(db, self._gallery)}
        for writer in gone:
            self.roster.drop(writer)
        self._writers -= gone
        self._stamp, self.revision = stamp, revision
        return []


def read_all_again(
    workspace: Workspace, gallery: str, model: Model, stale: Sequence[Sample], progress: Progress
) -> None:
    """Read samples again from their originals, with this model. After a stop, only the rest are stale."""

    @lru_cache(maxsize=1)  # A file's pages come one after another.
    def original(digest: str, name: str) -> Document | None:
        try:
            return Document(name, workspace.files.read(digest))
        except DamagedFileError:
            return None

    def read(step: Sequence[Sample], staged: Staging) -> Iterator[Sample | None]:
        def work(job: tuple[Sample, Document | None]) -> Sample | None:
            try:
                return read_again(model, staged, workspace.files.read, *job)
            except DamagedFileError:
                with workspace.connect() as db:
                    if galleries.by_id(db, gallery, [job[0].id]) == [job[0]]:
                        raise
                return None  # Another process has erased it, or read it again.

        return in_parallel(work, ((one, original(one.digest, one.label)) for one in step))

    done = 0
    progress(done, len(stale))
    ordered = sorted(stale, key=attrgetter("digest", "page"))
    for step in bunches(ordered, lambda one: max(one.words / _WORDS_A_STEP, 1 / _FILES_A_STEP)):
        with workspace.staging() as staged:
            new = []
            for sample in read(step, staged):
                new.append(sample)
                progress(done := done + 1, len(stale))
            with workspace.change(*galleries.TABLES, adding=staged) as db:
                galleries.replace_readings(db, gallery, list(filter(None, new)))
                workspace.restamp()
