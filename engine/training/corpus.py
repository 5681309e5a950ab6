"""The unseen-writers protocol: which writers train the encoder, which calibrate it, and which test it."""

import hashlib
import os
import pickle
import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, cast

import joblib

from engine.arrays import Ink
from engine.data.catalogue import available, locate, read_samples
from engine.data.samples import Sample
from engine.errors import InktraceError
from engine.ink.read import decode
from engine.ink.writing import find_writing
from engine.parallel import in_parallel
from engine.places import data_folder, home

Role = Literal["training", "development", "test"]

# The share of a set's seen writers kept out of training, for validation, calibration and every choice.
# It is larger where few writers have a second page, which calibration needs.
DEVELOPMENT = defaultdict(
    lambda: 1 / 6,
    {"iam-lines": 0.0, "icfhr-pages": 1 / 4, "icdar2013-pages": 1 / 3, "manuscripts-pages": 1 / 3},
)
# CSAFE's pages mark no writer as unseen, so this share of its writers is held out for testing here.
HELD_OUT = {"csafe-pages": 1 / 3}
WITNESSES = 4


def samples_for(role: Role, name: str) -> list[Sample]:
    """The samples of one data set whose writers have this role. No writer has two."""
    samples = read_samples(name)
    # A folder's unseen writers are chosen by their names, and a small one may happen to have none.
    unlucky = locate(name).is_dir() and len({sample.writer for sample in samples if sample.unseen}) < 2
    roles = writer_roles(samples, DEVELOPMENT[name], 1 / 6 if unlucky else HELD_OUT.get(name, 0))
    return [sample for sample in samples if roles[sample.writer] == role]


def writer_roles(samples: Sequence[Sample], development: float, held_out: float) -> dict[str, Role]:
    """Development takes writers with exactly two pages first: it needs two, and training loses least."""
    pages = defaultdict(set)
    for sample in samples:
        pages[sample.writer].add(sample.page)
    unseen = {sample.writer for sample in samples if sample.unseen}
    seen = sorted(pages.keys() - unseen, key=lambda writer: hashlib.sha256(writer.encode()).digest())
    unseen |= set(seen[: round(held_out * len(seen))])
    seen = sorted((writer for writer in seen if writer not in unseen), key=lambda w: len(pages[w]) != 2)
    set_aside = set(seen[: round(development * len(seen))])
    return {w: "test" if w in unseen else "development" if w in set_aside else "training" for w in pages}


@dataclass(frozen=True, eq=False)
class Cut:
    """A sample's words, prepared as identification prepares them, and the line that each is on."""

    writer: str
    page: str
    split: str
    words: list[Ink]
    lines: list[int]


@dataclass(frozen=True)
class Labelled:
    """Words with the writer of each, and the page of each where that is known."""

    words: Sequence[Ink]
    writers: Sequence[str]
    pages: Sequence[str] | None = None


def cut_words(samples: Sequence[Sample]) -> list[list[Ink]]:
    """Each sample's words. A damaged sample has none."""
    return [cut.words for cut in in_parallel(_cut, samples)]


def cut_samples(samples: Sequence[Sample]) -> list[Cut]:
    """Remembered in the workspace's cache for as long as the page reader cuts a few of them as it did."""
    witnesses = cut_words(samples[:: len(samples) // WITNESSES + 1])
    rows = [(sample.writer, sample.page, sample.split, zlib.crc32(sample.image)) for sample in samples]
    return remembered((rows, witnesses), lambda: list(in_parallel(_cut, samples)))


def remembered[T](key: object, compute: Callable[[], T]) -> T:
    """What `compute` returns, kept under a key of all that it depends on."""
    path = home() / "corpus-cache" / joblib.hash(key)
    with suppress(Exception), path.open("rb") as file:  # Missing, damaged, or of classes that have changed.
        return cast(T, pickle.load(file))
    value = compute()
    with suppress(OSError):  # A full disk must not cost the result.
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (draft := path.with_suffix(f".{os.getpid()}")).open("wb") as file:
            pickle.dump(value, file)
        draft.replace(path)
    return value


def _cut(sample: Sample) -> Cut:
    try:
        words = find_writing(decode(sample.image)).words
    except InktraceError:
        words = ()
    return Cut(sample.writer, sample.page, sample.split, [w.ink for w in words], [w.line for w in words])


def labelled_words(role: Role, names: Sequence[str]) -> Labelled:
    """The words of these data sets' writers in this role."""
    cuts = [(name, cut) for name in names for cut in cut_samples(samples_for(role, name))]
    return Labelled(
        [word for _, cut in cuts for word in cut.words],
        [f"{name}/{cut.writer}" for name, cut in cuts for _ in cut.words],
        [f"{name}/{cut.page}" for name, cut in cuts for _ in cut.words],
    )


def chosen_sets(names: Sequence[str] | None) -> list[str]:
    """These, or else every data set in the data folder."""
    if chosen := list(names or available()):
        return chosen
    raise InktraceError(f"There is no data set in {data_folder()}. `inktrace data` fetches one.")
