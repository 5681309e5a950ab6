"""The paper's seven studies, as lists of trials. A trial that several studies share runs once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from engine.errors import InktraceError
from engine.nets.variants import ATTENTION, MAIN_VARIANTS, VARIANTS

HANDCRAFTED = ("hinge", "quill", "co-hinge", "quad-hinge", "cold", "chain-code-pairs", "chain-code-triplets")
GR_RNN = "gr-rnn"

LABELS = {
    GR_RNN: "GR-RNN",
    "co-hinge": "CoHinge",
    "quad-hinge": "QuadHinge",
    "cold": "COLD",
    "default": "Default model",
    "best": "Default, best recipe",
    "reduced": "Default, reduced recipe",
    "reduced-best": "Default, reduced best recipe",
    "small": "Default, small recipe",
}

THREE_SCRIPTS = ("iam-words", "dhsd-words", "ahawp-words")


@dataclass(frozen=True)
class Study:
    """`data` names the sets that it runs on unless it is given others."""

    title: str
    data: tuple[str, ...] = ("iam-words",)


STUDIES = {
    "streams": Study("Table II: one stream against two", THREE_SCRIPTS),
    "attention": Study("Table III: where attention goes, and how wide"),
    "features": Study("Table IV: learned against handcrafted features", THREE_SCRIPTS),
    "cross-dataset": Study("Figure 8: train on one set, enrol another", THREE_SCRIPTS),
    "word-length": Study("Figure 10: top-1 by the number of letters"),
    "comparison": Study("Table V: against the default model and GR-RNN"),
    "cost": Study("Table VI: parameters, FLOPs and time"),
}


@dataclass(frozen=True)
class Trial:
    """One method, trained on one set, ranking the writers for every test word of `data`.

    `scoring` is "own" for the method's own classifier, or "svm" for one-class SVMs on its features.
    """

    method: str
    data: str
    trained_on: str
    scoring: Literal["own", "svm"] = "own"
    photo: bool = False


def study_named(name: str) -> Study:
    if name not in STUDIES:
        raise InktraceError(f"There is no study {name!r}. Choose from {', '.join(STUDIES)}.")
    return STUDIES[name]


def trials(study: str, sets: Sequence[str], recipes: Sequence[str]) -> list[Trial]:
    """A study's trials, each after the one that it is set against."""

    def own(*methods: str, photo: bool = False) -> list[Trial]:
        return [Trial(method, data, data, photo=photo) for data in sets for method in methods]

    across = [Trial(v, data, source, "svm") for source in sets for data in sets for v in MAIN_VARIANTS]
    peers = GR_RNN, ATTENTION, *recipes
    return {
        "streams": own("baseline", "combined"),
        "attention": own(*(name for name in VARIANTS if name != "baseline")),
        "features": own(*HANDCRAFTED) + [trial for trial in across if trial.data == trial.trained_on],
        "cross-dataset": across,
        "word-length": own(*MAIN_VARIANTS, *recipes[:1]),
        "comparison": own(*peers) + own(*peers, photo=True),
        "cost": own(*MAIN_VARIANTS, GR_RNN, "default"),
    }[study]


def rivals(study: str, trial: Trial) -> list[Trial]:
    """The trials that the paper claims this one improves on."""
    if study == "comparison":
        return [] if trial.method == GR_RNN else [replace(trial, method=GR_RNN)]
    if study == "features":
        return [replace(trial, method=name, scoring="own") for name in HANDCRAFTED if trial.scoring == "svm"]
    if trial.method.startswith("attention"):
        return [replace(trial, method="combined")]
    return [replace(trial, method="baseline")] if trial.method == "combined" and study != "attention" else []


def method_label(method: str) -> str:
    if method in VARIANTS and VARIANTS[method].configuration:
        return f"Attention ({VARIANTS[method].configuration}), {VARIANTS[method].width}"
    return LABELS.get(method, method.replace("-", " ").capitalize())
