"""The files in folders and zips, listed first and read one at a time. Nothing is unpacked to disk."""

import io
import os
import re
import unicodedata
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from engine.errors import InktraceError
from engine.ink.read import Document, Source, UnreadableError, check_size, load, naming

MAX_ENTRIES = 200_000  # IAM, the largest set that users bring, has 115,320 words.
MAX_UNPACKED = 20_000_000_000
# Scans shrink to about a tenth, and a clean bitmap of one word to a hundredth; zeros to a thousandth.
MAX_EXPANSION = 500

_CLUTTER = {"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "$recycle.bin", "@eadir", "icon\r"}
# Notes and records that lie beside scans. Any other file is read, or reported if it can't be.
_SIDECARS = (".txt", ".md", ".csv", ".tsv", ".json", ".xml", ".xmp", ".aae", ".log", ".md5", ".xlsx")
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # PKWARE's APPNOTE, section 4.4.4.


@dataclass(frozen=True)
class File:
    """A file that has been found, and not yet read."""

    name: str
    """The path as given, joined with the file's place in it if that was a folder or a zip."""
    folders: tuple[str, ...]
    """The folders between the one that was given and the file."""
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
    single = isinstance(sources, str | bytes | bytearray | memoryview) or hasattr(sources, "ndim")
    return list(sources) if isinstance(sources, Iterable) and not single else [sources]  # type: ignore[list-item]


def by_folder(files: Sequence[File]) -> dict[str, list[File]]:
    """Files by their subfolder, such as a writer's or a digit's. Files in none are under "".

    Folders that only wrap the others, as zipping a folder makes, are looked through.
    """
    nested = [file.folders for file in files if file.folders]
    depth = 0
    while nested and all(len(path) > depth + 1 and path[depth] == nested[0][depth] for path in nested):
        depth += 1
    groups: dict[str, list[File]] = {}
    for file in files:
        groups.setdefault(file.folders[depth] if file.folders else "", []).append(file)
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
                yield from self._file(entry.path, folders)

    def _file(self, name: str, folders: tuple[str, ...]) -> list[File]:
        if name.lower().endswith(".zip") and Path(name).is_file():
            return self._zip(name, Path(name), folders)
        return [File(name, folders, partial(load, name), Path(name))]

    def _zip(self, name: str, archive: Path | Document, folders: tuple[str, ...]) -> list[File]:
        try:
            members = self._opened(archive).infolist()
        except InktraceError as error:
            return [_refused(name, folders, str(error))]
        files = []
        path = archive if isinstance(archive, Path) else None
        for member in members:
            parts = [part for part in re.split(r"[/\\]", _member_name(member)) if part not in ("", ".", "..")]
            if not parts or member.filename.endswith(("/", "\\")) or any(map(_hidden, parts)):
                continue
            if not parts[-1].lower().endswith(self._skipped):
                inner = "/".join([name, *parts])
                read = partial(self._member, inner, archive, member)
                files.append(File(inner, (*folders, *parts[:-1]), read, path))
        files.sort(key=lambda file: natural_order(file.name))
        return files or [_refused(name, folders, "the zip holds no pictures")]

    def _member(self, name: str, archive: Path | Document, member: zipfile.ZipInfo) -> Document:
        with naming(name):
            return Document(name, unzip(self._opened(archive), member))


def open_zip(archive: Path | Document) -> zipfile.ZipFile:
    """A zip on disk or in memory, if it is within the limits."""
    try:
        opened = zipfile.ZipFile(archive if isinstance(archive, Path) else io.BytesIO(archive.data))
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InktraceError(str(error.strerror).lower()) from error
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise InktraceError("not a zip, or one that is damaged or cut short") from error
    members = opened.infolist()
    if len(members) > MAX_ENTRIES:
        raise InktraceError(f"the zip has more than {MAX_ENTRIES:,} entries; split it")
    packed = archive.stat().st_size if isinstance(archive, Path) else len(archive.data)
    unpacked = sum(member.file_size for member in members)
    if unpacked > min(MAX_UNPACKED, max(MAX_EXPANSION * packed, 100_000_000)):
        raise InktraceError(
            f"the zip unpacks to {unpacked / 1e6:,.0f} MB, and the limit is {MAX_UNPACKED / 1e9:.0f} GB "
            f"or {MAX_EXPANSION} times its own size"
        )
    return opened


def unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """One member's bytes, within the limit on a file's size."""
    if member.flag_bits & _ENCRYPTED:
        raise InktraceError("the zip needs a password; unpack it first")
    check_size(member.file_size)
    try:
        with archive.open(member) as file:
            return file.read(member.file_size)  # The size that was checked, whatever the stream really holds.
    except NotImplementedError as error:
        raise InktraceError("the zip is packed in a way that can't be read; unpack it first") from error
    except Exception as error:  # Each compression method has errors of its own.
        raise InktraceError("this part of the zip is damaged") from error


def _member_name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 without setting the flag.
            name = name.encode("cp437").decode()
    return _composed(name)


def _composed(name: str) -> str:
    """macOS stores an accent apart from its letter; keyboards don't."""
    return unicodedata.normalize("NFC", name)


def _hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER


def _refused(name: str, folders: tuple[str, ...], cause: str) -> File:
    def read() -> Document:
        raise UnreadableError(f"{name}: {cause}")

    return File(name, folders, read)
