"""Telling which files have been erased from a workspace, for whoever still has copies of them in memory.

The workspace keeps no list of what was erased, since that would be a trace itself.
"""

from collections.abc import Set

from engine.store.rows import AMONG
from engine.store.workspace import Workspace

_RECORDS = f"""
    SELECT id, digest FROM samples WHERE digest {AMONG}
    UNION ALL SELECT id, digest FROM identifications WHERE digest {AMONG}
"""


class Traces:
    """Remembers the samples and answers that were made from some files, and so notices when one is gone."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._records: dict[str, str] = {}
        self._looked: object = None

    def erased(self, digests: Set[str]) -> set[str]:
        """Those of the files that have lost a sample or an answer since the last call."""
        state = (self._written(), frozenset(digests))
        if state == self._looked:
            return set()
        records = {}
        if digests:
            with self._workspace.connect() as db:
                records = dict(db.execute(_RECORDS, [list(digests)] * 2).fetchall())
        lost = {digest for id, digest in self._records.items() if id not in records}
        self._records, self._looked = records, state
        return lost & digests

    def _written(self) -> object:
        """Differs after any write, and costs far less than a connection."""
        try:
            status = self._workspace.database.stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size
