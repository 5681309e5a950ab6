"""A user's digits from whatever holds them: folders or a zip named 0 to 9, an idx pair, an .npz, a table."""

import math
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import numpy as np

from engine import sheets
from engine.arrays import Array, Grey
from engine.data.numerals import DIGITS, DigitSet
from engine.errors import InktraceError
from engine.ink.files import File, list_files
from engine.ink.glyphs import shrink
from engine.ink.grey import to_bytes
from engine.ink.read import Document, load, naming, read_page
from engine.numerals import tables
from engine.numerals.archives import pair_up, read_idx, read_npz
from engine.progress import Progress, silent

# With this many, a digit's mean is known far better than the differences between scripts.
MAX_PER_DIGIT = 500

_IDX = re.compile(r"(idx\d|ubyte|\.idx)(\.gz)?$", re.IGNORECASE)
# `\d` and `int` know every script's digits, so a folder may be named ३.
_FOLDER = re.compile(r"(?:digit|class|label|number)?[ _-]?(\d{1,9})", re.IGNORECASE)
_FILE = re.compile(r"(?:digit|class|label|number)?[ _-]?(\d{1,9})(?![^\W_])", re.IGNORECASE)
_PARTNERS = {"images": "labels", "labels": "images", "idx1": "idx3", "idx3": "idx1"}
_ADVICE = "Put the pictures in folders named 0 to 9"


def read_digits(sources: Sequence[str | Path | Document], progress: Progress = silent) -> DigitSet:
    files = [file for source in sources for file in _files(source)]
    pictures = [file for file in files if not _holds_arrays(file.name)]
    if pictures and (len(pictures) == len(files) or any(file.folders for file in pictures)):
        return _read_pictures(pictures, progress)
    return _read_arrays([file for file in files if _holds_arrays(file.name)])


def _holds_arrays(name: str) -> bool:
    return name.lower().endswith((".npz", ".txt", *sheets.SUFFIXES)) or bool(_IDX.search(name))


def _files(source: str | Path | Document) -> list[File]:
    if isinstance(source, Document):
        if _holds_arrays(source.name):
            return [File(source.name, (), lambda: source)]
        # A browser sends the files of a folder under their paths.
        above = tuple(source.name.split("/")[:-1])
        hidden = any(part.startswith(".") for part in source.name.split("/"))
        files = [] if hidden else list_files(source, wanted=sheets.SUFFIXES)
        return [replace(file, folders=above + file.folders) for file in files]
    path = Path(source)
    if _IDX.search(path.name):
        other = path.with_name(re.sub("images|labels|idx[13]", lambda part: _PARTNERS[part[0]], path.name))
        return list_files(sorted({path, other} if other.is_file() else {path}))
    return list_files(os.fspath(source), wanted=sheets.SUFFIXES)


def _read_pictures(files: Sequence[File], progress: Progress) -> DigitSet:
    notices = []
    # The folders that all the files share say nothing, unless they are all that there is.
    levels = zip(*(file.folders[:-1] for file in files if file.folders), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    labels = [_folder_digit(file, shared) for file in files]
    if all(label is None for label in labels):
        if len(folders := sorted({"/".join(file.folders) for file in files} - {""})) > 1:
            raise InktraceError(
                f"The labels are unclear: the folders are named {folders[0]}, {folders[1]} and so on. "
                f"{_ADVICE}."
            )
        labels = [_file_digit(file) for file in files]
    if strays := [file.name for file, label in zip(files, labels, strict=True) if label is None]:
        others = f" and {len(strays) - 1:,} more" if len(strays) > 1 else ""
        notices.append(f"Left out, because they are in no folder named 0 to 9: {strays[0]}{others}.")
    digits = np.array([-1 if label is None else label for label in labels])
    chosen, thinned = _thin(digits)
    pictures = []
    for done, index in enumerate(chosen, 1):
        pictures.append(shrink(read_page(files[index].read(), 1)))
        progress(done, len(chosen))
    return DigitSet(tuple(digits[chosen].tolist()), tuple(pictures), (*notices, *thinned))


def _folder_digit(file: File, shared: int) -> int | None:
    numbers = [int(match[1]) for match in map(_FOLDER.fullmatch, file.folders[shared:]) if match]
    if len(numbers) > 1 or not set(numbers) <= set(DIGITS):
        cause = "it is in two numbered folders" if len(numbers) > 1 else f"its folder is named {numbers[0]}"
        raise InktraceError(f"{file.name}: the label is unclear, because {cause}. {_ADVICE}.")
    return numbers[0] if numbers else None


def _file_digit(file: File) -> int:
    match = _FILE.match(Path(file.name).name)
    if match is None or int(match[1]) not in DIGITS:
        read_page(file.read(), 1)  # A missing path or a damaged zip has a better message than this one.
        raise InktraceError(
            f"{file.name}: the label is unclear. {_ADVICE}, or start each name with its digit."
        )
    return int(match[1])


def _read_arrays(files: Sequence[File]) -> DigitSet:
    found: list[tuple[str, Array, Array]] = []
    idx = {}
    for file in files:
        with naming(file.name):
            if _IDX.search(file.name):
                idx[file.name] = read_idx(file.read())
            elif file.name.lower().endswith(".npz"):
                found += [(file.name, *pair) for pair in read_npz(file.read())]
            else:
                found.append((file.name, *tables.read_table(file.read())))
    if len(idx) == 1:
        raise InktraceError(
            f"{next(iter(idx))}: idx files come in pairs. Give both the images and the labels."
        )
    if idx:
        with naming(" and ".join(idx)):
            found += [(" and ".join(idx), *pair) for pair in pair_up(idx)]
    if not found:
        raise InktraceError(f"There are no digits among the files. {_ADVICE}.")

    parts = []
    for name, images, labels in found:
        with naming(name):
            parts.append((_stacked(images), _digits(labels)))
    digits = np.concatenate([labels for _, labels in parts])
    chosen, notices = _thin(digits)
    pictures: list[Grey] = []
    start = 0
    for images, _ in parts:
        own = chosen[(chosen >= start) & (chosen < start + len(images))] - start
        # One scale for the whole array: a picture alone can't tell 0..1 from a faint 0..255.
        pictures += [shrink(_grey(image)) for image in (_levels(images[own]) if len(own) else ())]
        start += len(images)
    if len(names := dict.fromkeys(name for name, _, _ in found)) > 1:
        notices.append(f"These were read as one script: {', '.join(names)}.")
    return DigitSet(tuple(digits[chosen].tolist()), tuple(pictures), tuple(notices))


def _stacked(images: Array) -> Array:
    """(images, height, width[, channels]) from flat rows, or with the channels first."""
    if images.dtype.kind not in "buif":
        raise InktraceError("the images are not numbers")
    if images.ndim == 2 and (side := math.isqrt(images.shape[1])) ** 2 == images.shape[1]:
        return images.reshape(-1, side, side)
    if images.ndim == 4 and images.shape[1] <= 4 < images.shape[3]:
        return images.transpose(0, 2, 3, 1)
    if images.ndim == 3 or (images.ndim == 4 and images.shape[3] <= 4):
        return images
    raise InktraceError(f"an array of shape {images.shape} is not a stack of pictures")


def _digits(labels: Array) -> Array:
    if labels.shape[1:] == (len(DIGITS),) and labels.dtype.kind in "buif":
        return np.array(labels.argmax(1))
    if labels.size != len(labels):
        raise InktraceError(f"the labels are unclear: their shape is {labels.shape}")
    values = labels.ravel().astype(str) if labels.dtype.kind in "SU" else labels.ravel()
    allowed = np.array(DIGITS).astype(str) if values.dtype.kind == "U" else DIGITS
    if len(wrong := np.flatnonzero(~np.isin(values, allowed))):
        label = str(values[wrong[0]]).removesuffix(".0")
        raise InktraceError(f"the label of image {wrong[0] + 1:,} is {label}, and labels must be 0 to 9")
    return values.astype(int)


def _levels(images: Array) -> Array:
    """uint8 over the range in use, since tables come as 0..1, -1..1, 0..16 and 0..255."""
    levels = np.nan_to_num(images.astype(np.float32), posinf=0, neginf=0)
    return to_bytes((levels - levels.min()) / (np.ptp(levels) or 1))


def _grey(image: Array) -> Grey:
    return image if image.ndim == 2 else read_page(load(image), 1)


def _thin(digits: Array) -> tuple[Array, list[str]]:
    """At most MAX_PER_DIGIT indices of each digit, evenly spread, and a notice if any were passed over."""
    each = [np.flatnonzero(digits == digit) for digit in DIGITS]
    spread = [own[np.linspace(0, len(own) - 1, min(len(own), MAX_PER_DIGIT)).astype(int)] for own in each]
    passed = any(len(own) > MAX_PER_DIGIT for own in each)
    return np.sort(np.concatenate(spread)), [
        f"At most {MAX_PER_DIGIT} images of each digit were used."
    ] * passed
