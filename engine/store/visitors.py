"""Private, temporary workspaces for the visitors of a hosted dashboard."""

import shutil
import tempfile
import threading
import time
import uuid
from collections import deque
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from engine.errors import InktraceError
from engine.store.workspace import Workspace

# Uploads stay in memory, so these two bound it at 4 GB. Fifty writers' words take 10 MB.
MAX_VISITORS = 40
QUOTA = 100_000_000
# Seconds that a visitor may stay away from a full server: enough for a train's tunnel or a phone's camera.
CROWDED_GRACE = 300

_PREFIX = "inktrace-visitors-"
_ENDINGS_KEPT = 10_000


@dataclass
class _Visit:
    workspace: Workspace
    last_seen: float


class Visitors:
    """Each visitor starts from a copy of `template`, so nothing that they do can reach anyone else."""

    def __init__(self) -> None:
        _clear_abandoned()
        self._root = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()
        self._claim = FileLock(self._root / "claim", thread_local=False)
        self._claim.acquire()
        self._lock = threading.Lock()
        self._visits: dict[str, _Visit] = {}
        self._ended: deque[str] = deque(maxlen=_ENDINGS_KEPT)
        self.template = Workspace(self._root / "template")

    def workspace(self, visitor: str) -> Workspace:
        """Asking for it begins the visit."""
        with self._lock:
            if visitor not in self._visits:
                self._make_room()
                folder = self._root / f"visit-{uuid.uuid4().hex}"
                shutil.copytree(self.template.folder, folder)
                workspace = Workspace(folder, quota=self.template.size() + QUOTA)
                self._visits[visitor] = _Visit(workspace, time.monotonic())
            return self._visits[visitor].workspace

    def __contains__(self, visitor: str) -> bool:
        return visitor in self._visits

    def has_left(self, visitor: str) -> bool:
        """Whether they had a visit, and have begun no other."""
        with self._lock:
            return visitor not in self._visits and visitor in self._ended

    def end(self, visitor: str) -> None:
        with self._lock:
            self._end(visitor)

    def sweep(self, present: Container[str], grace: float) -> None:
        """End the visits of those who have been away for over `grace` seconds."""
        with self._lock:
            now = time.monotonic()
            for visitor, visit in list(self._visits.items()):
                if visitor in present:
                    visit.last_seen = now
                elif now - visit.last_seen > grace:
                    self._end(visitor)
            # A job that outlived its visitor may have made their folder again.
            unclaimed = set(self._root.glob("visit-*")) - {v.workspace.folder for v in self._visits.values()}
        for folder in unclaimed:
            shutil.rmtree(folder, ignore_errors=True)

    def _end(self, visitor: str) -> None:
        if visit := self._visits.pop(visitor, None):
            self._ended.append(visitor)
            shutil.rmtree(visit.workspace.folder, ignore_errors=True)

    def _make_room(self) -> None:
        """Most who are away have left for good, and must not keep a newcomer out."""
        if len(self._visits) < MAX_VISITORS:
            return
        last_seen, visitor = min((visit.last_seen, visitor) for visitor, visit in self._visits.items())
        if time.monotonic() - last_seen <= CROWDED_GRACE:
            raise InktraceError("This demo has as many visitors as it can serve. Try again soon.")
        self._end(visitor)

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
