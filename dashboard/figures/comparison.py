"""A comparison: where its ratio lies on the scale, and its score among the reference pairs."""

import numpy as np
import plotly.graph_objects as go

from dashboard.figures.theme import BLUE, GREY, ORANGE, styled
from engine.writers.comparison import Comparison, score_histograms


def scale_figure(comparison: Comparison) -> go.Figure:
    strength = comparison.log10_lr
    reach = max(4, int(abs(strength)) + 1)
    powers = list(range(-reach + reach % 2, reach + 1, 2))
    figure = go.Figure(
        go.Bar(
            x=[strength],
            y=[0],
            orientation="h",
            marker_color=BLUE if strength >= 0 else ORANGE,
            hovertemplate="log10 likelihood ratio %{x:+.1f}<extra></extra>",
        )
    )
    figure.add_vline(0, line={"color": GREY, "width": 2})
    for side, text in ((0, "← Two writers"), (1, "One writer →")):
        anchor = "right" if side else "left"
        figure.add_annotation(
            x=side,
            y=1,
            xref="paper",
            yref="paper",
            xanchor=anchor,
            yanchor="bottom",
            text=text,
            showarrow=False,
        )
    labels = [f"{'1/' if power < 0 else ''}{10 ** abs(power):,}" for power in powers]
    figure.update_xaxes(
        range=[-reach - 0.4, reach + 0.4], tickvals=powers, ticktext=labels, tickangle=0, showgrid=True
    )
    figure.update_yaxes(visible=False, range=[-0.8, 0.8])
    return styled(figure, 110).update_layout(margin_t=24)


def scores_figure(comparison: Comparison) -> go.Figure:
    edges, same, different = score_histograms(comparison)
    figure = go.Figure(
        [
            go.Bar(
                x=(edges[:-1] + edges[1:]) / 2,
                y=shares,
                name=name,
                marker={"color": colour, "opacity": 0.75},
                hovertemplate="%{y:.1%} of pairs",
            )
            for name, shares, colour in (("Different writers", different, ORANGE), ("One writer", same, BLUE))
        ]
    )
    top = 1.15 * float(np.max([same, different]))
    figure.add_scatter(
        x=[comparison.score] * 2,
        y=[0, top],
        mode="lines+markers",
        name="This case",
        line={"color": GREY, "width": 3},
        marker={"symbol": "diamond", "size": [0, 14], "opacity": 1},
        hovertemplate="Score %{x:.3g}",
    )
    figure.update_xaxes(title="log10 ratio, before it is bounded")
    figure.update_yaxes(title="Share of reference pairs", tickformat=".0%", range=[0, 1.06 * top])
    return styled(figure, 300).update_layout(barmode="overlay", bargap=0.06)
