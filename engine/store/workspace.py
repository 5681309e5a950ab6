"""The workspace: one folder with a database and a cache, shared safely by threads and processes."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection
from filelock import FileLock

from engine.errors import InktraceError
from engine.places import home
from engine.store import schema
from engine.store.cache import MAX_BYTES, Cache

_DISK_ERRORS = (OSError, duckdb.IOException, duckdb.FatalException, duckdb.TransactionException)


class Workspace:
    """Making one costs nothing, and touches no file. A quota is in bytes; the cache gets a fifth of it."""

    def __init__(self, folder: str | os.PathLike[str] | None = None, quota: int | None = None) -> None:
        self.folder = home() if folder is None else Path(folder).resolve()
        self.database = self.folder / "inktrace.duckdb"
        self.quota = quota
        self.cache = Cache(self.folder / "cache", MAX_BYTES if quota is None else quota // 5)

    @contextmanager
    def connect(self, adding: int = 0) -> Iterator[DuckDBPyConnection]:
        """One transaction, committed if the block ends without an error.

        DuckDB admits one process at a time, so everyone else waits meanwhile: compute before or after
        the block, and never nest two. `adding` is the bytes about to be stored, to hold against the quota.
        """
        with self._locked():
            self._check_room(adding)
            with self._open() as db:
                db.begin()
                [(erasing,)] = db.execute("SELECT erasing FROM format").fetchall()
                yield db
                db.commit()
            if erasing:
                with suppress(*_DISK_ERRORS):  # While the disk is full, the workspace can still be read.
                    self._finish_erasing()

    @contextmanager
    def erase(self) -> Iterator[DuckDBPyConnection]:
        """A transaction whose deleted rows are then really gone, from the file, its log and the cache.

        DuckDB only marks rows as deleted, so the file is written anew. If that is interrupted, the next
        connection finishes it.
        """
        with self._locked():
            with self._open() as db:
                db.begin()
                db.execute("UPDATE format SET erasing = true")
                yield db
                db.commit()
            try:
                self._finish_erasing()
            except _DISK_ERRORS as error:
                raise InktraceError(
                    f"That is removed, but its bytes stay in {self.database} until the disk has room to "
                    f"write that file anew, which then happens by itself. ({error})"
                ) from error

    def stamp(self) -> bytes:
        """Differs after any process has changed a gallery. Reading it needs no connection."""
        try:
            return (self.folder / "stamp").read_bytes()
        except OSError:
            return b""

    def restamp(self) -> None:
        """Call this within the transaction: whoever sees the new stamp then waits for its end."""
        (self.folder / "stamp").write_bytes(os.urandom(16))

    def size(self) -> int:
        """The bytes that the database takes on disk."""
        return self.database.stat().st_size if self.database.exists() else 0

    def _check_room(self, adding: int) -> None:
        if adding and self.quota is not None and self.size() + adding > self.quota - self.cache.max_bytes:
            raise InktraceError(
                f"That would pass this workspace's quota of {self.quota / 1e6:,.0f} MB. "
                "Remove some writers or past identifications first."
            )

    def _check_usable(self) -> None:
        if "?" in str(self.folder):
            raise OSError("DuckDB takes no question mark in a path")
        if sys.platform != "win32":
            import resource

            # DuckDB rewrites some blocks in place, and a write that this limit cut short would ruin one.
            if 0 <= resource.getrlimit(resource.RLIMIT_FSIZE)[0] < self.size():
                raise OSError("its database is larger than this process may write (see `ulimit -f`)")

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.folder / "lock").acquire(poll_interval=0.005):
                yield
        except _DISK_ERRORS as error:
            raise InktraceError(f"The workspace in {self.folder} can't be used: {error}") from error

    @contextmanager
    def _open(self) -> Iterator[DuckDBPyConnection]:
        self._check_usable()
        if not self.database.exists():
            self._replace(schema.create)
        elif _log_of(self.database).exists():
            # Opening to write would fold the log into the file before we knew whose it is.
            with self._connect(self.database, read_only=True) as db:
                schema.check_version(db)
            with suppress(*_DISK_ERRORS):  # A log is left by a kill, and may hold a half-made change.
                self._finish_erasing()
        with self._connect(self.database) as db:
            schema.migrate(db)
            yield db

    def _finish_erasing(self) -> None:
        def copy(db: DuckDBPyConnection) -> None:
            db.execute(f"ATTACH {_quoted(self.database)} AS old (READ_ONLY)")
            db.execute("COPY FROM DATABASE old TO fresh")
            db.execute("UPDATE format SET erasing = false")

        self.cache.clear()
        shutil.rmtree(self.folder / "spill", ignore_errors=True)  # A killed process leaves it behind.
        if _log_of(self.database).exists():  # The old file's log must never meet the new file.
            with self._connect(self.database) as db:
                db.execute("CHECKPOINT")
            _log_of(self.database).unlink(missing_ok=True)
        self._replace(copy)

    def _replace(self, fill: Callable[[DuckDBPyConnection], None]) -> None:
        """Build a database beside the real one, and swap it in whole."""
        fresh = self.folder / "fresh.duckdb"
        try:
            _remove(fresh)
            with self._connect(":memory:") as db:
                # Rows leave memory a group at a time, and the usual group of 122,880 would be gigabytes.
                db.execute(f"ATTACH {_quoted(fresh)} AS fresh (ROW_GROUP_SIZE 2048); USE fresh")
                fill(db)
                db.execute("CHECKPOINT fresh")
            fresh.replace(self.database)
        finally:
            _remove(fresh)

    def _connect(self, path: Path | str, read_only: bool = False) -> DuckDBPyConnection:
        settings: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "python_enable_replacements": False,
            # Otherwise each commit rewrites a table's last 122,880 rows, which may be gigabytes of scans.
            "max_vacuum_tasks": 0,
            "threads": 1,
            "memory_limit": "800MB",
            "temp_directory": str(self.folder / "spill"),
            # The oldest DuckDB that we support can then open what the newest wrote.
            "storage_compatibility_version": "v1.4.0",
            "default_block_size": 16_384,
            # Scans and vectors don't compress, and compressed, they could not be read one row at a time.
            "force_compression": "uncompressed",
        }
        try:
            return duckdb.connect(path, read_only, settings)
        except duckdb.Error as error:  # A damaged file has no class of error to itself.
            raise OSError(error) from error


def _quoted(path: Path) -> str:
    """For the statements that take no parameters."""
    return "'" + str(path).replace("'", "''") + "'"


def _log_of(database: Path) -> Path:
    return database.with_name(database.name + ".wal")


def _remove(database: Path) -> None:
    database.unlink(missing_ok=True)
    _log_of(database).unlink(missing_ok=True)
