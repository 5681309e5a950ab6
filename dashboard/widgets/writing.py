"""A page as it was read, on which the user says what counts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import streamlit as st

from dashboard.figures.pictures import data_url
from dashboard.figures.theme import BLUE, GREY, PALETTE
from dashboard.text import counted
from dashboard.widgets.component import component
from engine.errors import InktraceError
from engine.ink.read import Document
from engine.ink.reading import Reading
from engine.ink.writing import Box, Word, Writing, see, writing_of
from engine.reports.reading_picture import tinted
from engine.writers.pages import refusing, see_page

_PRINT = "#d55e00"


@dataclass(frozen=True, eq=False)
class Marked:
    """A page as the user marked it. `found` has the words of the lines that count, in their crops."""

    key: str
    seen: Reading | Writing
    found: Writing
    crops: tuple[Box, ...]
    put_in: tuple[int, ...]
    left_out: tuple[int, ...]

    @property
    def marks(self) -> object:
        """Tells this marking of this page from any other."""
        return self.key, self.crops, self.put_in, self.left_out

    @property
    def changed(self) -> bool:
        return bool(self.crops or self.put_in or self.left_out)

    @property
    def chosen(self) -> bool:
        """Whether these words are the user's choice, here or by a file of lines, as `Page.marked` asks."""
        return self.changed or (isinstance(self.seen, Reading) and self.seen.given)

    @cached_property
    def kept(self) -> Writing:
        return self.found.keeping(set(range(len(self.found.words))) - set(self.left_out))


def has_marks(document: Document, number: int, key: str) -> bool:
    return any(st.session_state.get(f"{_key(document, number, key)}-marks", {}).values())


def marked_page(document: Document, number: int, key: str) -> Marked:
    """Page `number` (from 1), after whatever the user has done to it in `show_words`.

    A page with only print is refused, but is drawn first, so that a line can be put in.
    """
    page_key = _key(document, number, key)
    # Streamlit forgets a widget that is off the screen, but a page's marks must outlast turning to another.
    marks = st.session_state.get(f"{page_key}-marks", {})
    crops = tuple((x, y, width, height) for x, y, width, height in marks.get("crops", ()))
    put_in = tuple(sorted(marks.get("in", ())))
    seen = None
    try:
        seen = _seen(document.digest, page_key, number, crops, document)
        with refusing(document, number):
            found = (
                seen if isinstance(seen, Writing) else _found(document.digest, page_key, crops, put_in, seen)
            )
    except InktraceError:
        if isinstance(seen, Reading) and seen.lines:
            _draw(Marked(page_key, seen, Writing(seen.image, (), "page"), crops, (), ()), [], [])
        elif crops:
            st.toast("There is no writing in that crop.", icon=":material/crop:")
            st.session_state[f"{page_key}-marks"] = {"crops": crops[:-1]}
            return marked_page(document, number, key)
        raise
    out = set(marks.get("out", ()))
    left_out = tuple(index for index, word in enumerate(found.words) if _id(word) in out)
    return Marked(page_key, seen, found, crops, put_in, left_out if len(left_out) < len(found.words) else ())


def show_words(page: Marked, writers: Sequence[str | None] | None = None) -> None:
    """The page with its words boxed, to click out, select or crop. `writers` has one entry per kept word."""
    kept = [index for index in range(len(page.found.words)) if index not in page.left_out]
    names = dict(zip(kept, writers, strict=True)) if writers else {}
    tally = Counter(name for name in names.values() if name is not None).most_common(len(PALETTE))
    colours: dict[str | None, str] = {name: colour for (name, _), colour in zip(tally, PALETTE, strict=False)}
    legend = [(f"{name} · {counted(count, 'word')}", colours[name]) for name, count in tally]
    if others := len(names) - sum(count for _, count in tally):
        legend.append((f"Unclear · {counted(others, 'word')}", GREY))
    words: list[dict[str, object]] = [
        {
            "id": _id(word),
            "line": word.line,
            "box": word.box,
            "out": index in page.left_out,
            "label": names.get(index),
            "colour": colours.get(names.get(index), GREY if writers else BLUE),
        }
        for index, word in enumerate(page.found.words)
    ]
    _draw(page, words, legend if len(words) > 1 else [])


def _draw(page: Marked, words: Sequence[dict[str, object]], legend: Sequence[tuple[str, str]]) -> None:
    def remember() -> None:
        st.session_state[f"{page.key}-marks"] = st.session_state[page.key]["marks"]

    lines, picture = [], page.found.image
    if isinstance(reading := page.seen, Reading):
        picture = tinted(reading, page.put_in)
        lines = [
            {
                "kind": shown.kind,
                "polygon": np.round(shown.polygon).tolist() if shown.kind == "print" else [],
                "start": [shown.polygon[:, 0].min(), shown.baseline[0, 1] - height / 2],
                "radius": height / 2,
            }
            for line, shown in zip(reading.lines, reading.marked(reading.to_image), strict=True)
            for height in [float(line.band.height * reading.to_image[0, 0])]
        ]
    printed = sum(line["kind"] == "print" for line in lines) - len(page.put_in)
    component("words")(
        key=page.key,
        data={
            "picture": data_url(picture),
            "width": page.found.image.shape[1],
            "height": len(page.found.image),
            "words": words,
            "lines": lines,
            "legend": [
                *legend,
                *([(f"Print, left out · {counted(printed, 'line')}", _PRINT)] if printed else []),
            ],
            "crops": page.crops,
            "putIn": page.put_in,
        },
        on_marks_change=remember,
    )


def _key(document: Document, number: int, key: str) -> str:
    lines = document.sidecar.digest[:8] if document.sidecar else ""
    return f"{key}-{document.digest[:16]}{lines}-{number}"


def _id(word: Word) -> str:
    """The same whichever other lines are put in."""
    return f"{word.line}:{word.box[0]}:{word.box[1]}"


@st.cache_resource(scope="session", max_entries=6, show_spinner=False)
def _seen(
    digest: str, key: str, number: int, crops: tuple[Box, ...], _document: Document
) -> Reading | Writing:
    if not crops:
        return see_page(_document, number)
    x, y, width, height = crops[-1]
    grey = _seen(digest, key, number, crops[:-1], _document).image[y : y + height, x : x + width]
    return see(grey)


@st.cache_resource(scope="session", max_entries=6, show_spinner=False)
def _found(
    digest: str, key: str, crops: tuple[Box, ...], put_in: tuple[int, ...], _reading: Reading
) -> Writing:
    return writing_of(_reading, put_in)
