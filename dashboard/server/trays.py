"""Files that the user has brought to a page. They outlast the widget that took them in."""

import uuid
from collections.abc import Iterable, Set
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from dashboard.server.tabs import Tab, tab
from engine.errors import InktraceError
from engine.ink.files import list_files
from engine.ink.read import Document


@dataclass(frozen=True, eq=False)
class Item:
    """One bringing of one file. The same file, brought again, is another item."""

    document: Document
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    uploaded: bool = False
    notes: dict[object, Any] = field(default_factory=dict)
    """What a page has worked out or done about it, to go when it does."""

    @cached_property
    def digests(self) -> frozenset[str]:
        """Its own, or those of the files in it if it is a zip."""
        digests = set()
        for file in list_files(self.document):
            with suppress(InktraceError):
                digests.add(file.read().digest)
        return frozenset(digests)


@dataclass(eq=False)
class Tray:
    tab: Tab
    name: str
    items: tuple[Item, ...] = ()
    shown: frozenset[str] = frozenset()
    """The items that the widget on screen lists itself."""
    shown_by: str = ""
    """The key of that widget."""
    _resets: int = 0

    @property
    def key(self) -> str:
        """For the widget. A new key is how Streamlit empties one."""
        return f"{self.name}-{self.tab.session[:8]}-{self.tab.turns}-{self._resets}"

    @property
    def documents(self) -> list[Document]:
        """Each once, however often it was brought."""
        return list(
            {(item.document.name, item.document.digest): item.document for item in self.items}.values()
        )

    def add(self, item: Item, alone: bool = False) -> None:
        if item.id in {held.id for held in self.items}:
            return
        if alone:
            self.remove(self.items)
        self.items += (item,)

    def remove(self, items: Iterable[Item]) -> None:
        gone = {item.id for item in items}
        self.items = tuple(item for item in self.items if item.id not in gone)
        if gone & self.shown:
            self.reset_widget()
        for id in gone:
            self.tab.release(id)

    def clear(self) -> None:
        self.remove(self.items)
        self.reset_widget()

    def reset_widget(self) -> None:
        self.shown = frozenset()
        self._resets += 1

    def digests(self) -> Set[str]:
        return {digest for item in self.items for digest in item.digests}

    def forget(self, erased: Set[str]) -> None:
        gone = [item for item in self.items if item.digests & erased]
        self.remove(gone)
        self.reset_widget()
        if any(item.digests - erased for item in gone):
            self.tab.tell("A zip that you had uploaded held erased writing, so it was taken off its page.")


def tray(name: str) -> Tray:
    return tab().hold(f"tray-{name}", lambda: Tray(tab(), name))
