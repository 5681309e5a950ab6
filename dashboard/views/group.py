"""Group: sort unlabelled pages by hand, and enrol a group as a writer."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import streamlit as st

from dashboard.figures.grouping import label, map_figure, tree_figure
from dashboard.text import counted, markdown_text
from dashboard.widgets.gallery import choose_gallery, gallery_title, switch_gallery
from dashboard.widgets.page import chart, empty_state, heading, messages, paged, progress_bar
from dashboard.widgets.pictures import show_strip
from dashboard.widgets.sources import choose_sources
from engine.arrays import Array
from engine.data.synthetic import draw_page
from engine.ink.files import list_files
from engine.ink.read import load
from engine.sheets import csv_bytes
from engine.writers.gallery import Gallery
from engine.writers.grouping import COLUMNS, Grouping, Item, enrol_group, group_files, hand_map
from engine.writers.model import default_model

EXAMPLE_HANDS = (0, 3, 1, 0, 5, 3, 1, 0, 3, 2)
GROUPS_SHOWN, PAGES_SHOWN = 9, 4
# How far the slider moves the cut, in powers of ten of the likelihood ratio.
STRICTNESS = {"Far fewer": 2, "Fewer": 1, "Best guess": 0, "More": -1, "Far more": -2}


def ask() -> None:
    sources = choose_sources("Scans, PDFs or zips of them. Each page is taken as one hand.", "group-files")
    with st.container(horizontal=True):
        asked = st.button("Group the pages", type="primary", disabled=not sources)
        if st.button("Try synthetic hands", icon=":material/touch_app:"):
            pages = (
                draw_page(hand, seed, lines=3, words_per_line=4) for seed, hand in enumerate(EXAMPLE_HANDS)
            )
            sources = [replace(load(page), name=f"synthetic-{n}.png") for n, page in enumerate(pages, 1)]
            asked = True
    if asked:
        with progress_bar("Reading pages") as progress:
            st.session_state["grouping"] = group_files(default_model(), list_files(sources), progress)
        st.session_state["groups-enrolled"] = {}
        st.session_state.pop("group-places", None)


def places(grouping: Grouping) -> Array:
    if "group-places" not in st.session_state:
        with st.spinner("Drawing the map"):
            st.session_state["group-places"] = hand_map(grouping.distances)
    found: Array = st.session_state["group-places"]
    return found


def show_skipped(grouping: Grouping) -> None:
    if grouping.skipped:
        with st.expander(f"{len(grouping.skipped):,} left out", not grouping.items, icon=":material/error:"):
            st.text("\n".join(skipped.error for skipped in grouping.skipped))


def show_group(number: int, items: Sequence[Item], gallery: Gallery, taken: set[str]) -> None:
    enrolled: dict[tuple[Item, ...], str] = st.session_state["groups-enrolled"]
    about = f"{counted(len(items), 'page')}, {counted(sum(item.words for item in items), 'word')}"
    with st.card(f"Group {number}", caption=about, key=f"group-{number}"):
        show_strip([item.thumbnail for item in items[:PAGES_SHOWN]], "Words from a page of this group", 48)
        if len(items) > PAGES_SHOWN:
            st.expander(f"All {len(items):,} pages").text("\n".join(map(label, items)))
        else:
            st.caption(markdown_text("; ".join(map(label, items))))
        st.space("stretch")
        if (writer := enrolled.get(tuple(items))) in taken:
            st.success(f"Enrolled as {markdown_text(writer or '')}", icon=":material/check:")
            return
        # A name that is offered must be new, or one click would pour strangers into an earlier writer.
        offered = next(f"Hand {n}" for n in count(number) if f"Hand {n}" not in taken)
        taken.add(offered)
        with (
            st.form(f"enrol-{number}", border=False),
            st.container(horizontal=True, vertical_alignment="bottom"),
        ):
            name = st.text_input(
                "Name", offered, key=f"name-{number}-{offered}", label_visibility="collapsed"
            )
            clicked = st.form_submit_button("Enrol", icon=":material/person_add:")
        if clicked:
            with messages():
                with progress_bar("Enrolling") as progress:
                    enrolled[tuple(items)] = enrol_group(gallery, name, items, progress).writer
                switch_gallery(gallery.name)
                st.rerun()


def show_groups(grouping: Grouping, groups: list[int]) -> None:
    choice, turn = st.columns([2, 5], vertical_alignment="bottom")
    with choice:
        gallery = choose_gallery(own=True)
    with turn, st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
        st.caption(
            f"Enrol a group, and it becomes a writer in “{markdown_text(gallery_title(gallery.name))}”."
        )
        shown = paged(range(1, max(groups) + 1), GROUPS_SHOWN, "groups", stretch=False)
    taken = {writer.name for writer in gallery.writers()}
    with st.grid(3, min_column_width=290):
        for number in shown:
            items = [item for item, group in zip(grouping.items, groups, strict=True) if group == number]
            show_group(number, items, gallery, taken)


def show(grouping: Grouping) -> None:
    found, strictness = st.columns(2, gap="medium", vertical_alignment="center")
    chosen = strictness.select_slider(
        "Number of groups",
        list(STRICTNESS),
        "Best guess",
        help="Move it if one hand is split, or two are joined.",
    )
    cut = grouping.cut + STRICTNESS[chosen]
    groups = grouping.groups(cut)
    with found, st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(
            f"{counted(max(groups), 'hand')} in {counted(len(groups), 'page')}", anchor=False, width="content"
        )
        table = csv_bytes(COLUMNS, grouping.rows(cut))
        st.download_button(
            "CSV", table, "inktrace-groups.csv", "text/csv", icon=":material/download:", on_click="ignore"
        )
    pictures = st.container()
    show_groups(grouping, groups)
    if len(groups) > 1:
        left, right = pictures.columns(2)
        with (
            right,
            st.card(
                "Tree", icon=":material/account_tree:", caption="Pages that join before the cut are one hand."
            ),
            st.container(height=500, border=False),
        ):
            chart(tree_figure(grouping, groups, cut), "tree")
        with (
            left,
            st.card(
                "Map",
                icon=":material/bubble_chart:",
                caption="Like hands lie together. Long distances mean little.",
            ),
        ):
            chart(map_figure(grouping, groups, places(grouping)), "map")


heading(
    "Which pages share a hand?",
    "Bring unlabelled documents. Inktrace finds how many hands wrote them, and which.",
)
with messages():
    ask()
grouping: Grouping | None = st.session_state.get("grouping")
if grouping is None:
    empty_state(
        "bubble_chart", "The groups appear here", "With a map, a tree, and one click to enrol each hand."
    )
else:
    show_skipped(grouping)
    if grouping.items:
        show(grouping)
