"""The unseen-writers protocol: which writers train the encoder, which calibrate it, and which test it."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from joblib import Parallel, delayed

from engine.arrays import Ink
from engine.data.catalogue import available, read_samples
from engine.data.samples import Sample
from engine.errors import InktraceError
from engine.ink.read import decode
from engine.ink.writing import find_writing
from engine.places import data_folder

Role = Literal["training", "development", "test"]

# The share of a set's seen writers kept out of training, for validation, calibration and every choice.
DEVELOPMENT = defaultdict(lambda: 1 / 6, {"iam-lines": 0.0, "icfhr-pages": 1 / 4})
# CSAFE's pages mark no writer as unseen, so this share of its writers is held out for testing here.
HELD_OUT = {"csafe-pages": 1 / 3}


def samples_for(role: Role, name: str) -> list[Sample]:
    """The samples of one data set whose writers have this role. No writer has two."""
    samples = read_samples(name)
    roles = writer_roles(samples, DEVELOPMENT[name], HELD_OUT.get(name, 0))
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


def cut_words(samples: Sequence[Sample]) -> list[list[Ink]]:
    """Each sample's words, prepared as identification prepares them. A damaged sample has none."""
    jobs = (delayed(_words)(sample.image) for sample in samples)
    words: list[list[Ink]] = Parallel(n_jobs=-1)(jobs)
    return words


def _words(image: bytes) -> list[Ink]:
    try:
        return [word.ink for word in find_writing(decode(image)).words]
    except InktraceError:
        return []


def labelled_words(role: Role, names: Sequence[str]) -> tuple[list[Ink], list[str]]:
    """The words of these data sets' writers in this role, and the writer of each."""
    words: list[Ink] = []
    writers: list[str] = []
    for name in names:
        samples = samples_for(role, name)
        for sample, cut in zip(samples, cut_words(samples), strict=True):
            words += cut
            writers += [f"{name}/{sample.writer}"] * len(cut)
    return words, writers


def chosen_sets(names: Sequence[str] | None) -> list[str]:
    """These, or else every data set in the data folder."""
    if chosen := list(names or available()):
        return chosen
    raise InktraceError(f"There is no data set in {data_folder()}. `inktrace data` fetches one.")
