"""History: past identifications, to reopen or erase."""

from datetime import UTC

import streamlit as st

from dashboard.server.visit import workspace
from dashboard.text import counted
from dashboard.widgets.gallery import gallery_title
from dashboard.widgets.page import empty_state, heading
from dashboard.widgets.past import answer_cells, answer_table, show_past
from engine.store.identifications import Past
from engine.writers import history


def table_row(past: Past) -> dict[str, object]:
    where = {"When": past.made.replace(tzinfo=UTC), "File": past.file, "Page": past.page}
    return where | answer_cells(past) | {"Gallery": gallery_title(past.gallery)}


def erased(count: int) -> None:
    st.toast(f"Erased {counted(count, 'answer')}.", icon=":material/delete:")
    st.rerun()


@st.dialog("Erase the whole history?")
def ask_to_clear(total: int) -> None:
    st.markdown(f"{counted(total, 'answer')} will go for good. Galleries, and files on disk, stay.")
    if st.button("Erase everything", type="primary"):
        erased(history.clear(workspace()))


heading("History", "Every answer so far, to reopen or erase.")
answers, total = history.latest(workspace(), search=st.session_state.get("history-search", ""))
if not total:
    empty_state("history", "No answers yet", "What you identify is listed here.")
    with st.container(horizontal=True, horizontal_alignment="center"):
        st.page_link("views/identify/page.py", label="Identify some writing", icon=":material/search:")
    st.stop()

controls = st.container(horizontal=True, vertical_alignment="center")
search = controls.text_input(
    "Search",
    key="history-search",
    placeholder="File or writer",
    icon=":material/search:",
    label_visibility="collapsed",
    persist_state="session",
)
st.caption(f"Showing {len(answers):,} of {counted(total, 'answer')}, newest first. Tick one to reopen it.")
chosen = []
if answers:
    # A selection is by position, so it must not outlive the list that it was made in.
    key = f"history-{hash(tuple(past.id for past in answers))}"
    chosen = [answers[row] for row in answer_table([table_row(past) for past in answers], key, many=True)]
if controls.button(
    "Erase ticked",
    icon=":material/delete:",
    key=f"erase-{hash(tuple(past.id for past in chosen))}",
    disabled=not chosen,
):
    erased(history.delete(workspace(), [past.id for past in chosen]))
if controls.button("Erase all", type="tertiary"):
    ask_to_clear(total)
if len(chosen) == 1:
    show_past(chosen[0])
