"""What each open tab holds between runs, kept where other tabs and the server can reach it.

Writing must be held here and never in `st.session_state`: this is how erasing finds every copy.
"""

import threading
import time
from collections.abc import Callable, Set
from dataclasses import dataclass, field
from typing import Protocol, cast

from streamlit import runtime
from streamlit.runtime import caching

from dashboard.server.visit import session, visitor, workspace
from engine.store import Workspace
from engine.store.traces import Traces


class Holding(Protocol):
    """Writing, or something made from it."""

    def digests(self) -> Set[str]:
        """The files that it comes from."""

    def forget(self, erased: Set[str]) -> None:
        """Let go of all that comes from these files."""


@dataclass(eq=False)
class Tab:
    session: str
    visitor: str
    workspace: Workspace
    last_seen: float = field(default_factory=time.monotonic)
    holdings: dict[str, Holding] = field(default_factory=dict)
    uploads: dict[str, int] = field(default_factory=dict)
    """The size of each file that Streamlit keeps for a visitor's tab, by its id."""
    last_upload: float = 0
    notices: list[str] = field(default_factory=list)
    """What has happened to the tab from outside, and is yet to be said."""
    erasure: object = None
    """The workspace's last erasure that the screen reflects."""
    page: str = ""
    turns: int = 0
    """How often the tab has gone to another page."""
    narrow: bool = False
    closed: bool = False

    def hold[Held: Holding](self, name: str, make: Callable[[], Held]) -> Held:
        if name not in self.holdings:
            self.holdings.setdefault(name, make())
        return cast(Held, self.holdings[name])

    def tell(self, notice: str) -> None:
        if notice not in self.notices:
            self.notices.append(notice)

    def release(self, file: str) -> None:
        """Streamlit keeps an upload until its session closes, even when its widget has gone."""
        self.uploads.pop(file, None)
        runtime.get_instance()._uploaded_file_mgr.remove_file(self.session, file)  # type: ignore[attr-defined]

    def clear_caches(self) -> None:
        caching.clear_session_data_cache(self.session)
        caching.clear_session_resource_cache(self.session)


_tabs: dict[str, Tab] = {}
_traces: dict[str, tuple[threading.Lock, Traces]] = {}


def tab() -> Tab:
    """The one that this page is drawn in."""
    place, known = workspace(), _tabs.get(session())
    if known and known.workspace.folder != place.folder:  # It was left open from an earlier visit.
        close(known)
    return _tabs.setdefault(session(), Tab(session(), visitor(), place))


def find_tab(session: str) -> Tab | None:
    return _tabs.get(session)


def all_tabs(visitor: str | None = None) -> list[Tab]:
    return [each for each in list(_tabs.values()) if visitor in (None, each.visitor)]


def is_connected(tab: Tab) -> bool:
    return runtime.get_instance().is_active_session(tab.session)


def close(tab: Tab) -> None:
    """Let go of all that it holds, and stop its jobs."""
    tab.closed = True
    _tabs.pop(tab.session, None)
    if not all_tabs(tab.visitor):
        _traces.pop(tab.visitor, None)
    for file in list(tab.uploads):
        tab.release(file)
    tab.clear_caches()


def forget_erased(tab: Tab) -> None:
    """Take what has been erased, by whichever tab or command, out of all of this person's tabs."""
    lock, traces = _traces.setdefault(tab.visitor, (threading.Lock(), Traces(tab.workspace)))
    with lock:
        held = [(each, holding) for each in all_tabs(tab.visitor) for holding in list(each.holdings.values())]
        erased = traces.erased({digest for _, holding in held for digest in holding.digests()})
        for each, holding in held:
            if erased and erased & holding.digests():
                holding.forget(erased)
                each.erasure = object()  # Its screen is behind, whatever the workspace says.


def is_behind(tab: Tab) -> bool:
    """Whether the screen may show something that has been erased."""
    return tab.erasure != tab.workspace.erased()


def catch_up(tab: Tab) -> None:
    """Before a page is drawn."""
    erasure = tab.workspace.erased()
    forget_erased(tab)
    if tab.erasure != erasure:
        tab.erasure = erasure
        tab.clear_caches()
