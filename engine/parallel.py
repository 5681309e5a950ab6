"""Work spread over every core. Threads suffice: OpenCV, Pillow and ONNX Runtime all release the GIL."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def in_parallel(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    """Results in order. Jobs are drawn only a few ahead, so memory is flat however many there are."""
    remaining = iter(jobs)
    first = list(islice(remaining, 2))
    if len(first) < 2:  # Starting joblib would take longer than one word does.
        yield from map(work, first)
        return
    from joblib import Parallel, delayed

    parallel = Parallel(n_jobs=-1, backend="threading", return_as="generator")
    yield from parallel(delayed(work)(job) for job in chain(first, remaining))
