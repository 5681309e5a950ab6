"""The choices that every view of the atlas follows."""

from collections.abc import Sequence

import streamlit as st

from dashboard.text import markdown_text
from engine.data.numerals import DIGITS
from engine.numerals.methods import Script, default_method
from engine.numerals.settings import Level, Linkage, MethodName, Settings
from engine.numerals.similarity import leaves_of

METHODS: dict[MethodName, str] = {"default": "Inktrace's method", "paper": "Published method"}
LEVELS: dict[Level, str] = {"language": "Languages", "source": "Sources"}
LINKAGES: dict[Linkage, str] = {
    "average": "UPGMA",
    "weighted": "WPGMA",
    "complete": "Complete",
    "single": "Single",
}
# More pairs than the last would not be drawn within half a second.
PAIRS = (2, 5, 10, 20, 50, 100, 200, 500)
USUAL_PAIRS = 100


def choose_settings(added: Sequence[Script]) -> Settings:
    with st.container(horizontal=True, vertical_alignment="center"):
        method = _one_of("Method", METHODS)
        level = _one_of("Leaves", LEVELS)
        with st.popover("Scripts", icon=":material/language:"):
            scripts = _scripts(level, added)
        with st.popover("Digits", icon=":material/pin:"):
            digits = st.pills(
                "Compare these digits",
                DIGITS,
                selection_mode="multi",
                default=DIGITS,
                key="digits",
                persist_state="session",
            )
        with st.popover("Clustering", icon=":material/tune:"):
            linkage = _one_of("Linkage", LINKAGES, labelled=True)
            sampled = st.toggle(
                "Sample pairs, as the published method does", key="sampled", persist_state="session"
            )
            st.caption("Otherwise, similarity is the exact mean over all pairs.")
            pairs = st.select_slider(
                "N, pairs of each digit", PAIRS, USUAL_PAIRS, key="pairs", persist_state="session"
            )
            seed = st.number_input("Seed", 0, 1_000_000, key="seed", persist_state="session")
    if method == "paper":
        st.caption(
            "As in “Agglomerative Clustering of Handwritten Numerals to Determine Similarity of Different "
            "Languages”. It keeps each scan's margins and pen, so it groups scanners as well as scripts."
        )
    return Settings(method, level, scripts, tuple(sorted(digits)), linkage, pairs if sampled else None, seed)


def _one_of[T](label: str, options: dict[T, str], labelled: bool = False) -> T:
    return st.segmented_control(
        label,
        list(options),
        default=next(iter(options)),
        required=True,
        format_func=options.__getitem__,
        label_visibility="visible" if labelled else "collapsed",
        key=label.lower(),
        persist_state="session",
    )


def _scripts(level: Level, added: Sequence[Script]) -> tuple[str, ...]:
    titles = {leaf.label: leaf.title for leaf in leaves_of(default_method(added), level)}
    labels = sorted(titles)
    chosen = st.pills(
        "Show only these. With none picked, all are shown.",
        labels,
        selection_mode="multi",
        format_func=lambda label: markdown_text(titles[label]),
        key=f"scripts-{level}",
        persist_state="session",
        width=520,
    )
    # One script makes no tree, so the first pick changes nothing yet.
    return tuple(chosen if len(chosen) > 1 else labels)
