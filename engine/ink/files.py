"""The files in folders and zips, listed first and read one at a time."""

import os
import re
import unicodedata
import zipfile
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import takewhile
from pathlib import Path, PurePath

import numpy as np

from engine.errors import InktraceError
from engine.ink import sidecars
from engine.ink.read import (
    MAX_BYTES,
    Document,
    Source,
    UnreadableError,
    check_size,
    choose_sidecar,
    label_of,
    load,
    naming,
)
from engine.ink.zips import member_name, open_zip, unzip

_CLUTTER = {"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "$recycle.bin", "@eadir", "icon\r"}
# What lies beside scans: notes, records, and a phone's live photos. Any other file is read or reported.
_NOTES = (
    *(".txt", ".md", ".rtf", ".doc", ".docx", ".odt", ".csv", ".tsv", ".xlsx"),
    *(".json", ".xml", ".xmp", ".log", ".md5", ".aae", ".mov", ".mp4"),
)
_UNKNOWN = "\ufffd"
_GARBLED = (
    "its folder's name is in a code page that can't be known, as in a zip made by an older Windows. "
    "Unpack it where it was made, and give the folder or zip it again with UTF-8 names"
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
    place: str = ""

    @property
    def label(self) -> str:
        """As `Document.label`."""
        return self.place or label_of(self.name)

    def relabelled(self, message: str) -> str:
        """A message about this file, fit to leave the machine as the label is."""
        return message.replace(self.name, self.label)


def list_files(sources: Source | Iterable[Source], wanted: Collection[str] = ()) -> list[File]:
    """Every file among the sources, in natural order within each.

    Hidden files in folders and zips are skipped, and so are notes and the like, unless their suffix is
    `wanted`. An XML file goes with the picture of its stem, as that Document's `sidecar`.
    What can't be listed (a missing path, an empty folder, a damaged zip) is a File whose `read` says so,
    so that a batch reports it in its row and goes on.
    """
    listing = _Listing(tuple(suffix for suffix in _NOTES if suffix not in wanted))
    given = list(_paired(as_list(sources)))
    labels = _told_apart({os.fspath(source) for source in given if isinstance(source, str | os.PathLike)})
    return [file for source in given for file in listing.of(source, labels)]


def typed_path(text: str | os.PathLike[str]) -> Path:
    """A path that no shell has seen. `~` is the home folder, but `~Scans` may be a folder's own name."""
    literal = os.path.lexists(text) and Path(text).parts[:1] != ("~",)
    # `Path.expanduser` raises if no account has that name.
    return Path(text if literal else os.path.expanduser(text))  # noqa: PTH111


def as_list(sources: Source | Iterable[Source]) -> list[Source]:
    """One source or many, as a list."""
    if isinstance(sources, str | bytes | bytearray | np.ndarray) or not isinstance(sources, Iterable):
        return [sources]
    return list(sources)


def by_folder(files: Sequence[File], unwrap: bool = True) -> dict[str, list[File]]:
    """Files by their subfolder, such as a writer's. Files in none are under the empty name.

    With `unwrap`, a folder that only holds all the others is looked through. A name that can't be read
    must not become a writer's, so the files under it say why when they are read.
    """
    depth = _wrappers([file.folders for file in files if file.folders]) if unwrap else 0
    groups: dict[str, list[File]] = {}
    for file in files:
        folder = file.folders[depth] if file.folders[depth:] else ""
        usable = _refused(file.name, file.folders, _GARBLED) if _UNKNOWN in folder else file
        groups.setdefault(folder, []).append(replace(file, read=usable.read))
    return groups


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts `page 2` before `page 10`."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d{1,30})", name.casefold()))]


class _Listing:
    def __init__(self, skipped: tuple[str, ...]) -> None:
        self._skipped = skipped
        # Opening a zip reads its whole index, so the one in use is kept open, and only that one.
        self._opened = lru_cache(maxsize=1)(open_zip)

    def of(self, source: Source, labels: Mapping[str, str]) -> list[File]:
        if isinstance(source, str | os.PathLike):
            name = os.fspath(source)
            files = self._folder(name) if os.path.isdir(name) else self._file(name, ())  # noqa: PTH112
        else:
            document = load(source)
            name = document.name
            if not document.data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
                return [File(name, (), partial(_checked, document), place=document.place)]
            files = self._zip(name, document, ())
        top = labels.get(name) or label_of(name)
        return [
            _placed(file, PurePath(top, file.name[len(name) :].lstrip("/\\")).as_posix()) for file in files
        ]

    def _folder(self, top: str) -> list[File]:
        """Each folder once, under the name that passes through fewest links, and none that holds the top."""
        seen = set(Path(top).resolve().parents)
        waiting: deque[tuple[str, tuple[str, ...]]] = deque([(top, ())])
        found: dict[str, list[File]] = {}
        while waiting:
            name, folders = waiting.popleft()
            if (real := Path(name).resolve()) in seen:
                continue
            seen.add(real)
            try:
                entries = sorted(os.scandir(name), key=lambda entry: entry.name)
            except OSError:
                found[name], entries = [_refused(name, folders, "the folder can't be read")], []
            for entry in (entry for entry in entries if not _hidden(entry.name)):
                inside = (entry.path, (*folders, _composed(entry.name)))
                if entry.is_dir(follow_symlinks=False):
                    waiting.appendleft(inside)
                elif entry.is_symlink() and os.path.isdir(entry):  # noqa: PTH112
                    waiting.append(inside)
                elif not entry.name.lower().endswith(self._skipped) and _is_file_or_broken_link(entry):
                    zipped = (_composed(entry.name[:-4]),) if entry.name.lower().endswith(".zip") else ()
                    found[entry.path] = self._file(entry.path, (*folders, *zipped))
        names = sorted(
            found, key=lambda name: [natural_order(part) for part in PurePath(name[len(top) :]).parts]
        )
        return [file for name in names for file in found[name]] or [
            _refused(top, (), "the folder holds no pictures")
        ]

    def _file(self, name: str, folders: tuple[str, ...]) -> list[File]:
        if name.lower().endswith(".zip") and Path(name).is_file():
            return self._zip(name, Path(name), folders)
        return [File(name, folders, partial(load, name), Path(name))]

    def _zip(self, name: str, archive: Path | Document, folders: tuple[str, ...]) -> list[File]:
        try:
            members = self._opened(archive).infolist()
        except InktraceError as error:
            return [_refused(name, folders, str(error))]
        every = [(parts, member) for member in members if (parts := _parts(member))]
        named = [(parts, member) for parts, member in every if not parts[-1].lower().endswith(self._skipped)]
        by_name = {"/".join([name, *parts]): member for parts, member in every}
        xml = sidecars.Sidecars(by_name)
        wrappers = _wrappers([parts[:-1] for parts, _ in named])
        path = archive if isinstance(archive, Path) else None
        files = []
        for parts, member in named:
            inner = "/".join([name, *parts])
            read = partial(self._member, inner, archive, member, {one: by_name[one] for one in xml.of(inner)})
            files.append(File(inner, (*folders, *parts[wrappers:-1]), read, path))
        files.sort(key=lambda file: natural_order(file.name))
        return files or [_refused(name, folders, "the zip holds no pictures")]

    def _member(
        self, name: str, archive: Path | Document, member: zipfile.ZipInfo, xml: dict[str, zipfile.ZipInfo]
    ) -> Document:
        def read(name: str, member: zipfile.ZipInfo, limit: int) -> Document:
            with naming(name):
                return Document(name, unzip(self._opened(archive), member, limit))

        sidecar = choose_sidecar(read(*pair, sidecars.MAX_BYTES) for pair in xml.items())
        return replace(read(name, member, MAX_BYTES), sidecar=sidecar)


def _paired(sources: list[Source]) -> list[Source]:
    """Without the XML files that go with pictures among them. An upload takes its own along."""
    named = {one.name: one for one in sources if isinstance(one, Document)}
    names = [
        one.name
        if isinstance(one, Document)
        else os.fspath(one)
        if isinstance(one, str | os.PathLike)
        else ""
        for one in sources
    ]
    xml = sidecars.Sidecars(names)
    taken = {one for name in names for one in xml.of(name)}
    paired: list[Source] = []
    for name, source in zip(names, sources, strict=True):
        if isinstance(source, Document) and (own := [named[one] for one in xml.of(name) if one in named]):
            source = replace(source, sidecar=choose_sidecar(own))
        if name not in taken:
            paired.append(source)
    return paired


def _parts(member: zipfile.ZipInfo) -> list[str]:
    """The member's path, which can't lead out of the zip; nothing if it is a folder or hidden."""
    name = _composed(member_name(member))
    parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")]
    return [] if name.endswith(("/", "\\")) or any(map(_hidden, parts)) else parts


def _is_file_or_broken_link(entry: os.DirEntry[str]) -> bool:
    """Not a pipe, which might never end. A broken link is listed, so that it is reported."""
    try:
        return entry.is_file() or (entry.is_symlink() and not Path(entry).exists())
    except OSError:  # A link that leads to itself.
        return True


def _checked(upload: Document) -> Document:
    if upload.sidecar:
        with naming(upload.sidecar.name):
            check_size(len(upload.sidecar.data), sidecars.MAX_BYTES)
    return upload


def _told_apart(names: Collection[str]) -> dict[str, str]:
    """Each path's label. Where two would be the same, they keep as many folders as tell them apart."""
    labels = {name: label_of(name) for name in names}
    parts = {name: Path(os.path.abspath(name)).parts[1:] for name in names}  # noqa: PTH100
    for depth in range(2, max(map(len, parts.values()), default=0) + 1):
        shared = Counter(label for label, _ in {(labels[name], parts[name]) for name in names})
        labels |= {
            name: "/".join(parts[name][-depth:])
            for name, label in labels.items()
            if shared[label] > 1 and label != name
        }
    return labels


def _placed(file: File, place: str) -> File:
    return replace(file, read=lambda: replace(file.read(), place=place), place=place)


def _wrappers(folders: Sequence[Sequence[str]]) -> int:
    """How many folders only wrap the others, as zipping a folder makes."""
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))))
    return min(shared, max(max(map(len, folders), default=0) - 1, 0))


def _composed(name: str) -> str:
    """macOS stores an accent apart from its letter; keyboards don't. A stray byte is shown by its value."""
    shown = re.sub("[\udc80-\udcff]", lambda stray: f"{_UNKNOWN}{ord(stray[0]) & 0xFF:02X}", name)
    return unicodedata.normalize("NFC", shown)


def _hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER


def _refused(name: str, folders: tuple[str, ...], cause: str) -> File:
    def read() -> Document:
        raise UnreadableError(f"{name}: {cause}")

    return File(name, folders, read)
