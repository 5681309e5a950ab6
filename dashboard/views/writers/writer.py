"""One enrolled writer: their samples, and renaming, merging and removing."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePath

import streamlit as st

from dashboard.text import counted, markdown_text
from dashboard.widgets.page import messages, paged
from dashboard.widgets.pictures import show_strip
from dashboard.widgets.writing import marked_page, show_words
from engine.arrays import Ink
from engine.ink.clean import on_paper
from engine.store.galleries import Sample
from engine.writers.gallery import Gallery, Writer
from engine.writers.pages import Page
from engine.writers.revising import revise_sample

_TILES = 9
_WORDS_A_TILE = 6


def show_writer(gallery: Gallery, writer: Writer, everyone: Sequence[Writer]) -> None:
    key = f"{gallery.name}-{writer.name}"
    amount = f"{counted(writer.words, 'word')} from {counted(writer.samples, 'sample')}"
    with st.card(markdown_text(writer.name), icon=":material/person:", caption=amount, key="writer-card"):
        with st.container(horizontal=True):
            if st.button("Rename", f"rename-{key}", icon=":material/edit:", size="small"):
                _rename(gallery, writer.name)
            if st.button(
                "Merge", f"merge-{key}", icon=":material/merge:", size="small", disabled=len(everyone) < 2
            ):
                _merge(gallery, writer.name, [other.name for other in everyone if other is not writer])
            if st.button("Remove", f"remove-{key}", icon=":material/delete:", size="small"):
                _remove(gallery, writer.name)
        _show_samples(gallery, writer.name)


def _show_samples(gallery: Gallery, name: str) -> None:
    known = gallery.words(name)
    samples: dict[Sample, list[Ink]] = defaultdict(list)
    for sample, ink in zip(known.samples, known.inks, strict=True):
        samples[sample].append(ink)
    tiles = st.grid(min(len(samples), 3), min_column_width=150, border=True)
    for sample, inks in paged(list(samples.items()), _TILES, f"samples-{name}"):
        with tiles.container(gap="xsmall"):
            show_strip(
                map(on_paper, inks[: _WORDS_A_TILE if len(samples) > 1 else 30]), "An enrolled word", 48
            )
            if st.button(
                _caption(sample), key=sample.id, type="tertiary", icon=":material/open_in_full:", size="small"
            ):
                _view(gallery, sample)


def _caption(sample: Sample) -> str:
    page = f", page {sample.page}" if sample.page > 1 else ""
    return markdown_text(PurePath(sample.name).name + page)


@st.dialog("Sample", width="large")
def _view(gallery: Gallery, sample: Sample) -> None:
    st.caption(f"{_caption(sample)} · {counted(sample.words, 'word')} · enrolled {sample.added:%d %b %Y}")
    with messages():
        original = gallery.original(sample)
        page = marked_page(original, sample.page, f"sample-{sample.id}")
        show_words(page)
        if sample.marked and not page.changed:
            st.caption("The enrolled words were chosen by you. This is the page as it reads by itself.")
        label = f"Use these {counted(len(page.kept.words), 'word')}"
        if (page.changed or sample.marked) and st.button(label, type="primary", icon=":material/check:"):
            revise_sample(gallery, sample, Page(original, sample.page, page.kept, page.chosen))
            st.rerun()
    with messages():
        if st.button("Remove this sample", icon=":material/delete:"):
            gallery.remove_samples([sample.id])
            st.rerun()


@st.dialog("Rename the writer")
def _rename(gallery: Gallery, name: str) -> None:
    with st.form("rename", border=False), messages():
        new = st.text_input("New name", name)
        if st.form_submit_button("Rename", type="primary"):
            gallery.rename(name, new)
            st.session_state["writer"] = new.strip()
            st.rerun()


@st.dialog("Merge two writers")
def _merge(gallery: Gallery, name: str, others: list[str]) -> None:
    into = st.selectbox(f"**{markdown_text(name)}** is the same person as", others)
    st.caption("Their samples are put together under the name that you choose here.")
    with messages():
        if st.button("Merge", type="primary"):
            gallery.merge(name, into)
            st.session_state["writer"] = into
            st.rerun()


@st.dialog("Remove the writer?")
def _remove(gallery: Gallery, name: str) -> None:
    st.markdown(
        f"This erases the samples of **{markdown_text(name)}**, and past answers about their hand, for good."
    )
    with messages():
        if st.button("Remove", type="primary"):
            gallery.remove(name)
            st.rerun()
