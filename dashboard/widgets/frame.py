"""What surrounds every page: keeping the tab in step with the workspace, and the end of a visit."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dashboard.server.tabs import Tab, all_tabs, catch_up, close, forget_erased, is_behind, tab
from dashboard.server.visit import grace, has_ended, is_public, session, turn, visitor, visitors
from dashboard.text import counted, markdown_text
from dashboard.widgets.component import component
from dashboard.widgets.gallery import keep_gallery_in_address
from dashboard.widgets.page import empty_state, heading

# The longest that another tab's erased writing stays on this one's screen.
_PULSE_SECONDS = 4


@contextmanager
def framed(page: str) -> Iterator[None]:
    unseen = st.container(key="unseen")
    with unseen:
        narrow, lost = _window()
    if has_ended(visitor()):
        _show_ended()
        st.stop()
    here = tab()
    here.narrow, here.turns, here.page = narrow, here.turns + (page != here.page), page
    if lost:
        here.tell("This tab was cut off for long, so its uploads are gone. Galleries and history are kept.")
    catch_up(here)
    with unseen:
        keep_gallery_in_address()
        _pulse(here)
    _show_privacy()
    while here.notices:
        st.toast(markdown_text(here.notices[0]), icon=":material/info:", duration="infinite")
        del here.notices[:1]
    try:
        with turn():
            yield
    finally:
        if not here.closed:
            forget_erased(here)  # So that what this run has stored is known, before anyone can erase it.


def _window() -> tuple[bool, bool]:
    """Whether it is as narrow as a phone's, and whether it has just come back to find its session gone."""
    narrow = bool(st.session_state.get("tab", {}).get("narrow"))
    state = component("tab")(
        key="tab",
        data={"owner": not is_public(), "narrow": narrow, "session": session()[:8]},
        on_narrow_change=lambda: None,
        on_lost_change=lambda: None,
    )
    return narrow, bool(state.get("lost"))


@st.fragment(run_every=_PULSE_SECONDS)
def _pulse(here: Tab) -> None:
    """A page that has such a fragment is also drawn again as soon as a lost connection is back."""
    if here.closed or (_is_pulse() and (here.notices or is_behind(here))):
        st.rerun()


def _is_pulse() -> bool:
    context = get_script_run_ctx()
    return bool(context and context.fragment_ids_this_run)


def _show_privacy() -> None:
    if not is_public():
        st.sidebar.caption("Your writing stays on this machine.")
        return
    st.sidebar.caption(f"What you add here is private, and is deleted {_grace()} after you leave.")
    if st.sidebar.button("End my visit", icon=":material/logout:", size="small"):
        _ask_to_end()


@st.dialog("End your visit?")
def _ask_to_end() -> None:
    st.markdown("All that you have added is deleted now, for good.")
    if st.button("End it", type="primary"):
        visitors().end(visitor())
        for each in all_tabs(visitor()):
            close(each)
        st.rerun()


def _show_ended() -> None:
    for key in st.session_state.keys() - {"tab"}:
        del st.session_state[key]
    heading("Your visit has ended", "All that you had added here has been deleted.")
    empty_state(
        "logout",
        "Nothing of yours is kept",
        f"A visit ends when you end it, when the server restarts, or after up to {_grace()} away.",
    )
    with st.container(horizontal_alignment="center"):
        if st.button("Start a new visit", type="primary"):
            visitors().workspace(visitor())
            st.rerun()


def _grace() -> str:
    return counted(max(round(grace() / 60), 1), "minute")
