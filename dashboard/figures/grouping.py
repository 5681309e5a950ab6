"""Pages grouped by hand: as a map, and as a tree with a thumbnail at each leaf."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from dashboard.figures.pictures import data_url
from dashboard.figures.theme import GREY, PALETTE, colour, styled
from dashboard.text import plotly_text
from engine.arrays import Array
from engine.writers.grouping import Grouping, Item

MOST_LEAVES, MOST_PICTURES = 40, 12
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross")
ROW = 40


def label(item: Item) -> str:
    """With its folders: in an archive, every one of them has a 001.jpg."""
    return item.file.label if item.page == 1 else f"{item.file.label}, page {item.page}"


def map_figure(grouping: Grouping, groups: Sequence[int], places: Array) -> go.Figure:
    """A group is told by colour, shape and number together. The largest also show their writing."""
    x, y = ((places - places.min(axis=0)) / (np.ptp(places, axis=0).max() + 1e-9)).T
    x, y = x + (1 - x.max()) / 2, y + (1 - y.max()) / 2
    figure = go.Figure(
        go.Scatter(
            x=x,
            y=y,
            mode="markers",
            marker={
                "size": 13,
                "opacity": 0.85,
                "color": [colour(group - 1) for group in groups],
                "symbol": [SYMBOLS[(group - 1) // len(PALETTE) % len(SYMBOLS)] for group in groups],
            },
            text=[
                f"Group {n}: {plotly_text(label(item))}"
                for n, item in zip(groups, grouping.items, strict=True)
            ],
            hoverinfo="text",
        )
    )
    taken: list[tuple[float, float]] = []
    for group in range(1, min(max(groups), MOST_LEAVES) + 1):
        members = np.flatnonzero(np.equal(groups, group))
        middle, top, bottom = np.median(x[members]), y[members].max(), y[members].min()
        figure.add_annotation(x=middle, y=top, yshift=16, text=str(group), showarrow=False)
        clear = all(abs(middle - left) > 0.3 or abs(bottom - low) > 0.1 for left, low in taken)
        covered = (np.abs(x - middle) < 0.16) & (y < bottom) & (y > bottom - 0.12)
        if clear and not covered.any() and len(taken) < MOST_PICTURES:
            taken.append((middle, bottom))
            picture = data_url(grouping.items[members[0]].thumbnail)
            figure.add_layout_image(
                source=picture,
                x=middle,
                y=bottom - 0.03,
                sizex=0.28,
                sizey=0.08,
                xref="x",
                yref="y",
                xanchor="center",
                layer="below",
            )
    figure.update_xaxes(visible=False, range=[-0.16, 1.16])
    figure.update_yaxes(visible=False, range=[-0.14, 1.1])
    return styled(figure, 480)


def tree_figure(grouping: Grouping, groups: Sequence[int], cut: float) -> go.Figure:
    """With many pages, the closest are folded together, and one of them stands for the rest."""
    from scipy.cluster.hierarchy import dendrogram

    count, tree = len(groups), grouping.tree
    first = list(range(count))
    for row in tree:
        first.append(first[int(row[0])])
    drawn = dendrogram(tree, MOST_LEAVES, "lastp", no_plot=True, link_color_func=str)
    reach = 1.04 * max(tree[-1, 2], cut)
    figure = go.Figure()
    for heights, distances, node in zip(drawn["icoord"], drawn["dcoord"], drawn["color_list"], strict=True):
        shade = colour(groups[first[int(node)]] - 1) if max(distances) <= cut else GREY
        figure.add_scatter(x=distances, y=heights, mode="lines", line={"color": shade}, hoverinfo="skip")
    leaves = [first[node] for node in drawn["leaves"]]
    others = [
        f" and {tree[node - count, 3] - 1:.0f} more" if node >= count else "" for node in drawn["leaves"]
    ]
    heights = [5 + 10 * row for row in range(len(leaves))]  # Where SciPy puts its leaves.
    for leaf, height in zip(leaves, heights, strict=True):
        picture = data_url(grouping.items[leaf].thumbnail)
        figure.add_layout_image(
            source=picture,
            x=-0.03 * reach,
            y=height,
            sizex=0.65 * reach,
            sizey=9,
            xref="x",
            yref="y",
            xanchor="right",
            yanchor="middle",
        )
    figure.add_scatter(
        x=[0] * len(leaves),
        y=heights,
        mode="markers",
        marker={"size": 9, "color": [colour(groups[leaf] - 1) for leaf in leaves]},
        text=[
            plotly_text(label(grouping.items[leaf])) + more for leaf, more in zip(leaves, others, strict=True)
        ],
        hoverinfo="text",
    )
    figure.add_annotation(
        x=0,
        y=1,
        xref="paper",
        yref="paper",
        yanchor="bottom",
        xanchor="left",
        xshift=-16,
        text="Group",
        showarrow=False,
    )
    figure.add_vline(cut, line={"color": GREY, "dash": "dot"})
    figure.update_xaxes(range=[-0.7 * reach, reach], tickvals=[0, cut], ticktext=["Alike", "Cut"], side="top")
    figure.update_yaxes(
        range=[10 * len(leaves), 0],
        tickvals=heights,
        ticktext=[str(groups[leaf]) for leaf in leaves],
        showgrid=False,
        zeroline=False,
    )
    return styled(figure, 40 + ROW * len(leaves)).update_layout(showlegend=False)
