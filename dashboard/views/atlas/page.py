"""Atlas: which scripts' numerals are kin, and how far to trust each branch."""

from functools import partial

import streamlit as st

from dashboard.server.visit import workspace
from dashboard.text import markdown_text
from dashboard.views.atlas import adding, views
from dashboard.views.atlas.controls import choose_settings
from dashboard.views.atlas.tree import show_tree
from dashboard.widgets.page import ASSETS, heading
from engine.numerals.added import kept
from engine.numerals.atlas import Atlas
from engine.numerals.records import explore_in, record

VIEWS = ("Tree", "Map", "Two methods", "Families", "Sampling", "Add a script")


def choose_clusters(atlas: Atlas, advice: str) -> int:
    left, right = st.columns([3, 1], vertical_alignment="center")
    with left.container(gap="xxsmall"):
        st.markdown(advice)
        if (fit := atlas.tree.cophenetic) is not None:
            st.caption(f"The tree fits the similarities at **{fit:.2f}** of 1 (cophenetic correlation).")
    count = len(atlas.leaves)
    return right.slider(
        "Number of groups",
        1,
        count,
        max(2, round(0.45 * count)),
        key=f"clusters-{count}",
        persist_state="session",
    )


heading("Numeral atlas", "The world's handwritten digits, grouped by how alike they look.")
st.html(ASSETS / "atlas.css")

scripts = kept(workspace())
names = {script.source.id for script in scripts}
scripts += [trial.script for name, trial in adding.on_trial().items() if name not in names]
settings = choose_settings(scripts)
look = partial(explore_in, workspace(), added=scripts)
atlas = look(settings)
for notice in atlas.notices:
    st.warning(markdown_text(notice), icon=":material/warning:")
adding.show_added(scripts, atlas)

if st.session_state.pop("atlas-just-added", False):
    st.session_state["atlas-view"] = VIEWS[0]
tree, flat, methods, families, sampling, add = st.tabs(VIEWS, key="atlas-view", on_change="rerun")
if tree.open:
    with tree:
        show_tree(atlas, choose_clusters(atlas, "Click a **cell**, a **branch** or a **name** to see why."))
elif flat.open:
    with flat:
        views.show_map(atlas, choose_clusters(atlas, "The same similarities, laid flat."))
elif methods.open:
    with methods:
        views.show_methods(atlas, look)
elif families.open:
    with families:
        views.show_families(atlas)
elif sampling.open:
    with sampling:
        views.show_sampling(atlas, look, st.session_state["pairs"])
else:
    with add:
        if adding.show_form(scripts):
            st.session_state["atlas-just-added"] = True
            st.rerun()
if not add.open:
    views.typeset_note(atlas)

if st.session_state.get("atlas-recorded") != (shown := (settings, tuple(atlas.labels))):
    record(atlas, workspace())
    st.session_state["atlas-recorded"] = shown
