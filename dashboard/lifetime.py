"""What the server does apart from its pages: getting ready, and clearing up after visitors."""

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import streamlit as st
from streamlit import runtime

from dashboard.parts.visit import is_public, visitors
from engine.errors import InktraceError
from engine.store import Workspace

# A 50-megapixel photo takes up to 30 MB.
_VISITOR_FILE_MB = 40


@asynccontextmanager
async def lifetime(app: st.App) -> AsyncIterator[None]:
    if not is_public():
        threading.Thread(target=_get_ready, daemon=True).start()
        yield
        return
    st.config.set_option("server.maxUploadSize", _VISITOR_FILE_MB)
    everyone = visitors()
    sweeping = asyncio.create_task(_sweep())
    try:
        yield
    finally:
        sweeping.cancel()
        everyone.close()


def _get_ready() -> None:
    """Prepare the demo while the browser is still loading the page."""
    from dashboard.parts.gallery import offered_galleries
    from engine.writers.demo import fill_demo, is_demo, load_demo
    from engine.writers.gallery import Gallery

    with suppress(InktraceError):  # The page will meet it again, and show it.
        _, name = offered_galleries(Workspace(), own=False)
        if is_demo(name):
            load_demo(name)
            fill_demo(Gallery(name))


async def _sweep() -> None:
    server = runtime.get_instance()
    # Well within the time that Streamlit keeps a lost session, so that its uploads can still be freed.
    grace = st.get_option("server.disconnectedSessionTTL") / 2
    while True:
        await asyncio.sleep(grace / 12)
        for visitor in await asyncio.to_thread(visitors().sweep, server.is_active_session, grace):
            server.close_session(visitor)
