"""A visitor's share of memory. Only uploads that the server still holds count against it."""

import time
from collections import Counter
from http import HTTPStatus

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dashboard.server.lifetime import close_session
from dashboard.server.tabs import Tab, all_tabs, find_tab, is_connected
from dashboard.server.trays import Tray
from dashboard.server.visit import is_public
from engine.store.visitors import QUOTA

FULL = f"A visit can hold {QUOTA / 1e6:,.0f} MB of uploads, and that would pass it. Remove some first."

# A page hears of a batch of files as soon as the last has arrived. After this long, it never will.
_UNCLAIMED_SECONDS = 10


class Quota:
    """ASGI middleware that counts uploads as they come and go, and turns away one that does not fit."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._arriving = Counter[Tab]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        session, _, file = scope.get("path", "").partition("/_stcore/upload_file/")[2].partition("/")
        if not (file and is_public() and scope.get("method") in ("PUT", "DELETE")):
            await self._app(scope, receive, send)
        elif not (tab := find_tab(session)):
            await PlainTextResponse("Your visit has ended.", HTTPStatus.GONE)(scope, receive, send)
        elif scope["method"] == "DELETE":
            tab.release(file)
            await self._app(scope, receive, send)
        else:
            await self._upload(tab, file, scope, receive, send)

    async def _upload(self, tab: Tab, file: str, scope: Scope, receive: Receive, send: Send) -> None:
        length = Headers(scope=scope).get("content-length", "")
        if file in tab.uploads or not (length.isdecimal() and self._fits(tab, int(length))):
            tab.tell(FULL)
            await PlainTextResponse(FULL, HTTPStatus.CONTENT_TOO_LARGE)(scope, receive, send)
            return
        stored = False

        async def watch(message: Message) -> None:
            nonlocal stored
            stored |= message.get("status") == HTTPStatus.NO_CONTENT
            await send(message)

        tab.uploads[file] = int(length)
        self._arriving[tab] += 1
        try:
            await self._app(scope, receive, watch)
        finally:
            self._arriving -= {tab: 1}
            tab.last_upload = time.monotonic()
            if not stored or file not in tab.uploads:
                tab.release(file)

    def _fits(self, tab: Tab, size: int) -> bool:
        def fits() -> bool:
            return size + sum(sum(each.uploads.copy().values()) for each in all_tabs(tab.visitor)) <= QUOTA

        if not fits():
            for each in all_tabs(tab.visitor):
                self._reclaim(each)
        return fits()

    def _reclaim(self, tab: Tab) -> None:
        """Free what the visitor has no way to remove: a reloaded tab's files, and those that no page took."""
        if not is_connected(tab):
            close_session(tab)
        elif not self._arriving[tab] and time.monotonic() - tab.last_upload > _UNCLAIMED_SECONDS:
            trays = [held for held in list(tab.holdings.values()) if isinstance(held, Tray)]
            for file in tab.uploads.keys() - {item.id for tray in trays for item in tray.items}:
                tab.release(file)
