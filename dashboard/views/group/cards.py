"""A card for each group, from which it can be enrolled as a writer."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count

import streamlit as st

from dashboard.figures.grouping import label
from dashboard.server.jobs import find_job, start_job
from dashboard.text import counted, markdown_text
from dashboard.widgets.gallery import choose_gallery, gallery_title, switch_gallery
from dashboard.widgets.jobs import follow
from dashboard.widgets.page import messages, paged
from dashboard.widgets.pictures import show_strip
from engine.writers.gallery import Gallery
from engine.writers.grouping import Item, enrol_group

GROUPS_SHOWN, PAGES_SHOWN = 9, 4


def show_groups(items: Sequence[Item], groups: Sequence[int], key: str) -> None:
    """`key` stands for the items."""
    choice, turn = st.columns([2, 5], vertical_alignment="bottom")
    with choice:
        gallery = choose_gallery(own=True)
    with turn, st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
        title = markdown_text(gallery_title(gallery.name))
        st.caption(f"Enrol a group, and it becomes a writer in “{title}”.")
        shown = paged(range(1, max(groups) + 1), GROUPS_SHOWN, "groups", stretch=False)
    writers = {writer.name for writer in gallery.writers()}
    # A name that is offered must be new, or one click would pour strangers into an earlier writer.
    offers = (name for number in count(1) if (name := f"Hand {number}") not in writers)
    with st.grid(3, min_column_width=290):
        for number in shown:
            places = tuple(place for place, group in enumerate(groups) if group == number)
            pages = [items[place] for place in places]
            about = f"{counted(len(pages), 'page')}, {counted(sum(page.words for page in pages), 'word')}"
            with st.card(f"Group {number}", caption=about, key=f"group-{number}"):
                _show_pages(pages)
                st.space("stretch")
                # A group is its pages: its number goes to others when the cut or the files change.
                _offer_enrolment(f"{key}-{hash(places)}", pages, gallery, writers, offers)


def _show_pages(pages: Sequence[Item]) -> None:
    show_strip([page.thumbnail for page in pages[:PAGES_SHOWN]], "Words from a page of this group", 48)
    if len(pages) > PAGES_SHOWN:
        st.expander(f"All {len(pages):,} pages").text("\n".join(map(label, pages)))
    else:
        st.caption(markdown_text("; ".join(map(label, pages))))


def _offer_enrolment(
    key: str, pages: Sequence[Item], gallery: Gallery, writers: set[str], offers: Iterator[str]
) -> None:
    task = f"enrol-{key}-{gallery.name}"
    if job := find_job(task):
        if not follow(job, "Enrolling"):
            return
        with messages():
            if (enrolment := job.result()) and enrolment.writer in writers:
                st.success(f"Enrolled as {markdown_text(enrolment.writer)}", icon=":material/check:")
                return
    offered = next(offers)
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        typed = st.text_input(
            "Name",
            key=f"name-{key}",
            placeholder=offered,
            label_visibility="collapsed",
            persist_state="session",
        ).strip()
        pressed = st.button("Enrol", key=f"enrol-{key}", icon=":material/person_add:")
    if typed in writers:
        st.caption(f"This adds the pages to {markdown_text(typed)}, who is enrolled already.")
    if pressed:
        start_job(task, partial(enrol_group, gallery, typed or offered, pages))
        switch_gallery(gallery.name)
        st.rerun()
