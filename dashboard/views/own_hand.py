"""Try your own hand: join the demo gallery with five words, and be recognised from a sixth."""

import threading
from collections.abc import Sequence

import streamlit as st

from dashboard.server.trays import Item, tray
from dashboard.text import counted, markdown_text
from dashboard.widgets.answer import reveal, show_evidence, show_ranking, show_verdict
from dashboard.widgets.gallery import demos, open_gallery
from dashboard.widgets.page import heading
from dashboard.widgets.pictures import show_strip
from dashboard.widgets.question import bring_writing, choose_way
from engine.errors import InktraceError
from engine.ink.clean import on_paper
from engine.ink.read import Document
from engine.writers.answer import Identification
from engine.writers.gallery import Gallery

YOU = "You"
# Long words with tall and deep letters. The sixth differs from them, so that it is the hand that is matched.
WORDS = ("morning", "together", "highway", "beautiful", "paragraph")
SIXTH = "yesterday"


def ask(way: str, written: int) -> Sequence[Item]:
    rest = WORDS[written:]
    if not rest:
        st.markdown(f"Write **{SIXTH}**, or any other long word, in the same way.")
        return bring_writing(way, "own", "Who wrote this?", SIXTH)
    if way == "Draw":
        st.markdown(f"Write **{rest[0]}** as you usually would.")
    else:
        st.markdown(f"Write **{' '.join(rest)}** on plain paper, well apart, and photograph it.")
    return bring_writing(
        way, "own", "Next word" if len(rest) > 1 else "Join the gallery", rest[0], series=True
    )


def join(gallery: Gallery, item: Item) -> None:
    """The item leaves its tray only once it is enrolled or refused, so an interrupted run loses no word."""
    with item.notes.setdefault("enrolling", threading.Lock()):
        if item.id in {held.id for held in tray("own").items}:
            try:
                added = gallery.enrol(YOU, item.document).added
                problem = None if added else "You have given that one already. Bring another word."
            except InktraceError as error:
                problem = str(error)
            tray("own").remove([item])
            st.session_state["own-problem"] = problem


@st.cache_resource(scope="session", max_entries=1, show_spinner="Reading the hand")
def identified(case: object, _gallery: Gallery, _document: Document) -> Identification:
    return _gallery.identify(_document)


heading("Try your own hand", "Write five words to join the demo gallery. Then see if a sixth gives you away.")
gallery = open_gallery(demos()[0])
writers = [writer.name for writer in gallery.writers()]
inks = gallery.words(YOU).inks if YOU in writers else []
joined = len(inks) >= len(WORDS)

step, so_far = st.columns([3, 2])
with (
    step,
    st.card("Now a sixth" if joined else f"Word {len(inks) + 1} of {len(WORDS)}", icon=":material/draw:"),
):
    brought = ask(choose_way("own-way", default="Draw"), len(inks))
    if brought and not joined:
        join(gallery, brought[0])
        st.rerun()
    if problem := st.session_state.pop("own-problem", None):
        st.warning(markdown_text(problem), icon=":material/info:")
document = brought[-1].document if brought else None
with (
    so_far,
    st.card("Your hand so far", icon=":material/person:", height="content" if document else "stretch"),
):
    others = counted(len(set(writers) - {YOU}), "other writer")
    st.progress(min(len(inks) / len(WORDS), 1.0))
    st.caption(f"You are enrolled as “{YOU}”, among {others}." if inks else f"The demo gallery has {others}.")
    show_strip(map(on_paper, inks[:10]), "A word of yours", 48)
    if inks and st.button("Erase my writing", icon=":material/delete:"):
        gallery.remove(YOU)
        tray("own").clear()
        st.rerun()

if document:
    result = identified((gallery.revision, document.digest), gallery, document)
    show_verdict(result)
    reveal(".verdict", document.digest)
    st.caption(
        "The pen helps too: a finger on glass is unlike ink on paper. For a real test, let a friend write."
    )
    show_ranking(result)
    show_evidence(gallery, result)
