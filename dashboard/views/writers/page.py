"""Writers: enrol known writing, and look after the gallery."""

import streamlit as st

from dashboard.text import counted, markdown_text
from dashboard.views.writers.enrolment import show_enrolment
from dashboard.views.writers.upkeep import show_gallery_tools
from dashboard.views.writers.writer import show_writer
from dashboard.widgets.gallery import demos, gallery_heading, switch_gallery
from dashboard.widgets.page import empty_state, paged
from engine.writers.demo import is_demo, load_demo
from engine.writers.gallery import ENOUGH_WORDS, Gallery, Writer
from engine.writers.linkage import confusions

ROWS = 12
NAMED = 8


def show_advice(gallery: Gallery, writers: list[Writer]) -> None:
    scant, alike = st.columns(2)
    with scant, st.card("Too little writing", icon=":material/edit_note:", key="scant"):
        short = sorted((writer for writer in writers if writer.scant), key=lambda writer: writer.words)
        for writer in short[:NAMED]:
            st.markdown(f"**{markdown_text(writer.name)}** has {counted(writer.words, 'word')}")
        more = f"And {len(short) - NAMED:,} more. " if len(short) > NAMED else ""
        advice = f"{more}Give each at least {ENOUGH_WORDS}, from more than one page if you can."
        st.caption(advice if short else f"Everyone has at least {ENOUGH_WORDS} words.")
    with alike, st.card("Easily confused", icon=":material/compare_arrows:", key="alike"):
        pairs = confused(gallery.name, gallery.revision, gallery)
        for first, second in pairs:
            st.markdown(f"**{markdown_text(first)}** and **{markdown_text(second)}**")
        advice = "More writing helps to tell them apart. If they are one person, merge them."
        st.caption(advice if pairs else "No two writers are close enough to worry about.")


@st.cache_resource(scope="session", max_entries=1, show_spinner="Comparing the writers")
def confused(name: str, revision: int, _gallery: Gallery) -> list[tuple[str, str]]:
    return [(pair.first, pair.second) for pair in confusions(_gallery.model, _gallery.roster)[:NAMED]]


def show_noted(gallery: Gallery) -> None:
    if samples := gallery.noted():
        with st.expander(
            f"{counted(len(samples), 'sample')} could not be read again", icon=":material/warning:"
        ):
            st.caption("Each still counts, with the words found earlier. Remove any that is not handwriting.")
            st.text("\n".join(f"{one.writer}: {one.label}, page {one.page}. {one.note}" for one in samples))


def choose_writer(writers: list[Writer]) -> Writer:
    """A list to click in, searched and paged when it is long."""
    words = counted(sum(writer.words for writer in writers), "word")
    chosen = next((each for each in writers if each.name == st.session_state.get("writer")), writers[0])
    with st.card(counted(len(writers), "writer"), icon=":material/group:", caption=words, height="content"):
        if len(writers) > ROWS:
            search = st.text_input(
                "Find a writer", icon=":material/search:", key="find-writer", persist_state="session"
            ).casefold()
            writers = [writer for writer in writers if search in writer.name.casefold()]
        rows = st.container(key="writers", gap="xxsmall")
        for writer in paged(writers, ROWS, "writers"):
            amount = f":{'orange' if writer.scant else 'gray'}[{counted(writer.words, 'word')}]"
            rows.button(
                f"{markdown_text(writer.name)} {amount}",
                key=f"choose-{writer.name}",
                type="secondary" if writer is chosen else "tertiary",
                width="stretch",
                on_click=st.session_state.update,
                args=[{"writer": writer.name}],
            )
    return chosen


gallery = gallery_heading("Writers", "The known hands that new writing is compared with.", own=True)
show_gallery_tools(gallery)
if gallery.name in demos():
    st.caption(markdown_text(load_demo(gallery.name).about))
show_enrolment(gallery, expanded=not is_demo(gallery.name))
if writers := gallery.writers():
    listing, detail = st.columns([2, 5])
    with listing:
        writer = choose_writer(writers)
    with detail:
        show_writer(gallery, writer, writers)
    show_noted(gallery)
    show_advice(gallery, writers)
else:
    empty_state("group", "Nobody is enrolled yet", "One word is enough to start. A page each is far better.")
    with st.container(horizontal_alignment="center"):
        st.button(
            "Browse the demo gallery", icon=":material/touch_app:", on_click=switch_gallery, args=[demos()[0]]
        )
