"""Files named by their content: originals, prepared ink and embeddings. Each is stored once."""

import hashlib
import os
import re
import shutil
import sys
import threading
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from engine.errors import InktraceError

ADVICE = (
    "`inktrace workspace check` says what is damaged, and `inktrace workspace salvage FOLDER` copies all "
    "that can still be read into a new workspace. Neither changes this one."
)
_FLUSHES = 16


class DamagedFileError(InktraceError):
    """A stored file is missing, or is not what was stored."""


class Files:
    """`files/ab/abcd…` holds the bytes whose SHA-256 is abcd…. Only the workspace adds and unlinks them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, digest: str) -> Path:
        if not is_digest(digest):
            raise ValueError(f"not a digest: {digest!r}")
        return self.folder.joinpath(digest[:2], digest)

    def read(self, digest: str) -> bytes:
        path = self.path(digest)
        try:
            data = path.read_bytes()
        except OSError as error:
            raise DamagedFileError(f"{path} can't be read ({error.strerror}). {ADVICE}") from error
        if hashlib.sha256(data).hexdigest() != digest:
            raise DamagedFileError(f"{path} is damaged. {ADVICE}")
        return data

    def is_sound(self, digest: str) -> bool:
        try:
            with self.path(digest).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == digest
        except OSError:
            return False

    def digests(self) -> Iterator[str]:
        return (path.name for path in self.folder.glob("*/*") if is_digest(path.name))

    def size(self) -> int:
        return sum(self.path(digest).stat().st_size for digest in self.digests())

    def adopt(self, staged: "Staging") -> None:
        """Move staged files in. One that is here already is replaced, which mends it if it was damaged."""
        folders = {self.path(digest).parent for digest in staged.sizes}
        for folder in [self.folder, *folders]:
            folder.mkdir(mode=0o700, exist_ok=True)
        for digest in staged.sizes:
            (staged.folder / digest).replace(self.path(digest))
        flush_all([*folders, self.folder])


class Staging:
    """Files on their way in. They wait on disk, so that a job holds neither them nor the database meanwhile.

    Threads may share one.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.sizes: dict[str, int] = {}
        self._lock = threading.Lock()

    def put(self, data: bytes, digest: str | None = None) -> str:
        """Returns the data's digest, which a caller who has it may give."""
        digest = digest or hashlib.sha256(data).hexdigest()
        with self._lock:
            if digest not in self.sizes:
                with open(self.folder / digest, "wb", opener=private) as file:
                    file.write(data)
                self.sizes[digest] = len(data)
        return digest

    def read(self, digest: str) -> bytes:
        if digest not in self.sizes:
            raise DamagedFileError(f"The file {digest} is missing. {ADVICE}")
        return (self.folder / digest).read_bytes()

    def flush(self) -> None:
        flush_all([self.folder / digest for digest in self.sizes])


@contextmanager
def staging(incoming: Path) -> Iterator[Staging]:
    """What is not adopted goes when the block ends, or after a kill, with `clear_abandoned`."""
    incoming.mkdir(mode=0o700, exist_ok=True)
    folder = incoming / uuid.uuid4().hex
    try:
        with FileLock(folder.with_suffix(".lock")):
            folder.mkdir(mode=0o700)
            yield Staging(folder)
    finally:
        _discard(folder)


def clear_abandoned(incoming: Path) -> None:
    """A living job holds its folder's lock."""
    for folder in incoming.glob("*/"):
        with suppress(OSError):
            with FileLock(folder.with_suffix(".lock"), timeout=0):
                pass
            _discard(folder)


def is_digest(text: str) -> bool:
    return re.fullmatch("[0-9a-f]{64}", text) is not None


def private(path: str, flags: int) -> int:
    """An opener for `open`, which makes a file that only its owner can read."""
    return os.open(path, flags, 0o600)


def flush(path: Path) -> None:
    """Wait until a file, or a folder's list of names, would outlast a power cut."""
    windows = sys.platform == "win32"
    if not (windows and path.is_dir()):  # Windows can't open a folder, and flushes only what it may write.
        descriptor = os.open(path, os.O_RDWR if windows else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def flush_all(paths: Sequence[Path]) -> None:
    """A disk confirms many files at once in about the time of one."""
    with ThreadPoolExecutor(_FLUSHES) as pool:
        list(pool.map(lambda first: list(map(flush, paths[first::_FLUSHES])), range(len(paths[:_FLUSHES]))))


def _discard(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        folder.with_suffix(".lock").unlink()
