"""Finding damage, and the records that it spared. Nothing here writes to the workspace that it reads."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import duckdb
from duckdb import DuckDBPyConnection

from engine.errors import InktraceError
from engine.progress import Progress, silent
from engine.store import database, format1, schema, spare
from engine.store.files import Staging
from engine.store.galleries import NO_ORIGINAL
from engine.store.rows import AMONG, Scanner
from engine.store.workspace import Workspace

_DAMAGE = duckdb.Error, UnicodeError  # It has no class of error to itself, and a message may quote its bytes.

# What each file is to its user. An original that a sample is known to lack is no damage.
_NEEDS = """
    SELECT unnest([inks, vectors, CASE WHEN note != $1 THEN digest END]) AS file,
        format('{}, page {}, of {} in the gallery {}', name, page, writer, gallery) AS need FROM old.samples
    UNION ALL SELECT kept, format('the past answer about {}', file) FROM old.identifications
    UNION ALL SELECT unnest([pictures, embedded]), format('the kept script {}', name) FROM old.digit_sets
"""


@dataclass(frozen=True)
class Checkup:
    """How many stored files were read, and a sentence for each thing that is damaged."""

    files: int
    problems: tuple[str, ...]


@contextmanager
def at_rest(workspace: Workspace) -> Iterator[None]:
    """Hold a workspace still, without opening it."""
    if not (workspace.database.exists() or workspace.files.folder.exists()):
        raise InktraceError(f"Nothing is stored in {workspace.folder}. INKTRACE_HOME says where to look.")
    with workspace.locked():
        yield


def check(workspace: Workspace, progress: Progress = silent) -> Checkup:
    """Read every record, and hold every file to its digest. The workspace must be `at_rest`."""
    try:
        with database.connect(None) as db:
            old, needs = Scanner(db, lenient=True), {}
            latest = _attach(db, workspace) == schema.VERSION
            for table, most in ({} if latest else format1.BLOBS).items():
                list(old.stepwise("SELECT bit_xor(hash(COLUMNS(*)))", table, most))
            for table in schema.TABLES:
                old.whole("SELECT bit_xor(hash(COLUMNS(*)))", table)
            if latest and not old.damaged:
                query = (
                    f"SELECT file, list(need) FROM ({_NEEDS}) WHERE file IS NOT NULL GROUP BY 1 ORDER BY 1"
                )
                needs = dict(db.execute(query, [NO_ORIGINAL]).fetchall())
    except _DAMAGE as error:
        return Checkup(0, (f"The database can't be opened: {str(error).partition(chr(10))[0]}",))
    problems = [f"Part of the database's table {table} can't be read." for table in sorted(old.damaged)]
    for done, (digest, needed) in enumerate(needs.items(), 1):
        if not workspace.files.is_sound(digest):
            state = "damaged" if workspace.files.path(digest).exists() else "missing"
            problems += [f"A file is {state} that belongs to {need}." for need in needed]
        progress(done, len(needs))
    return Checkup(len(needs), tuple(dict.fromkeys(problems)))


def rescue(source: Workspace, db: DuckDBPyConnection, staged: Staging, progress: Progress) -> set[str]:
    """Fill an empty database with the records that can be read, and stage those of their files that can.

    Returns the tables that may have lost rows.
    """
    old = Scanner(db, lenient=True)
    try:
        version = _attach(db, source)
    except _DAMAGE:
        version, old.damaged = 0, set(schema.TABLES)
    if version == 1:
        format1.copy(old, staged, progress)
        return old.damaged & set(schema.TABLES)
    for table in schema.TABLES if version else ():
        old.whole(f"INSERT INTO {table} SELECT *", table)
    lost = {table for table in old.damaged if not spare.fill(db, source.folder, table)}
    needed = [digest for (digest,) in db.execute("SELECT DISTINCT digest FROM used").fetchall()]
    for done, digest in enumerate(needed, 1):
        if source.files.is_sound(digest):
            staged.put(source.files.read(digest), digest)
        progress(done, len(needed))
    return lost


def mend_records(db: DuckDBPyConnection, missing: list[str]) -> list[str]:
    """Make galleries, answers and kept scripts do without these files. Returns a sentence for each loss."""
    db.execute("""
        INSERT INTO galleries SELECT gallery, max(revision) FROM samples
        WHERE gallery NOT IN (SELECT name FROM galleries) GROUP BY gallery
    """)
    answers = db.execute(
        f"UPDATE identifications SET kept = NULL WHERE kept {AMONG} RETURNING file", [missing]
    )
    losses = [f"The past answer about {file} is kept, without its writing." for (file,) in answers.fetchall()]
    scripts = db.execute(f"DELETE FROM digit_sets WHERE pictures {AMONG} RETURNING name", [missing])
    losses += [f"The kept script {name} is lost." for (name,) in scripts.fetchall()]
    # With no encoder, a script is embedded again from its pictures.
    db.execute(f"UPDATE digit_sets SET encoder = '', embedded = pictures WHERE embedded {AMONG}", [missing])
    return losses


def _attach(db: DuckDBPyConnection, workspace: Workspace) -> int:
    """Returns its format."""
    db.execute(f"ATTACH {database.quoted(workspace.database)} AS old (READ_ONLY)")
    if (version := schema.check_version(db, "old.format")) == 1:
        db.execute(format1.MEMORY_LIMIT)
    return version
