"""A digest of a task's data and settings, by which a checkpoint knows its own run."""

import hashlib
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from types import ModuleType

import numpy as np
from torch import Tensor


def fingerprint(task: object) -> str:
    """The task's own `fingerprint`, if it states one. Otherwise, of all that it holds but its networks.

    A number that is an attribute counts only in a frozen dataclass. Elsewhere it is state, such as a phase.
    """
    digest = hashlib.sha256()
    for part in _parts(getattr(task, "fingerprint", task), ()):
        digest.update(part)
    return digest.hexdigest()


def _parts(value: object, within: tuple[int, ...]) -> Iterator[bytes | memoryview]:
    if id(value) in within:
        return
    within = (*within, id(value))
    match value:
        case Tensor():
            # Devices differ in the last bit of what they compute, and a run may move between them.
            plain = value.half() if value.is_floating_point() else value
            yield from _parts(plain.numpy(force=True), within)
        case np.ndarray() if value.dtype.kind in "biuf":
            yield f"{value.dtype}{value.shape}".encode()
            yield value.ravel().data
        case np.ndarray() | np.generic():
            yield from _parts(value.tolist(), within)
        case None | int() | float() | str() | bytes() | PurePath():
            yield f"{value!a},".encode()
        case Mapping():
            yield from _parts(list(value.items()), within)
        case list() | tuple():
            yield f"[{len(value)}".encode()
            for item in value:
                yield from _parts(item, within)
        case _ if hasattr(value, "__dict__") and not (callable(value) or isinstance(value, ModuleType)):
            frozen = getattr(getattr(value, "__dataclass_params__", None), "frozen", False)
            for held in vars(value).values():
                if frozen or not isinstance(held, int | float):
                    yield from _parts(held, within)
