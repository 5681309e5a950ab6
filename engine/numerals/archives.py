"""Digits stored as arrays: MNIST's idx files, and NumPy's .npz."""

import gzip
import io
import math
import zipfile
import zlib
from contextlib import suppress

import numpy as np

from engine.arrays import Array
from engine.errors import InktraceError
from engine.ink.read import Document, check_size

# The third byte of an idx file gives the type, from LeCun's page on MNIST.
IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
LABEL_WORDS = ("label", "target", "class", "digit")


def read_idx(document: Document) -> Array:
    """The array in an idx file, gzipped or not."""
    file = io.BytesIO(document.data)
    stream = gzip.GzipFile(fileobj=file) if document.data.startswith(b"\x1f\x8b") else file
    try:
        start = stream.read(4)
        if len(start) < 4 or start[:2] != b"\0\0" or start[2] not in IDX_TYPES or not 1 <= start[3] <= 4:
            raise InktraceError("not an idx file")
        shape = [int(length) for length in np.frombuffer(stream.read(4 * start[3]), ">u4", start[3])]
        kind = np.dtype(IDX_TYPES[start[2]])
        check_size(size := math.prod(shape) * kind.itemsize)
        return np.frombuffer(stream.read(size), kind).reshape(shape)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InktraceError("the idx file is damaged or cut short") from error


def check_unpacked_size(data: bytes) -> None:
    """For the formats that are zips inside. One that is damaged is left for its own reader to name."""
    with (
        suppress(zipfile.BadZipFile, ValueError, NotImplementedError),
        zipfile.ZipFile(io.BytesIO(data)) as archive,
    ):
        check_size(sum(member.file_size for member in archive.infolist()))


def read_npz(document: Document) -> list[tuple[Array, Array]]:
    """Each array of images with its labels: `images` and `labels`, or `x_train`, `y_train` and so on."""
    check_unpacked_size(document.data)
    try:
        arrays = dict(np.load(io.BytesIO(document.data), allow_pickle=False))
    except Exception as error:  # The zip, its compression and NumPy's header each fail in their own ways.
        raise InktraceError("the .npz is damaged, or holds Python objects and not plain arrays") from error
    arrays = {name: array for name, array in arrays.items() if isinstance(array, np.ndarray) and array.ndim}
    return pair_up(arrays)


def pair_up(arrays: dict[str, Array]) -> list[tuple[Array, Array]]:
    """Images go with the labels of the same length, and where there are several, of the likest name."""
    labels = {name: array for name, array in arrays.items() if array.size <= 10 * len(array)}
    pairs = []
    for name in (name for name in arrays if name not in labels):
        fitting = [other for other in labels if len(labels[other]) == len(arrays[name])]
        if not fitting:
            lengths = ", ".join(f"{len(labels[other]):,} in {other}" for other in labels) or "none"
            raise InktraceError(f"{name} has {len(arrays[name]):,} images, but the labels number {lengths}")
        ranks = [_fit(name.lower(), other.lower()) for other in fitting]
        if ranks.count(max(ranks)) > 1:
            raise InktraceError(f"the labels of {name} are unclear: they may be {' or '.join(fitting)}")
        pairs.append((arrays[name], labels[fitting[ranks.index(max(ranks))]]))
    if not pairs:
        raise InktraceError("there is no array of images")
    return pairs


def _fit(images: str, labels: str) -> tuple[bool, int]:
    said = labels.startswith("y") or any(word in labels for word in LABEL_WORDS)
    return said, sum((part in images) == (part in labels) for part in ("train", "test", "t10k", "val"))
