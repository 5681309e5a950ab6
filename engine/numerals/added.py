"""Scripts that a user brings: placed in the atlas, and kept or removed."""

import hashlib
import io
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.arrays import Array
from engine.data.numerals import DIGITS, DigitSet, Source
from engine.errors import InktraceError
from engine.numerals.atlas import listed
from engine.numerals.embedding import embed_script, load_encoder
from engine.numerals.methods import SHIPPED, Script, default_method
from engine.progress import Progress, silent
from engine.store import Workspace
from engine.store.atlas import erase_set, save_set, saved_sets, update_set

MAX_NAME = 60
# Trees and bootstraps grow with the square of the leaves. This many still follow their controls at once.
MAX_ADDED = 30


@dataclass(frozen=True, eq=False)
class Addition:
    """A script with the pictures that it was made from, and what the user should know about them."""

    script: Script
    digit_set: DigitSet
    notices: tuple[str, ...]


def check_name(name: str, added: Sequence[Script], folder: Path = SHIPPED) -> str:
    """The name as it will be shown, if it is free beside the atlas's own scripts and those `added`."""
    name = unicodedata.normalize("NFC", name).strip()
    if not name:
        raise InktraceError("Give the script a name.")
    if len(name) > MAX_NAME or any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise InktraceError(f"A script's name is one line of at most {MAX_NAME} characters.")
    if any(name in (each.source.id, each.source.language) for each in default_method(added, folder).scripts):
        raise InktraceError(f"The atlas already has {name}. Choose another name, such as “{name} 2”.")
    if len(added) >= MAX_ADDED:
        raise InktraceError(f"The atlas takes {MAX_ADDED} added scripts. Remove one first.")
    return name


def add(name: str, digit_set: DigitSet, progress: Progress = silent, folder: Path = SHIPPED) -> Addition:
    script = embed_script(_source(name), digit_set, load_encoder(folder / "encoder.safetensors"), progress)
    notices = list(digit_set.notices)
    if blank := len(digit_set.digits) - script.counts.sum():
        notices.append(f"Left out of {name} as blank: {blank} of {len(digit_set.digits)} pictures.")
    return Addition(script, digit_set, (*notices, *gaps(script)))


def gaps(script: Script) -> list[str]:
    """Notices of the digits that a script lacks, and of those that it shows only once."""
    name, notices = script.source.id, []
    if lacking := [digit for digit in DIGITS if script.counts[digit] == 0]:
        notices.append(f"{name} is missing {listed(lacking)}, so it is compared on the other digits only.")
    if single := [digit for digit in DIGITS if script.counts[digit] == 1]:
        notices.append(
            f"{name} has only one image of {'each digit' if len(single) == 10 else listed(single)}. "
            "One image can't be resampled, so its support over images is too high."
        )
    return notices


def keep(addition: Addition, workspace: Workspace, folder: Path = SHIPPED) -> None:
    pictures = addition.digit_set.pictures
    packed = _pack(
        np.array(addition.digit_set.digits),
        np.array([picture.shape for picture in pictures]),
        np.concatenate([picture.ravel() for picture in pictures]),
    )
    save_set(workspace, addition.script.source.id, packed, _encoder_hash(folder), _embedded(addition.script))


def kept(workspace: Workspace, folder: Path = SHIPPED) -> list[Script]:
    """The workspace's scripts. Those that another encoder embedded are embedded again."""
    encoder, scripts = _encoder_hash(folder), []
    for name, embedded, stale in saved_sets(workspace, encoder):
        if stale is None:
            scripts.append(Script(_source(name), *_unpack(embedded)))
            continue
        digits, shapes, pixels = _unpack(stale)
        pictures = map(np.reshape, np.split(pixels, shapes.prod(1).cumsum()[:-1]), shapes)
        scripts.append(add(name, DigitSet(tuple(digits), tuple(pictures)), folder=folder).script)
        update_set(workspace, name, encoder, _embedded(scripts[-1]))
    return scripts


def remove(name: str, workspace: Workspace) -> bool:
    """Erase a script's pictures, vectors and matrices. False if it was never kept."""
    return erase_set(workspace, unicodedata.normalize("NFC", name).strip())


def _source(name: str) -> Source:
    return Source(name, language=name, script="", added=True)


def _encoder_hash(folder: Path) -> str:
    return hashlib.sha256((folder / "encoder.safetensors").read_bytes()).hexdigest()


def _embedded(script: Script) -> bytes:
    return _pack(script.counts, script.glyphs, script.rows)


def _pack(*arrays: Array) -> bytes:
    file = io.BytesIO()
    np.savez_compressed(file, *arrays)
    return file.getvalue()


def _unpack(packed: bytes) -> list[Array]:
    return list(np.load(io.BytesIO(packed)).values())
