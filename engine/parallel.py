"""Work spread over every core. Threads suffice: OpenCV, Pillow and ONNX Runtime all release the GIL."""

import atexit
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import chain, islice, takewhile
from typing import Any

from threadpoolctl import ThreadpoolController

_thread = threading.local()


def is_worker() -> bool:
    """Whether this thread is one of a parallel job's, so that the other cores are taken."""
    return hasattr(_thread, "working")


def in_parallel[Job, Result](work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    """Results in order. Jobs are drawn only a few ahead, so memory is flat however many there are."""
    remaining = iter(jobs)
    first = list(islice(remaining, 2))
    if len(first) < 2 or is_worker():  # Starting joblib would take longer than one word does.
        yield from map(work, chain(first, remaining))
        return
    from joblib import Parallel, delayed

    running, stopped = Allowance(sys.maxsize), threading.Event()

    def marked(job: Job) -> Result | None:
        _thread.working = True
        with running.taking(1):
            return None if stopped.is_set() else work(job)

    def stop() -> None:
        """After an error or Ctrl+C, joblib abandons its threads, and Python aborts if it exits under one."""
        stopped.set()
        with running.taking(sys.maxsize):
            atexit.unregister(stop)

    atexit.register(stop)
    wanted = takewhile(lambda _: not stopped.is_set(), chain(first, remaining))
    results = Parallel(n_jobs=-1, backend="threading", return_as="generator")(map(delayed(marked), wanted))
    try:
        with one_blas_thread():
            for result in results:  # noqa: UP028 (`yield from` would close `results`, and joblib warns)
                yield result
    finally:
        stop()
        with suppress(Exception):
            list(results)


def bunches[Job](jobs: Iterable[Job], weight: Callable[[Job], float]) -> Iterator[list[Job]]:
    """Runs of neighbouring jobs. A run ends as soon as its weights add up to 1."""
    bunch: list[Job] = []
    total = 0.0
    for job in jobs:
        bunch.append(job)
        if (total := total + weight(job)) >= 1:
            yield bunch
            bunch, total = [], 0
    if bunch:
        yield bunch


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """OpenBLAS's own threads spin after each matrix product, on the cores that the encoder needs next."""
    with _blas().limit(limits=1):
        yield


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


class Allowance:
    """Holds threads back while the work in hand is too large, so that memory does not grow with the cores."""

    def __init__(self, limit: int) -> None:
        self._limit, self._taken = limit, 0
        self._freed = threading.Condition()

    @contextmanager
    def taking(self, amount: int) -> Iterator[None]:
        """A job larger than the limit runs alone. Never nest two."""
        with self._freed:
            self._freed.wait_for(lambda: not self._taken or self._taken + amount <= self._limit)
            self._taken += amount
        try:
            yield
        finally:
            with self._freed:
                self._taken -= amount
                self._freed.notify_all()
