"""Long work in a thread of its own. A page's script stops at any click, or break in the connection."""

import threading
import uuid
from collections.abc import Callable, Iterable, Set
from concurrent.futures import Future, wait
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, cast

from dashboard.server.tabs import tab
from dashboard.server.visit import is_public
from engine.ink.files import File
from engine.ink.read import Document
from engine.progress import Progress

# Visitors' jobs that may run at once, beside their pages' turns.
_turns = threading.BoundedSemaphore(2)
_starting = threading.Lock()


class _Stopped(BaseException):
    """No `Exception`, which a batch would take for one file's fault."""


class Job[Result]:
    """Starts at once, and ends at its next step if it is stopped or its tab is closed.

    `read` gathers the digests of the files that its result shows. Erasing one of them discards the job.
    """

    def __init__(self, work: Callable[[Progress], Result], read: Set[str] = frozenset()) -> None:
        self.id = uuid.uuid4().hex
        self._read = read
        self.steps = (0, 0)
        self.stopped = False
        self._tab = tab()
        self._outcome = Future[Result | None]()
        threading.Thread(target=self._run, args=[work], daemon=True).start()

    @property
    def running(self) -> bool:
        return not self._outcome.done()

    def wait(self, seconds: float) -> None:
        wait([self._outcome], seconds)

    def stop(self) -> None:
        self.stopped = True

    def result(self) -> Result | None:
        """What the work returned or raised. None if it was stopped first."""
        return self._outcome.result()

    def digests(self) -> Set[str]:
        return set(self._read)

    def forget(self, erased: Set[str]) -> None:
        self.stop()
        for name, held in list(self._tab.holdings.items()):
            if held is self:
                del self._tab.holdings[name]
        self._tab.tell("A result in this tab showed writing that has been erased, so it was cleared.")

    def _run(self, work: Callable[[Progress], Result]) -> None:
        try:
            with _turns if is_public() else nullcontext():
                self._advance(0, 0)
                self._outcome.set_result(work(self._advance))
        except _Stopped:
            self._outcome.set_result(None)
        except Exception as error:
            self._outcome.set_exception(error)

    def _advance(self, done: int, total: int) -> None:
        if self.stopped or self._tab.closed:
            raise _Stopped
        self.steps = (done, total)


def find_job(name: str) -> Job[Any] | None:
    return cast(Job[Any] | None, tab().holdings.get(f"job-{name}"))


def start_job(name: str, work: Callable[[Progress], object], read: Set[str] = frozenset()) -> None:
    """In place of this tab's last job of that name. While that still runs, asking again does nothing."""
    with _starting:
        if not is_running(name):
            tab().holdings[f"job-{name}"] = Job(work, read)


def is_running(name: str) -> bool:
    job = find_job(name)
    return bool(job and job.running)


def drop_job(name: str) -> None:
    if job := find_job(name):
        job.stop()
    tab().holdings.pop(f"job-{name}", None)


def noting(files: Iterable[File], digests: set[str]) -> list[File]:
    """The same files, each of which adds its digest to `digests` when it is read."""

    def noted(file: File) -> File:
        def read() -> Document:
            digests.add((document := file.read()).digest)
            return document

        return replace(file, read=read)

    return list(map(noted, files))
