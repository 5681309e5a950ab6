"""Whether a model's ratios and probabilities can be believed, on one data set."""

import plotly.graph_objects as go

from dashboard.figures.theme import BLUE, GREY, ORANGE, styled


def tippett_figure(curves: dict[str, list[float]]) -> go.Figure:
    figure = go.Figure()
    for key, name, colour in (("same", "One writer", BLUE), ("different", "Two writers", ORANGE)):
        hover = "%{y:.2%} of pairs exceed %{x:+.2f}"
        figure.add_scatter(
            x=curves["log10_lr"], y=curves[key], name=name, line_color=colour, hovertemplate=hover
        )
    figure.add_vline(0, line={"color": GREY, "dash": "dot"})
    figure.update_xaxes(title="log10 likelihood ratio")
    figure.update_yaxes(title="Share of pairs with a higher ratio", tickformat=".0%", range=[-0.02, 1.02])
    return styled(figure, 320).update_traces(mode="lines")


def reliability_figure(bins: dict[str, list[float]]) -> go.Figure:
    most = max(bins["answers"])
    figure = go.Figure()
    figure.add_scatter(
        x=[0, 1], y=[0, 1], mode="lines", name="As stated", line={"color": GREY, "dash": "dot"}
    )
    figure.add_scatter(
        x=bins["stated"],
        y=bins["right"],
        customdata=bins["answers"],
        mode="markers",
        name="Answers, by their number",
        marker={"color": BLUE, "size": [6 + 20 * (count / most) ** 0.5 for count in bins["answers"]]},
        hovertemplate="%{customdata:,} answers: %{x:.1%} stated, %{y:.1%} right<extra></extra>",
    )
    figure.update_xaxes(title="Stated probability of the first writer", tickformat=".0%", range=[-0.02, 1.05])
    figure.update_yaxes(title="Share right", tickformat=".0%", range=[-0.05, 1.08])
    return styled(figure, 320)
