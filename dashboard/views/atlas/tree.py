"""The tree and heat map, and what a click on them explains."""

from collections.abc import Sequence
from html import escape

import numpy as np
import streamlit as st

from dashboard.text import counted, markdown_text
from dashboard.widgets.component import component
from engine.numerals.atlas import Atlas, listed
from engine.numerals.insight import explain
from engine.numerals.picture import draw, glyph_url
from engine.numerals.similarity import Leaf
from engine.numerals.tree import Clade


@st.fragment
def show_tree(atlas: Atlas, clusters: int) -> None:
    svg = draw(atlas, clusters)
    data = {"svg": svg, "clades": [clade.leaves for clade in atlas.tree.clades]}
    state = component("tree")(key="tree", data=data, on_clicked_change=lambda: None)
    if state.get("clicked"):
        _why(atlas, state["clicked"])
    with st.container(horizontal=True, vertical_alignment="center"):
        for label, content, suffix, mime in (
            ("Newick", atlas.newick().encode(), "nwk", "text/plain"),
            ("CSV", atlas.csv(), "csv", "text/csv"),
            ("Image", svg.encode(), "svg", "image/svg+xml"),
        ):
            st.download_button(
                label, content, f"atlas.{suffix}", mime, on_click="ignore", icon=":material/download:"
            )


def _why(atlas: Atlas, clicked: dict[str, str]) -> None:
    """Open a dialog that sets two leaves, or the two sides of a clade, against each other."""
    if "clade" in clicked:
        clade = atlas.tree.clades[int(clicked["clade"])]
        first, second = map(atlas.tree.leaves_under, clade.children)
        note = "" if clade is atlas.tree.clades[-1] else _support_note(clade)
    elif "cell" in clicked:
        row, column = map(int, clicked["cell"].split())
        first, second, note = (row,), (column,), _sampling_note(atlas, row, column)
    else:
        leaf = int(clicked["leaf"])
        first, second, note = (leaf,), (*atlas.nearest(leaf), leaf)[:1], _origin_note(atlas.leaves[leaf])
    title = markdown_text(f"{_side(atlas, first)} · {_side(atlas, second)}")
    st.dialog(title, width="large")(_compare)(atlas, first, second, note)


def _side(atlas: Atlas, leaves: Sequence[int]) -> str:
    titles = [atlas.leaves[leaf].title for leaf in leaves]
    return listed(titles if len(titles) <= 2 else [titles[0], f"{len(titles) - 1} more"])


def _support_note(clade: Clade) -> str:
    return (
        f"These form a branch in {clade.image_support:.0%} of the trees grown from resampled images, and in "
        f"{clade.digit_support:.0%} of those grown from resampled digits. The first says whether more "
        "handwriting would change it; the second, whether it rests on a few digits."
    )


def _sampling_note(atlas: Atlas, row: int, column: int) -> str:
    if atlas.sampling is None:
        return "Each glyph is the mean of several like hands."
    error, exact = atlas.sampling.error[row, column], atlas.sampling.exact[row, column]
    return f"Sampled, with a standard error of {error:.3f}. The exact mean is {exact:.3f}."


def _origin_note(leaf: Leaf) -> str:
    sources = "; ".join(f"{source.id} ({source.publisher})" for source in leaf.sources)
    origin = "added by you" if leaf.added else f"from {sources}"
    return f"{leaf.title}, beside its nearest script: {counted(leaf.counts.sum(), 'image')}, {origin}."


def _compare(atlas: Atlas, first: Sequence[int], second: Sequence[int], note: str) -> None:
    likeness = explain(atlas, first, second)
    if not likeness.by_digit:
        st.markdown("They have no digit in common.")
        return
    most, *_, least = likeness.ranked * 2
    extremes = f" The most alike digit is **{most}**, and the least alike is **{least}**." * (most != least)
    digits = counted(len(likeness.by_digit), "digit")
    st.markdown(f"Similarity **{likeness.similarity:.2f}**, over {digits}.{extremes}")
    st.html(_glyph_table(atlas, first, second, likeness.by_digit, {most: "most", least: "least"}))
    st.caption(markdown_text(note))


def _glyph_table(
    atlas: Atlas,
    first: Sequence[int],
    second: Sequence[int],
    by_digit: dict[int, float],
    marks: dict[int, str],
) -> str:
    """Each side's mean glyphs, with a bar for each digit's similarity between them."""
    digits = atlas.settings.digits

    def row(heading: str, cells: Sequence[str], kind: str = "") -> str:
        columns = (
            f'<td class="{marks.get(digit, "")}">{cell}</td>'
            for digit, cell in zip(digits, cells, strict=True)
        )
        return f'<tr class="{kind}"><th>{escape(heading)}</th>{"".join(columns)}</tr>'

    def glyphs(index: int) -> str:
        leaf = atlas.leaves[index]
        shapes = [f'<i style="mask-image: url({glyph_url(glyph)})"></i>' for glyph in leaf.glyphs]
        return row(leaf.title, [shapes[digit] if leaf.counts[digit] else "–" for digit in digits])

    bars = [
        f'{by_digit[digit]:.2f}<b><b style="width: {np.clip(by_digit[digit], 0, 1):.0%}"></b></b>'
        if digit in by_digit
        else "–"
        for digit in digits
    ]
    rows = [
        row("Digit", [f"{digit} <small>{marks.get(digit, '')}</small>" for digit in digits], "digits"),
        *map(glyphs, first),
        row("Similarity", bars, "bars"),
        *map(glyphs, second),
    ]
    return f'<div class="glyphs"><table>{"".join(rows)}</table></div>'
