"""What every page is made of: a heading, messages, progress, charts and an empty state."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

from dashboard.text import markdown_text
from engine.errors import InktraceError
from engine.progress import Progress

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

ASSETS = Path(__file__).resolve().parent.parent / "assets"

CHART_CONFIG = {"displayModeBar": False}


def heading(title: str, purpose: str) -> None:
    """The page's title, and one sentence on what it is for."""
    with st.container(key="heading", gap=None):
        st.title(title, anchor=False)
        st.markdown(purpose)


@contextmanager
def messages() -> Iterator[None]:
    """Show an error that the user can put right, and carry on after the block."""
    try:
        yield
    except InktraceError as error:
        st.error(markdown_text(str(error)).replace("\n", "\n\n"), icon=":material/error:")


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A bar that appears with the first step, and goes when the block ends."""
    slot = st.empty()

    def advance(done: int, total: int) -> None:
        slot.progress(min(done / max(total, 1), 1.0), f"{label} · {done:,} of {total:,}")

    try:
        yield advance
    finally:
        slot.empty()


def chart(figure: Figure, key: str | None = None) -> None:
    st.plotly_chart(figure, key=key, config=CHART_CONFIG)


def paged[Item](items: Sequence[Item], size: int, key: str, stretch: bool = True) -> Sequence[Item]:
    """One page of the items, with a control to turn it where there are more. `key` says which list it is."""
    if len(items) <= size:
        return items
    pages = -(-len(items) // size)
    page = st.pagination(
        pages, key=f"{key}-{pages}", width="stretch" if stretch else "content", persist_state="session"
    )
    return items[size * (page - 1) : size * page]


def empty_state(icon: str, title: str, advice: str) -> None:
    """Stands where a result will be, and says how to get one. `icon` names a Material symbol."""
    with st.container(key=f"empty-{icon}", horizontal_alignment="center", gap="xsmall"):
        st.markdown(f":material/{icon}:", text_alignment="center")
        st.markdown(f"**{title}**", text_alignment="center")
        st.caption(advice, text_alignment="center")
