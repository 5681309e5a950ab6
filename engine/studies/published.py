"""The figures that Kumar and Sundaram print. None of them is ours. Figures 8 and 10 come without numbers."""

from engine.nets.variants import ATTENTION
from engine.studies.results import Row

WRITERS = {"IAM": 657, "CVL": 310, "CERUG-EN": 105}  # Table I
SETS = tuple(WRITERS)

# Top-1 and top-5 on each of SETS in turn.
ACCURACY = {
    "streams": {  # Table II
        "baseline": (92.87, 96.13, 91.00, 96.95, 97.47, 99.85),
        "combined": (93.43, 96.35, 91.71, 97.08, 97.62, 99.90),
    },
    "attention": {  # Tables II and III. The latter prints "1" for the 100.
        "combined": (93.43, 96.35, 91.71, 97.08, 97.62, 99.90),
        "attention-a-64": (94.08, 96.57, 91.94, 97.18, 97.52, 99.99),
        "attention-a-128": (93.70, 96.44, 92.07, 97.24, 97.71, 100.0),
        "attention-a-256": (93.63, 96.49, 91.81, 97.08, 97.33, 99.95),
        "attention-b-64": (93.92, 96.49, 91.42, 97.02, 97.71, 99.85),
        "attention-b-128": (93.46, 96.36, 92.25, 97.58, 97.76, 99.95),
        "attention-b-256": (93.70, 96.46, 91.68, 97.18, 97.75, 99.90),
    },
    "features": {  # Table IV. Its attention is 128 wide on CVL and CERUG-EN, as is Table V's.
        "hinge": (13.8, 28.3, 13.6, 29.7, 14.4, 32.8),
        "quill": (23.8, 44.0, 23.8, 46.7, 24.5, 51.9),
        "co-hinge": (19.4, 34.1, 18.2, 34.2, 17.7, 34.0),
        "quad-hinge": (20.9, 37.4, 17.8, 35.5, 17.0, 36.0),
        "cold": (12.3, 28.3, 12.4, 29.0, 17.3, 42.2),
        "chain-code-pairs": (12.4, 27.1, 13.5, 30.3, 14.5, 33.0),
        "chain-code-triplets": (16.9, 33.0, 17.2, 35.4, 17.8, 38.0),
        "baseline": (88.6, 94.5, 85.6, 95.1, 96.1, 99.8),
        "combined": (89.1, 94.9, 86.9, 95.6, 96.8, 99.9),
        ATTENTION: (90.3, 95.0, 87.9, 96.2, 97.1, 99.9),
    },
    "comparison": {  # Table V, with the horizontal GR-RNN
        "gr-rnn": (86.1, 95.0, 92.4, 97.8, 83.2, 96.2),
        ATTENTION: (93.8, 97.4, 92.3, 97.3, 97.7, 99.9),
    },
}

GFLOPS = {"gr-rnn": 6.73, "baseline": 0.45, "combined": 1.01, ATTENTION: 1.03}  # Table VI


def published(study: str) -> list[Row]:
    if study == "cost":
        return [{"method": method, "data": "IAM", "gflops": gflops} for method, gflops in GFLOPS.items()]
    return [
        {"method": method, "data": data, "top1": top1, "top5": top5}
        for method, figures in ACCURACY.get(study, {}).items()
        for data, top1, top5 in zip(SETS, figures[::2], figures[1::2], strict=True)
    ]


def printed_as(data: str) -> str | None:
    """The paper's name for one of our data sets, if it uses that set."""
    return next((name for name in SETS if data.upper().startswith(name.split("-")[0])), None)
