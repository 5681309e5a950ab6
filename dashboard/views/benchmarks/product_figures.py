"""Inktrace's own accuracy and speed, as its evaluation and benchmark commands recorded them."""

import json
from typing import Any

import streamlit as st

from dashboard.figures.accuracy import reliability_figure, tippett_figure
from dashboard.text import markdown_text
from dashboard.widgets.page import chart
from dashboard.widgets.study import csv_download
from engine.places import ARTIFACTS
from engine.scoring.model import default_model


def product_figures() -> None:
    if card := default_model().scorecard():
        accuracy(card)
    else:
        st.info("This model has not been measured: run `inktrace evaluate --all --save`.")
    for path in sorted((ARTIFACTS / "benchmarks").glob("*.json")):
        measured = json.loads(path.read_text("utf-8"))
        with st.card(markdown_text(measured["title"])):
            st.markdown(markdown_text(measured["about"]))
            show_rows(path.stem, measured, measured["rows"])


def accuracy(card: dict[str, Any]) -> None:
    with st.card(markdown_text(card["title"])):
        st.markdown(markdown_text(card["about"]))
        names = list(card["figures"])
        name = st.pills("Data set", names, default=names[0], required=True, label_visibility="collapsed")
        figures, plots = card["figures"][name], st.grid(2, min_column_width=320, gap="medium")
        if curves := figures.get("tippett") or figures.get("page_tippett"):
            with plots.container():
                st.caption("**Tippett plot.** The further apart the curves, the more the ratios tell.")
                chart(tippett_figure(curves), "tippett")
        if bins := figures.get("reliability"):
            with plots.container():
                st.caption("**Reliability.** Answers below the line claimed more than they knew.")
                chart(reliability_figure(bins), "reliability")
        show_rows("accuracy", card, [row for row in card["rows"] if row["Data"] == name])


def show_rows(name: str, measured: dict[str, Any], rows: list[dict[str, Any]]) -> None:
    cells = [
        {key: markdown_text("" if cell is None else str(cell)) for key, cell in row.items()} for row in rows
    ]
    st.table(cells, border="horizontal")
    st.caption(f"`{measured['command']}` · {markdown_text(measured['hardware'])}")
    csv_download(name, measured["rows"])
