"""The candidates for a piece of writing."""

import plotly.graph_objects as go

from dashboard.figures.theme import BLUE, GREY, styled
from dashboard.text import percent, plotly_text, shortened
from engine.writers.answer import Answer

NOBODY = "Someone else"


def ranking_figure(answer: Answer, count: int = 5) -> go.Figure:
    """A bar for each of the first `count` writers, and a grey one for nobody enrolled."""
    ranking = answer.ranking[:count]
    names = [plotly_text(shortened(candidate.writer)) for candidate in ranking] + [f"<i>{NOBODY}</i>"]
    chances = [candidate.probability for candidate in ranking] + [answer.stranger]
    # Rows are numbered, not named: Plotly would take a writer called 1887 for a number or a date.
    rows = list(range(len(names)))
    track = go.Bar(x=[1] * len(rows), y=rows, marker_color="rgba(138,143,156,0.16)")
    track.update(text=[plotly_text(percent(chance)) for chance in chances], textposition="outside")
    track.update(textfont_size=14, constraintext="none")
    bars = go.Bar(x=chances, y=rows, marker_color=[BLUE] * len(ranking) + [GREY])
    figure = go.Figure([track, bars]).update_traces(orientation="h", hoverinfo="skip", cliponaxis=False)
    figure = styled(figure, height=12 + 30 * len(rows))
    figure.update_layout(barmode="overlay", bargap=0.55, barcornerradius=4, showlegend=False, margin_r=48)
    figure.update_xaxes(range=[0, 1], visible=False)
    return figure.update_yaxes(tickvals=rows, ticktext=names, autorange="reversed", tickfont_size=14)
