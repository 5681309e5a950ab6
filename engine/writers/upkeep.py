"""Keeps a gallery's roster in memory in step with the workspace, and its vectors in step with the model."""

import threading
from collections.abc import Sequence

from engine.errors import InktraceError
from engine.ink.read import Document
from engine.parallel import bunches, in_parallel
from engine.progress import Progress, silent
from engine.store import Workspace, documents, galleries
from engine.store.galleries import Embedded, Sample
from engine.writers.enrolment import embed_again
from engine.writers.model import Model
from engine.writers.ranking import Roster

# Re-embedding is stored in steps of a few seconds' work, so that a kill loses little and memory stays flat.
_WORDS_A_STEP = 500
_FILES_A_STEP = 100


class LiveRoster:
    """Only the writers who changed are read again, so a change costs the same in a gallery of any size."""

    def __init__(self, gallery: str, workspace: Workspace, model: Model) -> None:
        self.roster = Roster()
        self.revision = 0
        self._gallery, self._workspace, self._model = gallery, workspace, model
        self._writers: set[str] = set()
        self._stamp: bytes | None = None
        self._lock = threading.Lock()

    def refresh(self, progress: Progress) -> None:
        """Opens no connection unless some gallery has changed."""
        if self._stamp == self._workspace.stamp():
            return
        with self._lock:
            for _ in range(3):
                if not (stale := self._read_changes()):
                    return
                self._embed_again(stale, progress)
        raise InktraceError(f"An Inktrace with another model is using the gallery {self._gallery}. Close it.")

    def follow(self) -> None:
        """After a change of our own: refresh, unless nobody has asked for the roster yet."""
        if self._stamp is not None:
            self.refresh(silent)

    def _read_changes(self) -> list[Sample]:
        """Or, if another model embedded some of the samples, return those and change nothing."""
        with self._workspace.connect() as db:
            stamp, revision = self._workspace.stamp(), galleries.revision(db, self._gallery)
            if revision == self.revision:
                self._stamp = stamp
                return []
            since = self.revision if revision > self.revision else 0  # A backup may have been restored.
            if stale := galleries.stale_samples(db, self._gallery, self._model.hash, since):
                return stale
            changed = galleries.changed_hands(db, self._gallery, since)
            self._writers.update(changed)
            gone: set[str] = set()
            if galleries.count_writers(db, self._gallery) != len(self._writers):
                gone = self._writers - {name for name, _, _ in galleries.writers(db, self._gallery)}
        for writer in gone:
            self.roster.drop(writer)
        for writer, pages in changed.items():
            self.roster.put(writer, pages)
        self._writers -= gone
        self._stamp, self.revision = stamp, revision
        return []

    def _embed_again(self, stale: Sequence[Sample], progress: Progress) -> None:
        done = 0
        for step in bunches(stale, lambda one: max(one.words / _WORDS_A_STEP, 1 / _FILES_A_STEP)):
            with self._workspace.connect() as db:
                old = galleries.embedded(db, step)
                files = documents.get(db, [one.sample.digest for one in old])

            def work(one: Embedded, files: dict[str, bytes] = files) -> Embedded:
                return embed_again(self._model, one, Document(one.sample.name, files[one.sample.digest]))

            new = []
            for one in in_parallel(work, old):
                new.append(one)
                progress(done + len(new), len(stale))
            done += len(step)
            # The last step also reclaims the room that the old vectors and cached pages took.
            with self._workspace.erase() if done == len(stale) else self._workspace.connect() as db:
                galleries.replace_embeddings(db, self._gallery, new)
                self._workspace.restamp()
