"""What the server does apart from its pages: getting ready, and clearing up after visitors."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from streamlit import runtime

from dashboard.server.visit import is_public, visitors
from dashboard.warming import before_first_screen, before_visitors

# A 50-megapixel photo takes up to 30 MB.
_VISITOR_FILE_MB = 40


@asynccontextmanager
async def lifetime(app: st.App) -> AsyncIterator[None]:
    if not is_public():
        before_first_screen()
        yield
        return
    st.config.set_option("server.maxUploadSize", _VISITOR_FILE_MB)
    before_visitors()
    everyone = visitors()
    sweeping = asyncio.create_task(_sweep())
    try:
        yield
    finally:
        sweeping.cancel()
        everyone.close()


async def _sweep() -> None:
    server = runtime.get_instance()
    # Well within the time that Streamlit keeps a lost session, so that its uploads can still be freed.
    grace = st.get_option("server.disconnectedSessionTTL") / 2
    while True:
        await asyncio.sleep(grace / 12)
        for visitor in await asyncio.to_thread(visitors().sweep, server.is_active_session, grace):
            server.close_session(visitor)
