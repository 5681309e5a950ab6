"""Which ALTO or PAGE file belongs to which picture. Nothing is parsed here."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePath

MAX_BYTES = 50_000_000  # A newspaper's page, with every letter's outline, takes about 10 MB.

_SUBFOLDERS = ("page", "alto")  # As Transkribus and eScriptorium export them.


class Sidecars:
    """The XML files among some names, by the picture that each may describe."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names: dict[tuple[PurePath, str], list[str]] = {}
        for name in sorted(filter(is_xml, names)):
            path = PurePath(name)
            above = [path.parent.parent] if path.parent.name.lower() in _SUBFOLDERS else []
            for folder in (path.parent, *above):
                self._names.setdefault((folder, path.stem.casefold()), []).append(name)

    def of(self, picture: str) -> list[str]:
        """The likeliest comes first: the very same stem, and then the nearest."""
        if not self._names or is_xml(picture):
            return []
        path = PurePath(picture)
        names = self._names.get((path.parent, path.stem.casefold()), [])
        return sorted(names, key=lambda name: (PurePath(name).stem != path.stem, len(name)))


def is_xml(name: str) -> bool:
    return name[-4:].lower() == ".xml"


def on_disk(picture: Path) -> list[Path]:
    """The XML files that may describe a picture, the likeliest first."""
    folder = picture.parent.absolute()
    with suppress(OSError):  # A folder may let its files be read, and not be listed.
        own, subfolders = _listed(folder)
        found = [own, *(_listed(folder / name)[0] for name in subfolders)]
        names = [name for sidecars in found for name in sidecars.of(str(folder / picture.name))]
        return [picture.parent / Path(name).relative_to(folder) for name in names]
    return []


def _listed(folder: Path) -> tuple[Sidecars, list[str]]:
    """Listing a folder again for each of its pictures would take quadratic time."""
    changed = folder.stat().st_mtime
    # A folder's time may be as coarse as two seconds, so one that has just changed may change again unseen.
    return _list(folder, changed if abs(time.time() - changed) > 2 else time.time())


@lru_cache(maxsize=64)
def _list(folder: Path, version: float) -> tuple[Sidecars, list[str]]:
    entries = list(os.scandir(folder))
    subfolders = [entry.name for entry in entries if entry.name.lower() in _SUBFOLDERS and entry.is_dir()]
    return Sidecars(entry.path for entry in entries), sorted(subfolders)
