"""Private, temporary workspaces for the visitors of a hosted dashboard."""

import shutil
import tempfile
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from engine.errors import InktraceError
from engine.store.workspace import Workspace

# Uploads stay in memory, so these two bound it at 4 GB. Fifty writers' words take 10 MB.
MAX_VISITORS = 40
QUOTA = 100_000_000

_PREFIX = "inktrace-visitors-"


@dataclass
class _Visit:
    workspace: Workspace
    last_seen: float
    uploaded: int = 0


class Visitors:
    """Each visitor starts from a copy of `template`, so nothing that they do can reach anyone else."""

    def __init__(self) -> None:
        _clear_abandoned()
        self._root = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()
        self._claim = FileLock(self._root / "claim", thread_local=False)
        self._claim.acquire()
        self._lock = threading.Lock()
        self._visits: dict[str, _Visit] = {}
        self.template = Workspace(self._root / "template")

    def workspace(self, visitor: str) -> Workspace:
        with self._lock:
            if visitor not in self._visits:
                if len(self._visits) >= MAX_VISITORS:
                    raise InktraceError("This demo has as many visitors as it can serve. Try again soon.")
                folder = self._root / f"visit-{uuid.uuid4().hex}"
                shutil.copytree(self.template.folder, folder)
                workspace = Workspace(folder, quota=self.template.size() + QUOTA)
                self._visits[visitor] = _Visit(workspace, time.monotonic())
            return self._visits[visitor].workspace

    def admit_upload(self, visitor: str, size: int) -> bool:
        """Count an upload against the visitor's quota, if it fits."""
        with self._lock:
            visit = self._visits.get(visitor)
            if visit is None or visit.uploaded + size > QUOTA:
                return False
            visit.uploaded += size
            return True

    def sweep(self, is_present: Callable[[str], bool], grace: float) -> list[str]:
        """Delete the workspaces of those away for over `grace` seconds, and say who they were."""
        with self._lock:
            now = time.monotonic()
            for visitor, visit in self._visits.items():
                if is_present(visitor):
                    visit.last_seen = now
            gone = [visitor for visitor, visit in self._visits.items() if now - visit.last_seen > grace]
            for visitor in gone:
                del self._visits[visitor]
            # By folder, not by visitor: a job that outlived its visitor may have made theirs again.
            unclaimed = set(self._root.glob("visit-*")) - {v.workspace.folder for v in self._visits.values()}
        for folder in unclaimed:
            shutil.rmtree(folder, ignore_errors=True)
        return gone

    def close(self) -> None:
        self._claim.release()
        shutil.rmtree(self._root, ignore_errors=True)


def _clear_abandoned() -> None:
    """Delete what a killed server left behind. A living one holds its claim."""
    for claim in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/claim"):
        with suppress(OSError):
            with FileLock(claim, timeout=0):
                pass
            shutil.rmtree(claim.parent)
