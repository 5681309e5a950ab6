"""Benchmarks: the product's own figures, and the rest of the paper's studies."""

import streamlit as st

from dashboard.figures.studies import accuracy_chart, cost_chart, transfer_chart
from dashboard.views.benchmarks.heat_maps import heat_maps
from dashboard.views.benchmarks.product_figures import product_figures
from dashboard.widgets import study
from dashboard.widgets.page import chart, heading
from engine.studies.plans import method_label
from engine.studies.published import GFLOPS


def accuracy(name: str, title: str, explanation: str) -> None:
    with st.card(title):
        st.markdown(explanation)
        across = name == "cross-dataset"
        with st.container(horizontal=True):
            run = study.choose_run(name)
            rows = study.choose_data(name, run, "Writers enrolled from" if across else "Data set")
            metric = study.choose_metric(name)
        printed = study.printed_beside(name, rows)
        chart(transfer_chart(rows, metric) if across else accuracy_chart(rows, printed, metric), name)
        study.provenance(rows)
        study.verdicts(name, run if across else rows)
        study.figures(name, run)


def comparison() -> None:
    accuracy(
        "comparison",
        "Against its peers (Table V)",
        "Each is trained on one page by every writer, and tested on single words. A writer with one page has "
        "it halved, so those words are from the *same page*. The *photo test* degrades the test words as a "
        "phone would.",
    )


def features() -> None:
    accuracy(
        "features",
        "Learned or handcrafted (Table IV)",
        "A network's features train a one-class SVM per writer. Handcrafted ones pick the nearest writer.",
    )


def cross_dataset() -> None:
    accuracy(
        "cross-dataset",
        "Train on one set, enrol another (Figure 8)",
        "How well the features carry over to other writers, scanners and scripts.",
    )


def cost() -> None:
    with st.card("What a word costs (Table VI)"):
        with st.container(horizontal=True):
            run = study.choose_run("cost")
            rows = study.choose_data("cost", run)
        for column, key, axis in zip(
            st.columns(2), ("gflops_word", "ms_word"), ("GFLOPs a word", "Milliseconds a word"), strict=True
        ):
            with column:
                chart(cost_chart(rows, key, axis), key)
        st.table(
            {
                "Method": [method_label(row["method"]) for row in rows],
                "Parameters": [f"{row['parameters']:,}" for row in rows],
                "GFLOPs a fragment": [
                    f"{row['gflops_fragment']:.3f}" if row["gflops_fragment"] else "" for row in rows
                ],
                "Published GFLOPs": [str(GFLOPS.get(row["method"], "")) for row in rows],
            },
            border="horizontal",
        )
        study.provenance(rows)
        study.verdicts("cost", rows)
        study.figures("cost", run)


SECTIONS = {
    "Inktrace": product_figures,
    "Comparison": comparison,
    "Features": features,
    "Cross-dataset": cross_dataset,
    "Cost": cost,
    "Heat maps": heat_maps,
}

heading("Benchmarks", "How accurate and fast Inktrace is, and Kumar and Sundaram's experiments run again.")
section = st.pills(
    "Section", SECTIONS, default=next(iter(SECTIONS)), required=True, label_visibility="collapsed"
)
SECTIONS[section]()
