"""Fit an encoder's projection and cohort on its training writers, and its weights on development writers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from pathlib import Path

import numpy as np

from engine.arrays import Array, spaced
from engine.errors import InktraceError
from engine.places import ARTIFACTS
from engine.progress import Progress, silent
from engine.scoring.embeddings import Projection, template
from engine.scoring.features import Extractor
from engine.scoring.index import SHORTLIST, Index
from engine.scoring.lda import fit_projection, moments
from engine.scoring.model import Backend
from engine.scoring.reference import Reference
from engine.scoring.scorer import NOVELTY_TERMS, Scorer, novelty_terms, terms
from engine.scoring.sittings import Sitting, read_sittings
from engine.scoring.trials import Trial, trials
from engine.training.corpus import cut_samples, samples_for

Sets = Mapping[str, Sequence[Sitting]]

# Of each data set: writers, words of a page, and writers who share a simulated machine.
TRAINING, DEVELOPMENT = (100, 10, 0), (100, 48, 4)
# Words from each data set that set the ranges of the 8-bit encoder.
RANGE_WORDS = 30
# A set gets this many galleries for the root of its writers; half as many if no writer has two pages.
GALLERIES = 4
# The sets are dealt into folds. Each fold's trials are also run as if training had not seen its sets.
FOLDS = 3
# It keeps the weights finite where every case is answered rightly, and small where few cases bear on them.
RIDGE = 0.02
# And this keeps them near an earlier model's weights, which far more writers set.
STARTED_RIDGE = 20
# Cells of the reference, and the pairs of one writer and of two in each.
CELLS, SAME_PAIRS, DIFFERENT_PAIRS = 6, 2000, 10_000


@dataclass(frozen=True, eq=False)
class Cases:
    """`terms` (cases, candidates, terms), the candidates' log `priors`, and each case's true one, or -1."""

    terms: Array
    priors: Array
    truths: Array


def calibrate(
    folder: Path, names: Sequence[str], progress: Progress = silent, start: Backend | None = None
) -> None:
    """Give the encoder in the folder its 8-bit copy and its scorer, from the `start` if it was only tuned."""
    from engine.nets.quantise import quantise_encoder

    typical = [word for name in names for word in spaced(_words(name), RANGE_WORDS)]
    quantise_encoder(folder, [canvas for canvas, _ in map(Extractor(folder).canvas, typical)])
    sets = read_sets(Extractor(folder), names, progress)
    (refit_backend(start, *sets) if start else fit_backend(*sets)).save(folder)


def _words(name: str) -> list[Array]:
    return [word for cut in cut_samples(samples_for("training", name)) for word in cut.words]


def read_sets(extractor: Extractor, names: Sequence[str], progress: Progress = silent) -> tuple[Sets, Sets]:
    """The training and the development sittings of each data set."""
    training, development = {}, {}
    for done, name in enumerate(names, 1):
        training[name] = read_sittings(extractor, cut_samples(samples_for("training", name)), *TRAINING)
        development[name] = read_sittings(
            extractor, cut_samples(samples_for("development", name)), *DEVELOPMENT
        )
        progress(done, len(names) + 1)
    return training, development


def fit_backend(training: Sets, development: Sets) -> Backend:
    random = np.random.default_rng(0)
    names = [name for name in training if training[name]]
    folds = [names[start::FOLDS] for start in range(min(FOLDS, len(names)))]
    sums = [reduce(add, (moments(training[name]) for name in fold)) for fold in folds]
    projection = fit_projection(reduce(add, sums))
    scorer, familiar = _unweighted(projection, training, development, random)
    runs = [(scorer, trial) for trial in familiar]
    # Users bring other scripts and archives, which the cohort is no yardstick for.
    for place, fold in enumerate(folds if len(folds) == FOLDS else []):
        rest = {name: training[name] for name in names if name not in fold}
        without = fit_projection(reduce(add, sums[:place] + sums[place + 1 :]))
        blind, novel = _unweighted(without, rest, {name: development[name] for name in fold}, random)
        runs += [(blind, trial) for trial in novel[::2]]
    if len(runs) > len(familiar):
        each = [novelty_terms(one.side(trial.probes))[:, None] for one, trial in runs]
        labels = [np.full(len(some), -1 if place < len(familiar) else 0) for place, some in enumerate(each)]
        novelty = fit_weights(
            [Cases(some, 0 * some[..., 0], label) for some, label in zip(each, labels, strict=True)]
        )
        runs = [(replace(one, novelty_weights=novelty), trial) for one, trial in runs]

    # One or two sets are too few to settle the weights alone, so they start from the shipped model's.
    near = Backend.load(ARTIFACTS / "encoder").scorer if len(folds) < FOLDS else None
    return _weighted(projection, runs, development, near)


def refit_backend(start: Backend, training: Sets, development: Sets) -> Backend:
    """A few writers can't replace what `start` knows. They join its cohort, and draw its weights."""
    own, drawn = _unweighted(start.projection, training, development, np.random.default_rng(0))
    scorer = replace(start.scorer, cohort=np.vstack([start.scorer.cohort, own.cohort]))
    fitted = _weighted(start.projection, [(scorer, trial) for trial in drawn], development, start.scorer)
    # A few writers' pairs could support no ratio of any strength.
    population = f"{start.population} Tuned and recalibrated: {_listed(_writers(development))}."
    return replace(fitted, reference=start.reference, population=population)


def _weighted(
    projection: Projection, runs: Sequence[tuple[Scorer, Trial]], development: Sets, near: Scorer | None
) -> Backend:
    if not runs:
        raise InktraceError("Calibration needs a data set of at least twelve writers, with two words each.")
    pairs, scorer = [_pair_terms(*run) for run in runs], runs[0][0]
    weights = fit_weights([_pairs(every, same) for every, _, same in pairs], near.weights if near else None)
    adapted = fit_weights([_gallery(*run) for run in runs], near.adapted_weights if near else None)
    scorer, writers = replace(scorer, weights=weights, adapted_weights=adapted), _writers(development)
    population = f"The reference pairs are by {sum(writers.values())} writers kept out of training"
    return Backend(
        projection, scorer, _reference(weights, pairs, writers), f"{population}: {_listed(writers)}."
    )


def _writers(sets: Sets) -> dict[str, int]:
    return {Path(name).name: len({one.writer for one in some}) for name, some in sets.items() if some}


def _listed(writers: dict[str, int]) -> str:
    return ", ".join(f"{count} from {name}" for name, count in writers.items())


def _unweighted(
    projection: Projection, training: Sets, development: Sets, random: np.random.Generator
) -> tuple[Scorer, list[Trial]]:
    cohort = []
    for sittings in training.values():
        writers: dict[str, list[Array]] = {}
        for one in sittings:
            writers.setdefault(one.writer, []).append(projection(one.features[0], one.amounts[0]))
        cohort += [template(np.concatenate(pages)) for pages in writers.values()]
        cohort += [
            template(projection(one.features[1], one.amounts[1]))
            for one in spaced(sittings, len(writers) // 2)
        ]
    drawn: list[Trial] = []
    for sittings in development.values():
        count = np.sqrt(len({one.writer for one in sittings})) * (1 + any(one.apart for one in sittings))
        drawn += trials(projection, sittings, round(GALLERIES * count / 2), random)
    # With no other data set to learn novelty from, all writing is as novel as not.
    return Scorer(np.array([one.vector for one in cohort]), *np.zeros((3, NOVELTY_TERMS), np.float32)), drawn


def _pair_terms(scorer: Scorer, trial: Trial) -> tuple[Array, Array, Array]:
    """Of every (probe, template): the terms, the summed scarcity, and whether they share a writer."""
    known, asked = scorer.side(list(map(template, trial.templates))), scorer.side(trial.probes)
    same = trial.truths[:, None] == np.arange(len(trial.templates))
    return terms(known, asked), known.scarcity + asked.scarcity[:, None], same


def _pairs(every: Array, same: Array) -> Cases:
    """A pair is a gallery of one. The prior is the true share of pairs by one writer."""
    ones, twos = every[same], np.array(spaced(list(every[~same]), 3 * int(same.sum())))
    truths = np.repeat([0, -1], [len(ones), len(twos)])
    return Cases(
        np.vstack([ones, twos])[:, None], np.full((len(truths), 1), np.log(len(ones) / len(twos))), truths
    )


def _gallery(scorer: Scorer, trial: Trial) -> Cases:
    index = Index()
    for place, words in enumerate(trial.templates):
        index.put(str(place), [words])
    lists = index.adaptation().shortlists(scorer, trial.probes)
    found = np.array(lists.writers).astype(int) == trial.truths[:, None]
    absent = (0, 0), (0, SHORTLIST - found.shape[1])
    priors = np.pad(np.full(found.shape, -np.log(len(index))), absent, constant_values=-np.inf)
    truths = np.where(found.any(axis=1), found.argmax(axis=1), -1)
    return Cases(np.pad(lists.terms, (*absent, (0, 0))), priors, truths)


def fit_weights(groups: Sequence[Cases], start: Array | None = None) -> Array:
    """McFadden's conditional logit: a softmax over the candidates, and a stranger whose logit is 0."""
    from scipy.optimize import minimize

    each = np.pad(np.concatenate([one.terms for one in groups], dtype=float), ((0, 0), (0, 1), (0, 0)))
    priors = np.pad(np.concatenate([one.priors for one in groups]), ((0, 0), (0, 1)))
    chosen = each[np.arange(len(each)), np.concatenate([one.truths for one in groups])].sum(axis=0)
    flat = each.reshape(-1, len(chosen))
    centre, ridge = (0 * chosen, RIDGE) if start is None else (start.astype(float), STARTED_RIDGE)

    def softmax(weights: Array) -> tuple[Array, Array]:
        logits = (flat @ weights).reshape(priors.shape) + priors
        totals = np.logaddexp.reduce(logits, axis=1, keepdims=True)
        return np.exp(logits - totals), totals

    def cost(weights: Array) -> tuple[float, Array]:
        chances, totals = softmax(weights)
        slope = chances.ravel() @ flat - chosen + ridge * (weights - centre)
        return totals.sum() - chosen @ weights + ridge * np.square(weights - centre).sum() / 2, slope

    def curve(weights: Array) -> Array:
        chances = softmax(weights)[0]
        expected, likely = (chances[:, None] @ each)[:, 0], chances.ravel() > 1e-4
        spread = flat[likely] * np.sqrt(chances.ravel()[likely, None])
        return np.asarray(spread.T @ spread - expected.T @ expected + ridge * np.eye(len(weights)))

    best = minimize(cost, centre, method="trust-exact", jac=True, hess=curve, options={"gtol": 0.05})
    return np.asarray(best.x, np.float32)


def _reference(weights: Array, pairs: Sequence[tuple[Array, ...]], writers: dict[str, int]) -> Reference:
    random = np.random.default_rng(0)
    ratios = np.concatenate([(every @ weights).ravel() for every, _, _ in pairs]) / np.log(10)
    scarce, same = (np.concatenate([pair[part].ravel() for pair in pairs]) for part in (1, 2))
    edges = np.quantile(scarce[same], np.arange(1, CELLS) / CELLS)
    cells = edges.searchsorted(scarce)
    if not all((same & (cells == cell)).any() and (~same & (cells == cell)).any() for cell in range(CELLS)):
        edges, cells = edges[:0], 0 * cells  # So few pairs make one cell.

    def drawn(which: Array, most: int) -> Array:
        each = [ratios[which & (cells == cell)] for cell in range(len(edges) + 1)]
        return np.array([random.permutation(some)[: min(most, *map(len, each))] for some in each])

    counts = np.array([*writers.values()])
    independent = np.array([counts.sum(), (counts * (counts - 1)).sum() / 2])
    return Reference(drawn(same, SAME_PAIRS), drawn(~same, DIFFERENT_PAIRS), edges, independent)
