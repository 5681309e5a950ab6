"""Group: sort unlabelled pages by hand, and enrol a group as a writer."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from dashboard.figures.grouping import map_figure, tree_figure
from dashboard.server.jobs import find_job, is_running, noting, start_job
from dashboard.text import counted
from dashboard.views.group.cards import show_groups
from dashboard.widgets.answer import reveal
from dashboard.widgets.jobs import follow
from dashboard.widgets.page import chart, empty_state, heading, messages
from dashboard.widgets.sources import choose_sources
from engine.arrays import Array
from engine.data.synthetic import draw_page
from engine.ink.files import list_files
from engine.ink.read import Source, load
from engine.scoring.model import default_model
from engine.sheets import csv_bytes
from engine.writers.grouping import COLUMNS, Grouping, group_files, hand_map

EXAMPLE_HANDS = (0, 3, 1, 0, 5, 3, 1, 0, 3, 2)
# How far the slider moves the cut, in powers of ten of the likelihood ratio.
STRICTNESS = {"Far fewer": 2, "Fewer": 1, "Best guess": 0, "More": -1, "Far more": -2}


def ask() -> None:
    sources = choose_sources("Scans, PDFs or zips of them. Each page is taken as one hand.", "group")
    busy = is_running("group")
    with st.container(horizontal=True):
        if st.button("Group the pages", type="primary", disabled=busy or not sources):
            start(sources)
        if st.button("Try synthetic hands", icon=":material/touch_app:", disabled=busy):
            pages = (
                draw_page(hand, seed, lines=3, words_per_line=4) for seed, hand in enumerate(EXAMPLE_HANDS)
            )
            start([replace(load(page), name=f"synthetic-{n}.png") for n, page in enumerate(pages, 1)])


def start(sources: Sequence[Source]) -> None:
    read: set[str] = set()
    start_job(
        "group",
        lambda progress: group_files(default_model(), noting(list_files(sources), read), progress),
        read,
    )
    st.rerun()


@st.cache_resource(scope="session", max_entries=1, show_spinner="Drawing the map")
def places(key: str, _grouping: Grouping) -> Array:
    return hand_map(_grouping.distances)


def show_skipped(grouping: Grouping) -> None:
    if grouping.skipped:
        with st.expander(f"{len(grouping.skipped):,} left out", not grouping.items, icon=":material/error:"):
            st.text("\n".join(skipped.error for skipped in grouping.skipped))


def show(grouping: Grouping, key: str) -> None:
    found, strictness = st.columns(2, gap="medium", vertical_alignment="center")
    chosen = strictness.select_slider(
        "Number of groups",
        list(STRICTNESS),
        "Best guess",
        help="Move it if one hand is split, or two are joined.",
        key="group-cut",
        persist_state="session",
    )
    cut = grouping.cut + STRICTNESS[chosen]
    groups = grouping.groups(cut)
    with found, st.container(horizontal=True, vertical_alignment="center", key="result"):
        st.subheader(
            f"{counted(max(groups), 'hand')} in {counted(len(groups), 'page')}", anchor=False, width="content"
        )
        table = csv_bytes(COLUMNS, grouping.rows(cut))
        st.download_button(
            "CSV", table, "inktrace-groups.csv", "text/csv", icon=":material/download:", on_click="ignore"
        )
    reveal(".st-key-result", key)
    pictures = st.container()
    show_groups(grouping.items, groups, key)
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
            chart(map_figure(grouping, groups, places(key, grouping)), "map")


heading(
    "Which pages share a hand?",
    "Bring unlabelled documents. Inktrace finds how many hands wrote them, and which.",
)
ask()
job, grouping = find_job("group"), None
if job and follow(job, "Reading pages"):
    with messages():
        grouping = job.result()
if job and grouping:
    show_skipped(grouping)
    if grouping.items:
        show(grouping, job.id)
else:
    empty_state(
        "bubble_chart", "The groups appear here", "With a map, a tree, and one click to enrol each hand."
    )
