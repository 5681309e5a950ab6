"""Whom a page is serving, and in whose workspace."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from engine.errors import InktraceError
from engine.hosting import announced, is_loopback
from engine.store import Workspace
from engine.store.visitors import Visitors

OWNER = "owner"
VISIT_COOKIE = "inktrace-visit"

# Begins each visitor's name, so that one whose visit ended with an earlier process can be told so.
_PROCESS = secrets.token_hex(4)

# Visitors' pages that may run at once. A large scan takes a gigabyte to decode, so this bounds memory.
_turns = threading.BoundedSemaphore(3)


def is_public() -> bool:
    """Whether the dashboard serves visitors. It does unless it is known to listen on loopback alone."""
    if launch := announced():
        return launch.public or not is_loopback(launch.address)
    # Under somebody's own ASGI server, Streamlit's settings say nothing about where that server listens.
    foreign = st.config._server_mode in {"asgi-server", "asgi-mounted"}
    return foreign or not is_loopback(st.get_option("server.address"))


def session() -> str:
    """Streamlit's name for this browser tab. A reload gives another."""
    context = get_script_run_ctx()
    assert context, "only a page has a session"
    return context.session_id


def new_visitor() -> str:
    return _PROCESS + secrets.token_urlsafe()


def visitor() -> str:
    """A browser, known by its cookie. Where that is blocked, each tab is a visitor."""
    return st.context.cookies.get(VISIT_COOKIE, _PROCESS + session()) if is_public() else OWNER


def has_ended(who: str) -> bool:
    """Whether this visitor's workspace has been deleted, and they have not begun again."""
    if not is_public() or who in visitors():
        return False
    return visitors().has_left(who) or not who.startswith(_PROCESS)


def workspace() -> Workspace:
    """The owner's, or this visitor's own."""
    if not is_public():
        return Workspace()
    if has_ended(who := visitor()):
        raise InktraceError("Your visit has ended.")
    return visitors().workspace(who)


def grace() -> float:
    """Seconds that a tab may stay away: well within the time that Streamlit keeps its session."""
    return float(st.get_option("server.disconnectedSessionTTL")) / 2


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
    with _turns:
        yield
