"""Choosing the gallery. The choice holds across pages and reloads."""

from pathlib import Path

import streamlit as st

from dashboard.server.visit import is_public, workspace
from dashboard.text import markdown_text
from dashboard.widgets.page import heading, progress_bar
from engine.store import Workspace, galleries
from engine.writers.demo import SYNTHETIC, demo_names, demo_title, fill_demo, is_demo
from engine.writers.gallery import Gallery

OWN = "default"


def gallery_heading(title: str, purpose: str, own: bool = False) -> Gallery:
    return open_gallery(heading_with_choice(title, purpose, own))


def heading_with_choice(title: str, purpose: str, own: bool = False) -> str:
    """A page's heading, with the choice of gallery beside it. Returns the gallery's name."""
    words, choice = st.columns([5, 2], vertical_alignment="center")
    with words:
        heading(title, purpose)
    with choice:
        return _choose_name(own)


def choose_gallery(own: bool = False) -> Gallery:
    """`own` is for pages that enrol: until the user chooses, they get their own gallery, never a demo."""
    return open_gallery(_choose_name(own))


def switch_gallery(name: str | None) -> None:
    """Choose for the user, from the next run on. None forgets their choice."""
    st.session_state["chosen-gallery"] = name


def keep_gallery_in_address() -> None:
    """So that a reload keeps the choice. Only a widget's part of the address lasts from page to page."""
    chosen = st.session_state.setdefault("chosen-gallery", st.query_params.get("gallery")) or ""
    if st.session_state.get("gallery", "") != chosen:
        st.session_state["gallery"] = chosen
    st.text_input("In the address", key="gallery", bind="query-params")


def open_gallery(name: str) -> Gallery:
    """Ready to identify: a demo is filled, and samples embedded by an older model are embedded again."""
    gallery = _gallery(name, workspace().folder)
    with progress_bar("Reading the gallery again for the new model, once") as progress:
        gallery.refresh(progress)
    if not len(gallery.roster) and name in demos():
        with st.spinner("Enrolling the demo's writers, once"), progress_bar("Enrolling") as progress:
            fill_demo(gallery, progress)
    return gallery


def gallery_title(name: str) -> str:
    return demo_title(name) if is_demo(name) else "My gallery" if name == OWN else name


def demos() -> list[str]:
    return [SYNTHETIC] if is_public() else demo_names()


def offered_galleries(place: Workspace, own: bool) -> tuple[list[str], str]:
    """Their names, and the one to start on: the user's own writers if they have any, or else the demo.

    A published gallery does not count as a visitor's own: it has no samples to click.
    """
    with place.connect() as db:
        stored = galleries.names(db)
        kept = [OWN, *(name for name in stored if not is_demo(name))]
        filled = (name for name in ([OWN] if is_public() else kept) if galleries.count_writers(db, name))
        first = next(filled, OWN if own else demos()[0])
    return list(dict.fromkeys([*kept, *demos(), *stored])), first


@st.cache_resource(scope="session", max_entries=2, show_spinner="Opening the workspace")
def _offered(own: bool, state: object) -> tuple[list[str], str]:
    """A connection for this would be a fifth of every click."""
    return offered_galleries(workspace(), own)


def _choose_name(own: bool) -> str:
    names, first = _offered(own, (workspace().folder, workspace().stamp(), demos()))
    chosen = st.session_state.get("chosen-gallery")
    if chosen and chosen not in names:
        st.toast(f"There is no gallery named {markdown_text(chosen)} any more.", icon=":material/info:")
        switch_gallery(None)
    st.session_state["gallery-choice"] = chosen if chosen in names else first
    return st.selectbox(
        "Gallery",
        names,
        format_func=gallery_title,
        key="gallery-choice",
        on_change=lambda: switch_gallery(st.session_state["gallery-choice"]),
        help="The known writers that an answer is chosen from.",
    )


@st.cache_resource(scope="session", max_entries=3, show_spinner=False)
def _gallery(name: str, folder: Path) -> Gallery:
    return Gallery(name, workspace())
