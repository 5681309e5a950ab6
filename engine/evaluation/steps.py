"""What each step of the scorer earns, and what is lost on a set that its fit has not seen."""

from collections.abc import Sequence
from copy import copy

import numpy as np

from engine.arrays import Array
from engine.evaluation.measures import Figures, equal_error
from engine.evaluation.pages import pairs_of, read_set
from engine.evaluation.specimens import Specimen, by_writer, embedded, index_of
from engine.scoring.embeddings import template, unit
from engine.scoring.fit import fit_backend, read_sets
from engine.scoring.model import Model
from engine.training.corpus import Role, cut_samples, samples_for


def word_steps(model: Model, name: str, role: Role) -> Figures:
    """Top-1 from one word, with no augmentation on either side."""
    words = embedded(model, cuts := cut_samples(samples_for(role, name)), quick=True)
    known, asked = (
        [w for w, cut in zip(words, cuts, strict=True) if cut.split == s] for s in ("train", "test")
    )
    total, asked = len(asked), [word for word in asked if word.inks]
    index = index_of(enrolled := by_writer(known))
    inks = [[ink for word in known if word.writer == writer for ink in word.inks] for writer in enrolled]
    features = _features(model, [*inks, *(word.inks for word in asked)])
    truths, scorer = np.array([word.writer for word in asked]), model.backend.scorer
    probes = [template(word.vectors) for word in asked]
    lists = index.adaptation().shortlists(scorer, probes)
    close = index.adaptation().candidates(probes)
    cosines = scorer.side(probes).vector @ scorer.side([*index.templates().values()]).vector.T

    def top1(scores: Array, names: Sequence[Sequence[str]]) -> float:
        firsts = np.take_along_axis(np.array(names), scores.argmax(axis=1)[:, None], axis=1)[:, 0]
        return float((firsts == truths).sum() / total)

    return {
        "step_features": top1(features[len(inks) :] @ features[: len(inks)].T, [[*enrolled]]),
        "step_lda": top1(cosines, [[*enrolled]]),
        "step_metric": top1(close.adapted, lists.writers),
        "step_nearest": top1(close.adapted + close.nearest, lists.writers),
        "step_calibration": top1(lists.terms @ scorer.adapted_weights, lists.writers),
    }


def page_steps(model: Model, pages: Sequence[Specimen]) -> Figures:
    """The equal error rate of page pairs."""
    pages = [page for page in pages if page.inks]
    side, features = (
        model.backend.scorer.side([template(p.vectors) for p in pages]),
        _features(model, [p.inks for p in pages]),
    )
    scores = {
        "features": features @ features.T,
        "lda": side.vector @ side.vector.T,
        "cohort": side.centred @ side.centred.T,
        "calibration": model.backend.scorer.llr(side, side),
    }
    writers, pairs = np.array([page.writer for page in pages]), np.triu_indices(len(pages), 1)
    same = writers[pairs[0]] == writers[pairs[1]]
    return {f"eer_{step}": equal_error(s[pairs][same], s[pairs][~same]) for step, s in scores.items()}


def left_out(model: Model, name: str, others: Sequence[str], role: Role) -> Figures:
    """The scorer is fitted again on the other sets alone. The encoder stays as it is."""
    refitted = copy(model)
    refitted.backend = fit_backend(*read_sets(model.extractor, others))
    return {"cllr_left_out": pairs_of(refitted, read_set(refitted, name, role))["cllr"]}


def _features(model: Model, groups: Sequence[Sequence[Array]]) -> Array:
    """Each group's mean features, centred, at unit length."""
    means = np.array([model.extractor.features(inks)[0].mean(axis=0) for inks in groups])
    return unit(means - model.backend.projection.centre)
