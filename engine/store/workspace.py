"""The workspace: one folder of records, files and a cache, shared safely by threads and processes.

A change to records and files together goes in four steps, and a kill between any two loses nothing:

1. the digests of the files that it adds or gives up are written to the journal, `unsettled`;
2. the new files are moved into `files/`;
3. the transaction commits;
4. it is settled: each file in the journal that no record uses is unlinked, and then the journal is.

Whoever finds a journal settles it first.
"""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from duckdb import DuckDBPyConnection
from filelock import FileLock

from engine.errors import InktraceError
from engine.places import home, make_private
from engine.progress import Progress, silent
from engine.store import database, files, schema, spare
from engine.store.cache import MAX_BYTES, Cache
from engine.store.database import FAULTS
from engine.store.files import ADVICE, Files, Staging
from engine.store.rows import AMONG, Scanner


class Workspace:
    """Making one reads nothing. A quota is in bytes; the cache gets a fifth of it."""

    def __init__(self, folder: str | os.PathLike[str] | None = None, quota: int | None = None) -> None:
        self.folder = home() if folder is None else Path(folder).resolve()
        self.database = self.folder / "inktrace.duckdb"
        self.files = Files(self.folder / "files")
        self.quota = quota
        self.cache = Cache(self.folder / "cache", MAX_BYTES if quota is None else quota // 5, self.erased)
        self._journal = self.folder / "unsettled"

    @contextmanager
    def connect(self, progress: Progress = silent) -> Iterator[DuckDBPyConnection]:
        """One transaction, to read in. No stored file is unlinked while it lasts.

        DuckDB admits one process at a time, so everyone else waits meanwhile: compute before or after
        the block, and never nest two. `progress` hears of a migration, if the format is an earlier one.
        """
        with self.locked(), self._open(progress) as db:
            db.begin()
            yield db
            db.commit()

    @contextmanager
    def staging(self) -> Iterator[Staging]:
        """A place to put files in, for a `change` within the block to add."""
        with self._explaining():
            make_private(self.folder)
            with files.staging(self.folder / "incoming") as staged:
                yield staged

    @contextmanager
    def change(self, *tables: str, adding: Staging | None = None) -> Iterator[DuckDBPyConnection]:
        """A transaction that writes to these tables, committed if the block ends without an error."""
        if adding:
            with self._explaining():
                adding.flush()
        with self.locked(), self._open() as db:
            behind = self._journal.exists()
            self._check_room(adding)
            answers = _count_answers(db)
            with self._transaction(db, tables, adding):
                yield db
            if not behind:
                with suppress(*FAULTS):  # The change stands, and the next connection settles it.
                    due = spare.is_history_due(answers, _count_answers(db))
                    self._unlink_unused(db)
                    spare.write(db, self.folder, (one for one in tables if due or one != "identifications"))
                    self._journal.unlink()

    @contextmanager
    def erase(self) -> Iterator[DuckDBPyConnection]:
        """A transaction whose deleted rows are then really gone, with their files, and so is the cache."""
        with self.locked():
            with self._open() as db, self._transaction(db, schema.TABLES):
                yield db
            try:
                self._settle()
            except FAULTS as error:
                raise InktraceError(
                    f"That is removed, but traces of it stay in {self.database} until that file can be "
                    f"written anew, which then happens by itself. ({error}) If the disk has room, {ADVICE}"
                ) from error

    @contextmanager
    def building(self) -> Iterator[tuple[DuckDBPyConnection, Staging]]:
        """An empty database to fill, which replaces this one only once it and its files are whole.

        The caller holds the lock. The one that is to be replaced is attached as `old`.
        """
        with self.staging() as staged, database.replacing(self.database) as db:
            schema.create(db)
            yield db, staged
            staged.flush()
            self._move_in(staged)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Everyone else waits. Nothing is opened, so nothing is changed."""
        with self._explaining():
            make_private(self.folder)
            with FileLock(self.folder / "lock").acquire(poll_interval=0.005):
                yield

    def stamp(self) -> bytes:
        """Differs after any process has changed a gallery. Reading it needs no connection."""
        return self._read_stamp("stamp")

    def restamp(self) -> None:
        """Call this within the transaction: whoever sees the new stamp then waits for its end."""
        (self.folder / "stamp").write_bytes(os.urandom(16))

    def erased(self) -> bytes:
        """Differs after any process has erased anything: whoever holds writing in memory must let it go."""
        return self._read_stamp("erased")

    def size(self) -> int:
        """The bytes that the database and the stored files take."""
        return self._database_size() + self.files.size()

    @contextmanager
    def _transaction(
        self, db: DuckDBPyConnection, tables: Sequence[str], adding: Staging | None = None
    ) -> Iterator[None]:
        used = f"SELECT digest FROM used WHERE owner {AMONG}"
        db.begin()
        db.execute(f"CREATE TEMP TABLE before AS {used}", [list(tables)])
        yield
        given_up = db.execute(f"FROM before EXCEPT {used}", [list(tables)]).fetchall()
        self._move_in(adding, (digest for (digest,) in given_up))
        db.commit()

    def _move_in(self, adding: Staging | None, given_up: Iterable[str] = ()) -> None:
        with open(self._journal, "a", opener=files.private, encoding="ascii") as journal:
            journal.writelines(f"\n{digest}" for digest in [*given_up, *(adding.sizes if adding else ())])
        files.flush(self._journal)
        if adding and adding.sizes:
            self.files.adopt(adding)

    def _unlink_unused(self, db: DuckDBPyConnection) -> None:
        if listed := list(filter(files.is_digest, self._journal.read_text("ascii", "replace").split())):
            query = "SELECT unnest(string_split(?, ' ')) EXCEPT SELECT digest FROM used"
            for (digest,) in db.execute(query, [" ".join(listed)]).fetchall():
                self.files.path(digest).unlink(missing_ok=True)

    def _settle(self) -> None:
        """Finish whatever change came last, as if it were an erasure.

        DuckDB only marks rows as deleted, so its file is written anew.
        """
        self._journal.touch(0o600)
        (self.folder / "erased").write_bytes(os.urandom(16))
        self.cache.clear()
        with database.connect(self.database) as db:
            self._unlink_unused(db)
            spare.write(db, self.folder, schema.TABLES)
        with database.replacing(self.database) as db:
            schema.create(db)
            for table in schema.TABLES:
                db.execute(f"INSERT INTO {table} FROM old.{table}")
        self._journal.unlink()

    @contextmanager
    def _open(self, progress: Progress = silent) -> Iterator[DuckDBPyConnection]:
        self._check_usable()
        files.clear_abandoned(self.folder / "incoming")
        if not self.database.exists():
            with database.replacing(self.database) as db:
                schema.create(db)
                spare.write(db, self.folder, schema.TABLES)
        # A log is left by a kill, and may hold a half-made change.
        if not (self._journal.exists() or database.log_of(self.database).exists()):
            with database.connect(self.database) as db:
                if schema.check_version(db) == schema.VERSION:
                    yield db
                    return
        # Opening to write would fold the log into the file before we knew whose it is.
        with database.connect(self.database, read_only=True) as db:
            version = schema.check_version(db)
        if version < schema.VERSION:
            self._migrate(progress)
        with suppress(*FAULTS):  # While the disk is full, the workspace can still be read.
            self._settle()
        with database.connect(self.database) as db:
            yield db

    def _migrate(self, progress: Progress) -> None:
        from engine.store import format1

        with self.building() as (db, staged):
            format1.copy(Scanner(db), staged, progress)
        shutil.rmtree(
            self.folder / "spill", ignore_errors=True
        )  # Format 1's DuckDB may have left rows there.

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except FAULTS as error:
            # The system's own errors, such as a full disk, have a number and say enough.
            advice = "" if getattr(error, "errno", None) else f"\n{ADVICE}"
            cause = str(error).partition("\n")[0]
            raise InktraceError(f"The workspace in {self.folder} can't be used: {cause}{advice}") from error

    def _check_room(self, adding: Staging | None) -> None:
        if adding and self.quota is not None:
            new = sum(size for digest, size in adding.sizes.items() if not self.files.path(digest).exists())
            if self.size() + new > self.quota - self.cache.max_bytes:
                raise InktraceError(
                    f"That would pass this workspace's quota of {self.quota / 1e6:,.0f} MB. "
                    "Remove some writers or past identifications first."
                )

    def _check_usable(self) -> None:
        if "?" in str(self.folder):
            raise InktraceError(f"The workspace can't be in {self.folder}: DuckDB takes no ? in a path.")
        if not self.database.exists() and any(self.files.digests()):
            raise OSError("it has files, but its database is missing.")
        if sys.platform != "win32":
            import resource

            # DuckDB rewrites some blocks in place, and a write that this limit cut short would ruin one.
            if 0 <= resource.getrlimit(resource.RLIMIT_FSIZE)[0] < self._database_size():
                raise InktraceError(
                    f"{self.database} is larger than this process may write: see `ulimit -f`."
                )

    def _database_size(self) -> int:
        return self.database.stat().st_size if self.database.exists() else 0

    def _read_stamp(self, name: str) -> bytes:
        try:
            return (self.folder / name).read_bytes()
        except OSError:
            return b""


def _count_answers(db: DuckDBPyConnection) -> int:
    return int(db.execute("SELECT count(*) FROM identifications").fetchall()[0][0])
