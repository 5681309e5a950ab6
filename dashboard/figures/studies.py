"""The studies' results as charts. Ours are filled and have intervals; the paper's are hollow and grey."""

from collections.abc import Sequence

import plotly.graph_objects as go

from dashboard.figures.theme import BLUE, GREEN, GREY, ORANGE, PINK, colour, styled
from dashboard.text import plotly_text
from engine.nets.variants import ATTENTION
from engine.studies.plans import method_label
from engine.studies.results import Row, interval

SYMBOLS = ("circle", "square", "triangle-up", "star", "cross")
VARIANT_COLOURS = {"baseline": ORANGE, "combined": GREEN, ATTENTION: BLUE}
METRICS = {"top1": "Top-1 accuracy, %", "top5": "Top-5 accuracy, %"}


def whiskers(rows: Sequence[Row], key: str) -> dict[str, object]:
    return {
        "array": [row[f"{key}_high"] - row[key] for row in rows],
        "arrayminus": [row[key] - row[f"{key}_low"] for row in rows],
        "thickness": 1.5,
        "width": 3,
    }


def dots(name: str, rows: Sequence[Row], labels: Sequence[str], key: str, index: int, ink: str) -> go.Scatter:
    return go.Scatter(
        name=name,
        x=[row[key] for row in rows],
        y=list(labels),
        error_x=whiskers(rows, key),
        mode="markers",
        marker={"size": 9, "color": ink, "symbol": SYMBOLS[index % len(SYMBOLS)]},
        orientation="h",
        offsetgroup=name,
        text=[interval(row, key) for row in rows],
        hovertemplate="%{y}<br>%{text}<extra>%{fullData.name}</extra>",
    )


def dot_plot(traces: Sequence[go.Scatter], axis: str) -> go.Figure:
    lines = len({label for trace in traces for label in trace.y})
    figure = styled(go.Figure(traces), height=110 + lines * (20 + 11 * len(traces)))
    figure.update_layout(scattermode="group", scattergap=0.35, showlegend=True)
    figure.update_yaxes(autorange="reversed", type="category", showgrid=True, tickson="boundaries")
    return figure.update_xaxes(title=axis, showgrid=True)


def accuracy_plot(traces: Sequence[go.Scatter], rows: Sequence[Row], metric: str) -> go.Figure:
    """Plotly would start grouped dots at zero, as it does bars, which hides the differences."""
    lowest = min(row[key] for row in rows for key in (metric, f"{metric}_low") if key in row)
    return dot_plot(traces, METRICS[metric]).update_xaxes(range=[lowest - 2, 101])


def accuracy_chart(rows: Sequence[Row], printed: Sequence[Row], metric: str) -> go.Figure:
    """A line for each method, with a dot for each subset of the test words."""
    traces = []
    subsets = dict.fromkeys(row["subset"] for row in rows)
    for index, subset in enumerate(subsets):
        own = [row for row in rows if row["subset"] == subset]
        name = (
            "Measured here" if list(subsets) == ["all"] else subset.replace("all", "all words").capitalize()
        )
        labels = [method_label(row["method"]) for row in own]
        traces.append(dots(name, own, labels, metric, index, colour(index)))
    if printed:
        labels = [method_label(row["method"]) for row in printed]
        traces.append(published_dots(printed[0]["data"], [row[metric] for row in printed], labels))
    return accuracy_plot(traces, [*rows, *printed], metric)


def gain_chart(rows: Sequence[Row], printed: Sequence[Row]) -> go.Figure:
    """Each method's paired difference from its rival. An interval that crosses zero is within noise."""
    paired = [row for row in rows if row["versus"]]
    labels = [method_label(row["method"]) for row in paired]
    traces = [dots("Measured here", paired, labels, "gain", 0, BLUE)]
    if top1 := {row["method"]: row["top1"] for row in printed}:
        gains = [round(top1[row["method"]] - top1[row["versus"]], 2) for row in paired]
        traces.append(published_dots(printed[0]["data"], gains, labels))
    figure = dot_plot(traces, f"Top-1 points over {method_label(paired[0]['versus']).lower()}")
    return figure.add_vline(0, line={"color": GREY, "dash": "dot"}).update_xaxes(rangemode="tozero")


def published_dots(data: str, figures: Sequence[float], labels: Sequence[str]) -> go.Scatter:
    return go.Scatter(
        name=f"Published ({data})",
        x=list(figures),
        y=list(labels),
        mode="markers",
        marker={"size": 10, "color": GREY, "symbol": "diamond-open", "line": {"width": 2}},
        orientation="h",
        offsetgroup="published",
        hovertemplate="%{y}<br>%{x}<extra>Published</extra>",
    )


def transfer_chart(rows: Sequence[Row], metric: str) -> go.Figure:
    """For one enrolled set: a line for each set that the networks were trained on."""
    traces = []
    for index, (method, ink) in enumerate(VARIANT_COLOURS.items()):
        own = [row for row in rows if row["method"] == method]
        labels = [
            plotly_text(row["trained_on"])
            + ("<br>(the same set)" if row["trained_on"] == row["data"] else "")
            for row in own
        ]
        traces.append(dots(method_label(method), own, labels, metric, index, ink))
    return accuracy_plot(traces, rows, metric).update_yaxes(title="Trained on")


def length_chart(rows: Sequence[Row], printed: Sequence[Row], metric: str) -> go.Figure:
    figure = go.Figure()
    methods = list(dict.fromkeys(row["method"] for row in rows))
    for index, method in enumerate(methods):
        own = [row for row in rows if row["method"] == method]
        # A little apart, so that the intervals do not hide each other.
        shift = 0.07 * (index - (len(methods) - 1) / 2)
        figure.add_scatter(
            name=method_label(method),
            x=[int(row["subset"].split()[0]) + shift for row in own],
            y=[row[metric] for row in own],
            error_y=whiskers(own, metric),
            line={"color": VARIANT_COLOURS.get(method, PINK)},
            marker={"size": 8, "symbol": SYMBOLS[index % len(SYMBOLS)]},
            text=[f"{row['subset']}, {row['words']:,} words<br>{interval(row, metric)}" for row in own],
            hovertemplate="%{text}<extra>%{fullData.name}</extra>",
        )
    for row in printed:
        figure.add_scatter(
            name=f"Published, all lengths ({row['data']})",
            x=[2, 10],
            y=[row[metric]] * 2,
            mode="lines",
            line={"color": GREY, "dash": "dash"},
            hovertemplate="%{y}<extra>Published</extra>",
        )
    figure.update_xaxes(title="Letters in the word", dtick=1).update_yaxes(title=METRICS[metric])
    return styled(figure, 460)


def cost_chart(rows: Sequence[Row], key: str, axis: str) -> go.Figure:
    labels = [method_label(row["method"]) for row in rows]
    figure = dot_plot([dots("Measured here", rows, labels, key, 0, BLUE)], axis)
    return figure.update_layout(showlegend=False).update_xaxes(rangemode="tozero")


def curve_chart(history: Sequence[Row], curves: dict[str, str], epochs: int, style: str) -> go.Figure:
    """A run's `curves`, by key and name, over all the epochs that it will have."""
    figure = go.Figure()
    for index, (key, name) in enumerate(curves.items()):
        figure.add_scatter(
            name=name,
            x=[epoch["epoch"] for epoch in history],
            y=[epoch[key] for epoch in history],
            mode="lines+markers",
            marker={"symbol": SYMBOLS[index]},
        )
    figure.update_xaxes(title="Epoch", range=[0.5, epochs + 0.5], dtick=max(1, epochs // 8))
    return styled(figure, 260).update_yaxes(tickformat=style).update_layout(showlegend=True)
