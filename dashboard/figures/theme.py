"""The palette and layout of every figure. Text and grid colours follow Streamlit's light or dark theme."""

# Plotly takes pandas from sys.modules without the import lock, and fails if another thread is importing it.
import pandas  # noqa: F401
import plotly.graph_objects as go

# Okabe and Ito (2008), for the colour-blind. Blue and yellow are shifted to suit both themes.
BLUE = "#2B83C6"
ORANGE = "#E69F00"
GREEN = "#009E73"
PINK = "#CC79A7"
SKY = "#56B4E9"
VERMILION = "#D55E00"
YELLOW = "#B8A900"
GREY = "#8A8F9C"
PALETTE = (BLUE, ORANGE, GREEN, PINK, SKY, VERMILION, YELLOW)


def colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def styled(figure: go.Figure, height: int = 360) -> go.Figure:
    """Tight margins, the legend on top, and no zoom by dragging, which would trap a finger that scrolls."""
    figure.update_layout(
        height=height,
        margin={"l": 4, "r": 4, "t": 8, "b": 4},
        colorway=PALETTE,
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
        font={"size": 13},
        legend={"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "title": None},
        dragmode=False,
    )
    figure.update_xaxes(automargin=True)
    figure.update_yaxes(automargin=True)
    return figure
