"""A joblib cache on disk, for what can be recomputed. Deleting it loses nothing."""

import io
import os
import shutil
import uuid
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import cast

MAX_BYTES = 1_000_000_000  # About a hundred prepared A4 pages.


class Cache:
    """Entries carry a checksum, which joblib.Memory's lack: a damaged array would load without complaint."""

    def __init__(self, folder: Path, max_bytes: int = MAX_BYTES, erased: Callable[[], bytes] = bytes) -> None:
        """`erased` gives something else after each erasure."""
        self.folder = folder
        self._erased = erased
        self.max_bytes = max_bytes

    def fetch[T](self, key: object, compute: Callable[[], T]) -> T:
        """What `compute` returns, remembered under a key of all that it depends on.

        The key is anything that joblib can hash, such as `("fragments", digest, model_hash, count)`.
        """
        import joblib

        path = self.folder / joblib.hash(key, "sha1")
        with suppress(Exception):  # Missing, damaged, or pickled from classes that have since changed.
            with path.open("rb") as entry:
                checksum, body = entry.read(4), entry.read()
            if checksum == _checksum(body):
                os.utime(path)
                return cast(T, joblib.load(io.BytesIO(body)))
        before, value = self._erased(), compute()
        file = io.BytesIO()
        joblib.dump(value, file)
        with suppress(OSError):  # A full disk must not cost the answer.
            self._keep(path, file.getvalue())
            if self._erased() != before:  # The cache was cleared meanwhile, perhaps of this very writing.
                path.unlink()
        return value

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _keep(self, path: Path, body: bytes) -> None:
        room = self.max_bytes - len(body) - 4
        if room < 0:
            return
        for entry, status in sorted(self._entries(), key=lambda pair: -pair[1].st_mtime_ns):
            room -= status.st_size
            if room < 0:
                entry.unlink(missing_ok=True)
        self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir(mode=0o700, exist_ok=True)
        draft = self.folder / uuid.uuid4().hex
        try:
            draft.write_bytes(_checksum(body) + body)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def _entries(self) -> list[tuple[Path, os.stat_result]]:
        entries = []
        for path in self.folder.glob("*"):
            with suppress(FileNotFoundError):  # Another process has just evicted it.
                entries.append((path, path.stat()))
        return entries


def _checksum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(4)
