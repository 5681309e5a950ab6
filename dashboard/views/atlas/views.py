"""The atlas's other views: the map, both methods, the families and the paper's sampling."""

import json
from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from dashboard.figures import atlas as figures
from dashboard.server.tabs import tab
from dashboard.text import markdown_text
from dashboard.widgets.page import chart
from engine.numerals.atlas import Atlas, listed
from engine.numerals.families import FAMILIES, agreement, family_of
from engine.numerals.insight import converge, flatten, shared_clades
from engine.numerals.methods import SHIPPED, paper_method
from engine.numerals.picture import leaf_colours
from engine.numerals.settings import Settings

Explore = Callable[[Settings], Atlas]


def show_map(atlas: Atlas, clusters: int) -> None:
    places, fit = flatten(atlas)
    chart(figures.flat_map(atlas, places, leaf_colours(atlas, clusters)), "map")
    faithful = "" if fit is None else f" Distances here correlate {fit:.2f} with the true ones."
    st.caption(
        f"Like scripts lie close, and a line joins each to its nearest. The axes mean nothing.{faithful}"
    )


def show_methods(atlas: Atlas, explore: Explore) -> None:
    shipped = tuple(leaf.label for leaf in atlas.leaves if not leaf.added)
    ours, theirs = (
        explore(replace(atlas.settings, method=name, scripts=shipped)) for name in ("default", "paper")
    )
    shared = shared_clades(ours, theirs)
    left, right = st.columns(2)
    left.markdown("**Left: Inktrace's method**")
    left.caption("Digits are cropped and redrawn with one pen. The network learnt on Omniglot's letters.")
    right.markdown("**Right: the published method**")
    right.caption("Digits keep their margins and pen width. Koch's network learnt on Bangla digits.")
    chart(figures.face_to_face(ours, theirs, shared, tab().narrow), "methods")
    st.caption(f"The two trees share {len(shared)} of their {len(ours.leaves) - 2} clades.")
    with st.card("Training Koch's network", icon=":material/model_training:"):
        chart(figures.loss_curves(paper_method().curves), "losses")
        st.caption("As in the paper, training stops early, and the network from NumtaDB makes the matrix.")


def show_families(atlas: Atlas) -> None:
    st.info(
        "Like shapes do not prove common descent. Scripts borrow from their neighbours, and simple strokes "
        "recur by chance: a ring is zero nearly everywhere.",
        icon=":material/info:",
    )
    left, right = st.columns([3, 2], gap="medium")
    if result := agreement(atlas):
        first, second, third = left.columns(3)
        first.metric("Within a family", f"{result.within:.2f}", help="Mean similarity of different scripts.")
        second.metric("Between families", f"{result.between:.2f}")
        third.metric("p against shuffles", f"{result.p_value:.2g}")
        with left:
            chart(figures.shuffles(result), "families")
        left.caption(
            f"Being of one family correlates {result.correlation:.2f} with meeting early in the tree. "
            f"Grey is the same for {len(result.shuffled):,} shuffles of the families. "
            "Two sources of one script don't count."
        )
    else:
        left.markdown("To test the tree, choose two different scripts of one family, and one of another.")
    with right.container(gap="xsmall"):
        for family in FAMILIES:
            if members := [
                leaf.title for leaf in atlas.leaves if family_of(leaf.sources[0].script) == family
            ]:
                st.markdown(f"**{family}**  \n{markdown_text(listed(members))}")


def show_sampling(atlas: Atlas, explore: Explore, pairs: int) -> None:
    sampled = atlas if atlas.sampling else explore(replace(atlas.settings, pairs=pairs))
    assert sampled.sampling
    st.markdown(
        f"The published method averages N random pairs of each digit. Here N is **{pairs}** and the seed is "
        f"**{atlas.settings.seed}**: change them, or grow the tree from this estimate, under Clustering."
    )
    left, right = st.columns(2)
    with left.container(horizontal=True):
        first = _leaf(atlas, "One cell: this script", list(atlas.tree.order))
        second = _leaf(atlas, "against", atlas.nearest(first))
    result, exact = converge(sampled.sampling, first, second), sampled.sampling.exact[first, second]
    with right.container(horizontal=True):
        st.metric("Sampled", f"{result.estimate[-1]:.3f}")
        st.metric("Standard error", f"{result.error[-1]:.3f}")
        st.metric("Exact mean", f"{exact:.3f}")
    left, right = st.columns(2)
    with left, st.card("This cell"):
        chart(figures.settling(result, exact), "settling")
    with right, st.card("All cells"):
        chart(figures.misses(result), "misses")


def _leaf(atlas: Atlas, label: str, options: list[int]) -> int:
    leaves = {atlas.leaves[leaf].title: leaf for leaf in options or atlas.tree.order}
    return leaves[st.selectbox(label, list(leaves))]


def typeset_note(atlas: Atlas) -> None:
    if typeset := [leaf.sources[0].language for leaf in atlas.leaves if leaf.typeset]:
        trust = json.loads((SHIPPED / "figures.json").read_text("utf-8"))["typeset"]
        st.caption(
            f"**Typeset:** no handwriting of {listed(typeset, 'or')} was to be had, so those digits come "
            f"from fonts. When {trust['checked']} other scripts were typeset in the same way, "
            f"{trust['own_script']} landed nearest their own handwriting, and {trust['same_neighbour']} "
            "chose the same nearest other script. Two typeset scripts seem more alike than their handwriting "
            f"by {trust['excess_between_typeset']:.2f} on average."
        )
