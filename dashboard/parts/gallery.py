"""Choosing the gallery. The choice holds across pages."""

from pathlib import Path

import streamlit as st

from dashboard.parts.page import heading, progress_bar
from dashboard.parts.visit import is_public, workspace
from engine.store import Workspace, galleries
from engine.writers.demo import SYNTHETIC, demo_names, demo_title, fill_demo, is_demo
from engine.writers.gallery import Gallery, gallery_names

OWN = "default"


def gallery_heading(title: str, purpose: str, own: bool = False) -> Gallery:
    """A page's heading, with the choice of gallery beside it."""
    words, choice = st.columns([5, 2], vertical_alignment="center")
    with words:
        heading(title, purpose)
    with choice:
        name = _choose_name(own)
    return open_gallery(name)


def choose_gallery(own: bool = False) -> Gallery:
    """`own` is for pages that enrol: until the user chooses, they get their own gallery, never a demo."""
    return open_gallery(_choose_name(own))


def switch_gallery(name: str | None) -> None:
    """Choose for the user, from the next run on. None forgets their choice."""
    st.session_state["chosen-gallery"] = name


def open_gallery(name: str) -> Gallery:
    """Ready to identify: a demo is filled, and samples embedded by an older model are embedded again."""
    gallery = _gallery(name, workspace().folder)
    with progress_bar("Preparing the gallery") as progress:
        gallery.refresh(progress)
        if name in demos():
            fill_demo(gallery, progress)
    return gallery


def gallery_title(name: str) -> str:
    return demo_title(name) if is_demo(name) else "My gallery" if name == OWN else name


def demos() -> list[str]:
    return [SYNTHETIC] if is_public() else demo_names()


def first_gallery(place: Workspace, own: bool) -> str:
    """The user's own writers, if they have any. A visitor starts on the demo, which has samples to click."""
    with place.connect() as db:
        names = [OWN] if is_public() else [OWN, *galleries.names(db)]
        filled = (name for name in names if not is_demo(name) and galleries.count_writers(db, name))
        return next(filled, OWN if own else demos()[0])


def _choose_name(own: bool) -> str:
    stored = gallery_names(workspace())
    names = list(dict.fromkeys([OWN, *(name for name in stored if not is_demo(name)), *demos(), *stored]))
    chosen = st.session_state.get("chosen-gallery")
    st.session_state["gallery"] = chosen if chosen in names else first_gallery(workspace(), own)
    return st.selectbox(
        "Gallery",
        names,
        format_func=gallery_title,
        key="gallery",
        on_change=lambda: switch_gallery(st.session_state["gallery"]),
        help="The known writers that an answer is chosen from.",
    )


@st.cache_resource(scope="session", max_entries=3, show_spinner=False)
def _gallery(name: str, folder: Path) -> Gallery:
    return Gallery(name, workspace())
