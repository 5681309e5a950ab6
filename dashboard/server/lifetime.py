"""What the server does apart from its pages: starting, and clearing up after those who have left."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import streamlit as st
from streamlit import runtime

from dashboard.server.tabs import Tab, all_tabs, close, is_connected
from dashboard.server.visit import grace, is_public, visitors
from engine.hosting import Launch, announce, announced

# A 50-megapixel photo takes up to 30 MB.
_VISITOR_FILE_MB = 40
_SWEEP_SECONDS = 5


@asynccontextmanager
async def lifetime(prepare: Callable[[], None], app: st.App) -> AsyncIterator[None]:
    if is_public():
        st.config.set_option("server.maxUploadSize", _VISITOR_FILE_MB)
        visitors()
    elif not announced():  # Started by `streamlit run`, which knows of no token.
        announce(launch := Launch(st.get_option("server.address"), public=False, published=[]))
        print(f"Open {launch.url(st.get_option('server.port'))}", flush=True)
    prepare()
    sweeping = asyncio.create_task(_sweep())
    try:
        yield
    finally:
        sweeping.cancel()
        for tab in all_tabs():
            close(tab)
        if is_public():
            visitors().close()


def close_session(tab: Tab) -> None:
    """Only on the server's own thread."""
    close(tab)
    runtime.get_instance().close_session(tab.session)


async def _sweep() -> None:
    while True:
        await asyncio.sleep(min(grace() / 4, _SWEEP_SECONDS))
        for tab in all_tabs():
            if is_connected(tab):
                tab.last_seen = time.monotonic()
            elif time.monotonic() - tab.last_seen > grace():
                close_session(tab)
        if is_public():
            present = {tab.visitor for tab in all_tabs() if is_connected(tab)}
            await asyncio.to_thread(visitors().sweep, present, grace())
            for tab in all_tabs():
                if tab.visitor not in visitors():
                    # One that is still connected keeps its session, in which to say that the visit has ended.
                    (close if is_connected(tab) else close_session)(tab)
