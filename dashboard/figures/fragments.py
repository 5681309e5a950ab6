"""A word's SIFT fragments, drawn on it."""

import numpy as np
import plotly.graph_objects as go

from dashboard.figures.pictures import data_url
from dashboard.figures.theme import ORANGE, styled
from engine.arrays import Array
from engine.ink.clean import on_paper
from engine.ink.fragments import Fragments

OUTLINED = 3


def fragment_chart(word: Fragments, scores: Array) -> go.Figure:
    """A dot on each keypoint, coloured by `scores` (fragments,), and the windows of the best few."""
    margin = len(word.ink) // 4 + 8
    picture = on_paper(np.pad(word.ink // 2, margin))
    order = np.argsort(scores)
    x, y, side = (word.windows[order] + [margin, margin, 0]).T
    figure = go.Figure(go.Image(source=data_url(picture, max(picture.shape)), hoverinfo="skip"))
    figure.add_scatter(
        x=x.tolist(),
        y=y.tolist(),
        mode="markers",
        marker={
            "size": (side / 7).tolist(),
            "color": scores[order].tolist(),
            "colorscale": "Viridis",
            "cmin": 0,
            "cmax": 1,
            "opacity": 0.9,
            "line": {"color": "white", "width": 1},
            "colorbar": {"tickformat": ".0%", "thickness": 10, "dtick": 0.5},
        },
        customdata=side.tolist(),
        hovertemplate="Score %{marker.color:.0%}<br>Window %{customdata:.0f} px<extra></extra>",
    )
    for at_x, at_y, reach in zip(x[-OUTLINED:], y[-OUTLINED:], side[-OUTLINED:] / 2, strict=True):
        figure.add_shape(
            x0=at_x - reach, x1=at_x + reach, y0=at_y - reach, y1=at_y + reach, line_color=ORANGE
        )
    return styled(figure, 240).update_xaxes(visible=False).update_yaxes(visible=False)
