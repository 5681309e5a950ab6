"""The files in folders and zips, listed first and read one at a time."""

import os
import re
import unicodedata
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import takewhile
from pathlib import Path

import numpy as np

from engine.errors import InktraceError
from engine.ink.read import Document, Source, UnreadableError, load, naming
from engine.ink.zips import member_name, open_zip, unzip

_CLUTTER = {"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "$recycle.bin", "@eadir", "icon\r"}
# What lies beside scans: notes, records, and a phone's live photos. Any other file is read or reported.
_SIDECARS = (
    *(".txt", ".md", ".rtf", ".doc", ".docx", ".odt", ".csv", ".tsv", ".xlsx"),
    *(".json", ".xml", ".xmp", ".log", ".md5", ".aae", ".mov", ".mp4"),
)


@dataclass(frozen=True)
class File:
    """A file that has been found, and not yet read."""

    name: str
    """The path as given, joined with the file's place in it if that was a folder or a zip."""
    folders: tuple[str, ...]
    """The folders between the one that was given and the file. A zip counts as the folder that was zipped."""
    read: Callable[[], Document]
    """Raises InktraceError if the file can't be had."""
    path: Path | None = None
    """Where it lies on disk, or the zip that holds it does. None if it is only in memory."""


def list_files(sources: Source | Iterable[Source], wanted: Collection[str] = ()) -> list[File]:
    """Every file among the sources, in natural order within each.

    Hidden files in folders and zips are skipped, and so are sidecars, unless their suffix is `wanted`.
    What can't be listed (a missing path, an empty folder, a damaged zip) is a File whose `read` says so,
    so that a batch reports it in its row and goes on.
    """
    listing = _Listing(tuple(suffix for suffix in _SIDECARS if suffix not in wanted))
    return [file for source in as_list(sources) for file in listing.of(source)]


def as_list(sources: Source | Iterable[Source]) -> list[Source]:
    """One source or many, as a list."""
    if isinstance(sources, str | bytes | bytearray | np.ndarray) or not isinstance(sources, Iterable):
        return [sources]
    return list(sources)


def by_folder(files: Sequence[File], unwrap: bool = True) -> dict[str, list[File]]:
    """Files by their subfolder, such as a writer's. Files in none are under the empty name.

    With `unwrap`, a folder that only holds all the others is looked through.
    """
    depth = _wrappers([file.folders for file in files if file.folders]) if unwrap else 0
    groups: dict[str, list[File]] = {}
    for file in files:
        groups.setdefault(file.folders[depth] if file.folders[depth:] else "", []).append(file)
    return groups


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts `page 2` before `page 10`."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d{1,30})", name.casefold()))]


class _Listing:
    def __init__(self, skipped: tuple[str, ...]) -> None:
        self._skipped = skipped
        # Opening a zip reads its whole index, so the one in use is kept open, and only that one.
        self._opened = lru_cache(maxsize=1)(open_zip)

    def of(self, source: Source) -> list[File]:
        if not isinstance(source, str | os.PathLike):
            document = load(source)
            if document.data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
                return self._zip(document.name, document, ())
            return [File(document.name, (), lambda: document)]
        name = os.fspath(source)
        if not (name and Path(name).is_dir()):
            return self._file(name, ())
        return list(self._walk(name, (), frozenset())) or [_refused(name, (), "the folder holds no pictures")]

    def _walk(self, name: str, folders: tuple[str, ...], above: frozenset[Path]) -> Iterator[File]:
        real = Path(name).resolve()
        if real in above:  # A link back to a folder that holds it.
            return
        try:
            entries = sorted(os.scandir(name), key=lambda entry: natural_order(entry.name))
        except OSError:
            yield _refused(name, folders, "the folder can't be read")
            return
        for entry in entries:
            if _hidden(entry.name):
                continue
            if entry.is_dir():
                yield from self._walk(entry.path, (*folders, _composed(entry.name)), above | {real})
            elif (entry.is_file() or entry.is_symlink()) and not entry.name.lower().endswith(self._skipped):
                zipped = (_composed(entry.name[:-4]),) if entry.name.lower().endswith(".zip") else ()
                yield from self._file(entry.path, (*folders, *zipped))

    def _file(self, name: str, folders: tuple[str, ...]) -> list[File]:
        if name.lower().endswith(".zip") and Path(name).is_file():
            return self._zip(name, Path(name), folders)
        return [File(name, folders, partial(load, name), Path(name))]

    def _zip(self, name: str, archive: Path | Document, folders: tuple[str, ...]) -> list[File]:
        try:
            members = self._opened(archive).infolist()
        except InktraceError as error:
            return [_refused(name, folders, str(error))]
        named = [(parts, member) for member in members if (parts := self._parts(member))]
        wrappers = _wrappers([parts[:-1] for parts, _ in named])
        path = archive if isinstance(archive, Path) else None
        files = []
        for parts, member in named:
            inner = "/".join([name, *parts])
            read = partial(self._member, inner, archive, member)
            files.append(File(inner, (*folders, *parts[wrappers:-1]), read, path))
        files.sort(key=lambda file: natural_order(file.name))
        return files or [_refused(name, folders, "the zip holds no pictures")]

    def _parts(self, member: zipfile.ZipInfo) -> list[str]:
        """The member's path, which can't lead out of the zip; nothing if it is a folder or to be skipped."""
        parts = [
            part for part in re.split(r"[/\\]", _composed(member_name(member))) if part not in ("", ".", "..")
        ]
        skipped = member.filename.lower().endswith(("/", "\\", *self._skipped)) or any(map(_hidden, parts))
        return [] if skipped else parts

    def _member(self, name: str, archive: Path | Document, member: zipfile.ZipInfo) -> Document:
        with naming(name):
            return Document(name, unzip(self._opened(archive), member))


def _wrappers(folders: Sequence[Sequence[str]]) -> int:
    """How many folders only wrap the others, as zipping a folder makes."""
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))))
    return min(shared, max(max(map(len, folders), default=0) - 1, 0))


def _composed(name: str) -> str:
    """macOS stores an accent apart from its letter; keyboards don't."""
    return unicodedata.normalize("NFC", name)


def _hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER


def _refused(name: str, folders: tuple[str, ...], cause: str) -> File:
    def read() -> Document:
        raise UnreadableError(f"{name}: {cause}")

    return File(name, folders, read)
