"""Recorded answers on screen: a table of many, and one of them reopened."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from dashboard.figures.pictures import data_url
from dashboard.server.tabs import tab
from dashboard.server.visit import workspace
from dashboard.text import markdown_text
from dashboard.widgets.answer import VERDICTS, reveal, show_evidence, show_ranking, show_verdict
from dashboard.widgets.gallery import open_gallery
from dashboard.widgets.page import messages
from dashboard.widgets.pictures import show_strip
from engine.ink.clean import on_paper
from engine.ink.writing import Writing
from engine.store.identifications import Past
from engine.writers import history
from engine.writers.answer import Identification
from engine.writers.gallery import Gallery

_COLUMNS = (
    "File",
    "Page",
    "Verdict",
    "Likeliest writer",
    "Probability",
    "Words",
    "Problem",
    "Gallery",
    "When",
)
# What fits across 390 pixels. The other columns follow, to scroll to.
_PHONE_WIDTHS = {"File": 115, "Verdict": 95, "Likeliest writer": 115}


def answer_cells(past: Past) -> dict[str, Any]:
    """The columns that every table of answers has. A probability is never rounded to a certainty."""
    return {
        "Verdict": VERDICTS[past.verdict],
        "Likeliest writer": past.likeliest and _then_and_now(past, past.likeliest),
        "Probability": min(past.ranking[0][1], 0.999) if past.likeliest else None,
        "Words": past.words,
    }


def _then_and_now(past: Past, name: str) -> str:
    """An answer is a record, so it keeps the name that it gave."""
    now = past.writers.get(name, name)
    return name if now == name else f"{name} (now {now})"


def answer_table(rows: Sequence[dict[str, Any]], key: str, many: bool = False) -> list[int]:
    """A table to sort and select from. Returns the selected rows' places in `rows`."""
    columns = [column for column in _COLUMNS if any(column in row for row in rows)]
    widths = {"Page": 55, "Verdict": 105, "Words": 60}
    if tab().narrow:
        columns.sort(key=lambda column: column not in _PHONE_WIDTHS)
        widths |= _PHONE_WIDTHS
    table = st.dataframe(
        rows,
        key=key,
        hide_index=True,
        placeholder="",
        on_select="rerun",
        selection_mode="multi-row" if many else "single-row",
        column_order=columns,
        column_config={
            "Probability": st.column_config.ProgressColumn(
                min_value=0, max_value=1, format="percent", step=0.001, width=150
            ),
            **{column: st.column_config.Column(width=width) for column, width in widths.items()},
            "When": st.column_config.DatetimeColumn(format="distance"),
        },
    )
    return [row for row in table.selection.rows if row < len(rows)]


def show_past(past: Past) -> None:
    """The answer as it was given. Evidence is drawn only while the gallery and the model are as they were."""
    answer = history.answer_of(past)
    show_verdict(answer)
    reveal(".verdict", past.id)
    left, right = st.columns(2)
    with right:
        show_ranking(answer, "past-ranking")
    writings = []
    about = markdown_text(f"{past.file}, page {past.page}")
    with left, st.card("The writing", icon=":material/ink_pen:", caption=about, height="stretch"), messages():
        writings = _reopened(past.id, past)
        for writing in writings:
            _show_writing(writing)
    if not writings:
        return
    gallery = open_gallery(past.gallery)
    if (gallery.revision, gallery.model.hash) == (past.revision, past.model):
        show_evidence(gallery, _identified(past.id, gallery.revision, gallery, writings))
    elif len(gallery.roster):
        st.caption("The gallery or the model has changed since this answer was given.")
        if st.toggle("Show today's answer", key=f"today-{past.id}"):
            result = _identified(past.id, gallery.revision, gallery, writings)
            show_verdict(result)
            show_evidence(gallery, result)


def _show_writing(writing: Writing) -> None:
    picture = data_url(writing.image)
    st.html(f'<img src="{picture}" alt="The writing" style="max-width:100%;max-height:420px">')
    if len(writing.words) > 1:
        with st.expander(f"The {len(writing.words)} words that counted"):
            show_strip([on_paper(word.ink) for word in writing.words], "A word", 32)


@st.cache_resource(scope="session", max_entries=2, show_spinner="Reopening")
def _reopened(id: str, _past: Past) -> list[Writing]:
    return history.reopen(workspace(), _past)


@st.cache_resource(scope="session", max_entries=2, show_spinner=False)
def _identified(id: str, revision: int, _gallery: Gallery, _writings: list[Writing]) -> Identification:
    return _gallery.identify_writings(_writings)
