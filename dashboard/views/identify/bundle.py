"""A file of several pages: turning to one, and a table with each page's own answer."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.server.trays import Item
from dashboard.text import counted, markdown_text, percent
from dashboard.widgets.answer import VERDICTS
from dashboard.widgets.page import progress_bar
from engine.ink.files import list_files
from engine.ink.read import Document, page_count
from engine.writers.batch import Row, identify_files
from engine.writers.gallery import Gallery


def choose_page(document: Document) -> tuple[int, DeltaGenerator | None]:
    """The page to show, and room for the table, which is filled last so that the first page need not wait."""
    count = page_count(document)
    if count == 1:
        return 1, None
    with st.card(f"{counted(count, 'page')}, each answered on its own", icon=":material/auto_stories:"):
        room = st.container(key="pages")
        number = st.pagination(count, key=f"page-{document.digest}", width="stretch", persist_state="session")
        st.caption(f"Below: page {number}", text_alignment="center")
    return number, room


def show_all_pages(gallery: Gallery, question: Item) -> None:
    case = ("pages", gallery.name, gallery.revision)
    if case not in question.notes:
        # A click meanwhile interrupts this, and it picks up again from the history.
        with progress_bar("Reading pages") as progress:
            question.notes[case] = list(
                map(_cells, identify_files(gallery, list_files(question.document), progress))
            )
    rows = question.notes[case]
    st.table(rows, hide_index=True, border="horizontal", height=230 if len(rows) > 5 else "content")


def _cells(row: Row) -> dict[str, str]:
    if row.answer is None:
        return {
            "Page": str(row.page),
            "Verdict": "No writing read",
            "Likeliest writer": "",
            "Probability": "",
        }
    writer, probability = row.answer.ranking[0]
    return {
        "Page": str(row.page),
        "Verdict": VERDICTS[row.answer.verdict],
        "Likeliest writer": markdown_text(writer),
        "Probability": markdown_text(percent(probability)),
    }
