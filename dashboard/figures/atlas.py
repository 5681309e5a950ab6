"""The atlas's charts. The tree with its heat map is the engine's picture, so that it can be exported."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from dashboard.figures.theme import BLUE, GREY, ORANGE, colour, styled
from dashboard.text import plotly_text, shortened
from engine.arrays import Array
from engine.numerals.atlas import Atlas
from engine.numerals.families import Agreement
from engine.numerals.insight import Convergence

FAINT = "rgba(138,143,156,0.45)"


def _name(atlas: Atlas, leaf: int) -> str:
    return plotly_text(shortened(atlas.leaves[leaf].title))


def flat_map(atlas: Atlas, places: Array, colours: Mapping[int, str]) -> go.Figure:
    leaves = range(len(places))
    links = [(leaf, other) for leaf in leaves for other in atlas.nearest(leaf)[:1]]
    x, y = ([value for link in links for value in (*axis[list(link)], None)] for axis in places.T)
    # A label goes on the side that faces away from the closest point.
    gaps = np.linalg.norm((places[:, None] - places) * [0.5, 1], axis=2) + np.diag(
        np.full(len(places), np.inf)
    )
    above = places[:, 1] >= places[gaps.argmin(1), 1]
    figure = go.Figure(
        [
            go.Scatter(x=x, y=y, mode="lines", line={"color": FAINT, "width": 1.5}, hoverinfo="skip"),
            go.Scatter(
                x=places[:, 0],
                y=places[:, 1],
                mode="markers+text",
                text=[_name(atlas, leaf) for leaf in leaves],
                textposition=["top center" if up else "bottom center" for up in above],
                marker={
                    "opacity": 1,
                    "size": [20 if leaf.added else 14 for leaf in atlas.leaves],
                    "color": [colours.get(leaf, GREY) for leaf in leaves],
                    "symbol": [
                        "star" if leaf.added else "square" if leaf.typeset else "circle"
                        for leaf in atlas.leaves
                    ],
                },
                hovertext=[
                    "<br>".join(
                        f"{atlas.similarity[leaf, other]:.2f} {_name(atlas, other)}"
                        for other in atlas.nearest(leaf)[:3]
                    )
                    for leaf in leaves
                ],
                hovertemplate="<b>%{text}</b><br>%{hovertext}<extra></extra>",
                cliponaxis=False,
            ),
        ]
    )
    figure.update_layout(showlegend=False, xaxis_visible=False, yaxis={"visible": False, "scaleanchor": "x"})
    return styled(figure, 620).update_layout(margin={"l": 30, "r": 30, "t": 20, "b": 20})


def face_to_face(left: Atlas, right: Atlas, shared: set[frozenset[str]], narrow: bool = False) -> go.Figure:
    """Two trees with their leaves inward, and a line between the two places of each script."""
    target = {left.labels[leaf]: row for row, leaf in enumerate(left.tree.order)}
    lines: dict[str, list[tuple[float | None, float | None]]] = {GREY: [], BLUE: [], FAINT: []}
    rows, names = [], []
    # From the middle, where the leaves stand and the lines between them end. A phone's names need the room.
    leaves, ends = (0.62, 0.12) if narrow else (0.5, 0.2)
    for atlas, side in ((left, -1), (right, 1)):
        order = _untangled(atlas, 2 * len(atlas.leaves) - 2, target)
        rows.append({atlas.labels[leaf]: row for row, leaf in enumerate(order)})
        places = [(leaves, float(order.index(leaf))) for leaf in range(len(order))]
        high, low = atlas.tree.clades[0].similarity, atlas.tree.clades[-1].similarity
        for clade in atlas.tree.clades:
            (x1, y1), (x2, y2) = (places[child] for child in clade.children)
            x = leaves + 0.04 + (0.96 - leaves) * (high - clade.similarity) / (high - low or 1)
            places.append((x, (y1 + y2) / 2))
            both = frozenset(atlas.labels[leaf] for leaf in clade.leaves) in shared
            corners = [(side * x1, y1), (side * x, y1), (side * x, y2), (side * x2, y2), (None, None)]
            lines[BLUE if both else GREY] += corners
        names.append(
            go.Scatter(
                x=[side * (leaves - 0.01)] * len(order),
                y=list(range(len(order))),
                text=[_name(atlas, leaf) for leaf in order],
                mode="text",
                textfont={"size": 9 if narrow else None},
                textposition="middle right" if side < 0 else "middle left",
                showlegend=False,
            )
        )
    for label in rows[0].keys() & rows[1].keys():
        lines[FAINT] += [(-ends, rows[0][label]), (ends, rows[1][label]), (None, None)]
    legend = {GREY: "Clade of one tree", BLUE: "Clade of both trees", FAINT: "The same script"}
    traces = [
        go.Scatter(
            x=[x for x, _ in points],
            y=[y for _, y in points],
            mode="lines",
            line={"color": shade, "width": 3 if shade == BLUE else 1.5},
            name=legend[shade],
        )
        for shade, points in lines.items()
    ]
    figure = styled(go.Figure([*traces, *names]), 60 + 25 * len(target))
    return figure.update_layout(
        hovermode=False,
        xaxis={"visible": False, "range": [-1.02, 1.02]},
        yaxis={"visible": False, "range": [len(target), -1]},
        legend={"x": 0.5, "xanchor": "center", "y": 0, "yanchor": "top"},
    )


def _untangled(atlas: Atlas, node: int, target: Mapping[str, int]) -> list[int]:
    """The leaves under a node, with each fork turned to follow the target's rows."""
    if node < len(atlas.leaves):
        return [node]
    sides = [
        _untangled(atlas, child, target) for child in atlas.tree.clades[node - len(atlas.leaves)].children
    ]
    sides.sort(key=lambda side: sum(target.get(atlas.labels[leaf], 0) for leaf in side) / len(side))
    return sides[0] + sides[1]


def loss_curves(curves: Mapping[str, list[dict[str, float]]]) -> go.Figure:
    figure = go.Figure()
    for index, (source, epochs) in enumerate(curves.items()):
        for metric, part, dash in (("loss", "training", "solid"), ("validation_loss", "validation", "dot")):
            figure.add_scatter(
                x=[epoch["epoch"] for epoch in epochs],
                y=[epoch[metric] for epoch in epochs],
                name=f"{source}, {part}",
                mode="lines",
                line={"color": colour(index), "dash": dash},
            )
    return styled(figure, 320).update_layout(xaxis_title="Epoch", yaxis_title="Binary cross-entropy")


def shuffles(result: Agreement) -> go.Figure:
    figure = go.Figure(go.Histogram(x=result.shuffled, marker_color=GREY, nbinsx=40, hoverinfo="skip"))
    figure.add_vline(
        result.correlation,
        line={"color": BLUE, "width": 3},
        annotation={"text": "The real families "},
        annotation_position="top left",
    )
    return styled(figure, 300).update_layout(
        xaxis_title="Correlation of the tree with the families", yaxis_title="Shuffles", bargap=0.08
    )


def settling(result: Convergence, exact: float) -> go.Figure:
    """One cell's estimate as pairs are added."""
    reach = 2 * result.error
    band = go.Scatter(
        x=[*result.pairs, *result.pairs[::-1]],
        y=[*(result.estimate + reach), *(result.estimate - reach)[::-1]],
        fill="toself",
        fillcolor="rgba(43,131,198,0.18)",
        mode="none",
        name="± 2 standard errors",
        hoverinfo="skip",
    )
    figure = go.Figure(band)
    figure.add_scatter(x=result.pairs, y=result.estimate, name="Estimate", mode="lines", line_color=BLUE)
    line = {"color": ORANGE, "dash": "dash"}
    figure.add_scatter(x=result.pairs[[0, -1]], y=[exact] * 2, name="Exact mean", mode="lines", line=line)
    return _by_pairs(figure, "Similarity")


def misses(result: Convergence) -> go.Figure:
    """The whole matrix's error as pairs are added."""
    figure = go.Figure(
        go.Scatter(x=result.pairs, y=result.missed, name="Actual", mode="lines", line_color=BLUE)
    )
    line = {"color": ORANGE, "dash": "dash"}
    figure.add_scatter(x=result.pairs, y=result.expected, name="Standard error", mode="lines", line=line)
    return _by_pairs(figure, "Root mean square error").update_yaxes(rangemode="tozero")


def _by_pairs(figure: go.Figure, measure: str) -> go.Figure:
    ticks = [2, 5, 10, 20, 50, 100, 200, 500]
    return styled(figure, 330).update_layout(
        xaxis={"type": "log", "title": "N, pairs of each digit", "tickvals": ticks},
        yaxis={"title": measure, "hoverformat": ".4f"},
        hovermode="x unified",
    )
