"""Ablation: what each part of the paper's network is worth."""

import streamlit as st

from dashboard.figures.studies import accuracy_chart, gain_chart
from dashboard.widgets import study
from dashboard.widgets.page import chart, heading, messages

SECTIONS = {
    "streams": (
        "A second stream (Table II)",
        "The baseline learns from the writers alone. Combined adds a stream pretrained on Omniglot.",
    ),
    "attention": (
        "Self-attention (Table III)",
        "Attention follows each stream in configuration (a), and their sum in (b). The number is its width.",
    ),
}

heading("Ablation", "What each part of Kumar and Sundaram's network is worth, here and in their paper.")

for name, (title, explanation) in SECTIONS.items():
    with st.card(title), messages():
        st.markdown(explanation)
        with st.container(horizontal=True):
            run = study.choose_run(name)
            rows = study.choose_data(name, run)
            metric = study.choose_metric(name)
        printed = study.printed_beside(name, rows)
        accuracy, gain = st.columns(2)
        with accuracy:
            chart(accuracy_chart(rows, printed, metric), f"{name}-accuracy")
        if any(row["versus"] for row in rows):
            with gain:
                chart(gain_chart(rows, printed), f"{name}-gain")
        study.provenance(rows)
        study.verdicts(name, run)
        study.figures(name, run)
