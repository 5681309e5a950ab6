"""Whom a page is serving, and in whose workspace."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from engine.hosting import announced, is_loopback
from engine.store import Workspace
from engine.store.visitors import Visitors

# Visitors' pages that may run at once. A large scan takes a gigabyte to decode, so this bounds memory.
_turns = threading.BoundedSemaphore(4)


def is_public() -> bool:
    """Whether the dashboard serves visitors. It does unless it is known to listen on loopback alone."""
    if launch := announced():
        return launch.public or not is_loopback(launch.address)
    # Under somebody's own ASGI server, Streamlit's settings say nothing about where that server listens.
    foreign = st.config._server_mode in {"asgi-server", "asgi-mounted"}
    return foreign or not is_loopback(st.get_option("server.address"))


def workspace() -> Workspace:
    """The owner's, or this visitor's own."""
    if not is_public():
        return Workspace()
    context = get_script_run_ctx()
    assert context, "only a page has a visitor"
    return visitors().workspace(context.session_id)


@cache
def visitors() -> Visitors:
    from engine.writers.publishing import furnish

    launch, everyone = announced(), Visitors()
    furnish(everyone.template, launch.published if launch else [])
    return everyone


@contextmanager
def turn() -> Iterator[None]:
    """The owner's page runs at once. A visitor's may wait for others' to finish."""
    if not is_public():
        yield
        return
    workspace()
    with _turns:
        yield
