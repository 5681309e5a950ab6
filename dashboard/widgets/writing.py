"""Getting handwriting from the user, and letting them say which of it counts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import streamlit as st

from dashboard.figures.pictures import data_url
from dashboard.figures.theme import BLUE, GREY, PALETTE
from dashboard.text import counted
from dashboard.widgets.component import component
from engine.errors import InktraceError
from engine.ink.read import Document
from engine.ink.writing import Box, Writing, find_writing
from engine.writers.pages import find_page


@dataclass(frozen=True, eq=False)
class Marked:
    """A page as the user has marked it. `found` has every word within their crops."""

    key: str
    found: Writing
    crops: tuple[Box, ...]
    left_out: tuple[int, ...]

    @property
    def changed(self) -> bool:
        return bool(self.crops or self.left_out)

    @property
    def kept(self) -> Writing:
        return self.found.keeping(set(range(len(self.found.words))) - set(self.left_out))


def has_marks(document: Document, number: int, key: str) -> bool:
    return any(st.session_state.get(f"{key}-{document.digest[:16]}-{number}-marks", {}).values())


def marked_page(document: Document, number: int, key: str) -> Marked:
    """Page `number` (from 1), after whatever the user has done to it in `show_words`."""
    key = f"{key}-{document.digest[:16]}-{number}"
    # Streamlit forgets a widget that is off the screen, but a page's marks must outlast turning to another.
    marks = st.session_state.get(f"{key}-marks", {"crops": [], "out": []})
    crops = tuple((x, y, width, height) for x, y, width, height in marks["crops"])
    try:
        found = _find(document.digest, number, crops, document)
    except InktraceError:
        if not crops:
            raise
        st.toast("There is no writing in that crop.", icon=":material/crop:")
        st.session_state[f"{key}-marks"] = {"crops": crops[:-1], "out": []}
        return Marked(key, _find(document.digest, number, crops[:-1], document), crops[:-1], ())
    return Marked(key, found, crops, tuple(sorted(marks["out"])))


def show_words(page: Marked, writers: Sequence[str | None] | None = None) -> None:
    """The page with its words boxed, to click out, select or crop. `writers` has one entry per kept word."""
    kept = [index for index in range(len(page.found.words)) if index not in page.left_out]
    names = dict(zip(kept, writers, strict=True)) if writers else {}
    tally = Counter(name for name in names.values() if name is not None).most_common(len(PALETTE))
    colours: dict[str | None, str] = {name: colour for (name, _), colour in zip(tally, PALETTE, strict=False)}
    legend = [(f"{name} · {counted(count, 'word')}", colours[name]) for name, count in tally]
    if others := len(names) - sum(count for _, count in tally):
        legend.append((f"Unclear · {counted(others, 'word')}", GREY))
    words = [
        {
            "box": [int(side) for side in word.box],
            "label": names.get(index),
            "colour": colours.get(names.get(index), GREY if writers else BLUE),
        }
        for index, word in enumerate(page.found.words)
    ]

    def remember() -> None:
        st.session_state[f"{page.key}-marks"] = st.session_state[page.key]["marks"]

    height, width = page.found.image.shape
    component("words")(
        key=page.key,
        data={
            "picture": data_url(page.found.image),
            "width": width,
            "height": height,
            "words": words,
            "legend": legend if len(words) > 1 else [],
            "crops": page.crops,
            "out": page.left_out,
        },
        on_marks_change=remember,
    )


@st.cache_resource(scope="session", max_entries=6, show_spinner=False)
def _find(digest: str, number: int, crops: tuple[Box, ...], _document: Document) -> Writing:
    if not crops:
        return find_page(_document, number).writing
    x, y, width, height = crops[-1]
    return find_writing(_find(digest, number, crops[:-1], _document).image[y : y + height, x : x + width])
