"""Fit a trained encoder's space on its training writers, and its calibration on the development writers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from engine.arrays import Array, Ink
from engine.errors import InktraceError
from engine.ink.degrade import coarsened, other_pen
from engine.nets.quantise import quantise_encoder
from engine.parallel import one_blas_thread
from engine.progress import Progress, silent
from engine.studies.specimens import Lot, Specimen, draw, read_specimens
from engine.training.corpus import cut_words, samples_for
from engine.writers.calibration import Calibration
from engine.writers.features import Reader, photographed, spaced, spoilt
from engine.writers.likeness import (
    choice_terms,
    cohort_level,
    pair_score,
    pair_terms,
    presence_terms,
    rivals_of,
)
from engine.writers.ranking import Roster
from engine.writers.space import Space, amounts, directions, fit_space, hand, oddness

# Words of each lot of a training writer, for the space; and cohort hands from each data set.
TRAINING_WORDS, COHORT = 20, 180
# Words from each data set that set the ranges of the 8-bit encoder.
RANGE_WORDS = 60
# What the simulated cases are like: their galleries, the words on either side, and the share of photos.
GALLERIES, QUERIES = 160, 120
GALLERY_SIZES = (1, 2, 3, 5, 8, 12, 18, 25, 35)
WORDS = (1, 3, 7, 20, 80)
PHOTOS = 0.25
# For each pair of amounts: same-writer pairs, and different-writer pairs for each of those.
SAME_PAIRS, OTHERS = 400, 5
# Few writers give no more than this many galleries, or pairs of two amounts, that are worth drawing.
DRAWS_A_WRITER = 8
# The share of development writing that counts as odd.
ODD_SHARE = 0.025


@dataclass(frozen=True, eq=False)
class Subject:
    """A development writer's two lots as vectors: as enrolled, glanced at, read closely, and photographed."""

    known: list[Array]
    quick: list[Array]
    close: list[Array]
    photo: list[Array]

    def asked(self, side: int, count: int, random: np.random.Generator, closely: bool = False) -> Array:
        clean = self.close if closely else self.quick
        return draw((self.photo if random.random() < PHOTOS else clean)[side], count, random)


def calibrate(folder: Path, names: Sequence[str], progress: Progress = silent) -> None:
    typical = [word for name in names for word in _some_words(name)]
    quantise_encoder(folder, [canvas for canvas, _ in map(Reader(folder).canvas, typical)])
    reader = Reader(folder)
    training, development = [], []
    for done, name in enumerate(names, 1):
        training += read_specimens(partial(_varied, reader), "training", name, TRAINING_WORDS)
        development += read_specimens(partial(_as_used, reader), "development", name)
        progress(done, len(names) + 1)
    with one_blas_thread():
        fit_calibration(training, development).save(folder)
    progress(len(names) + 1, len(names) + 1)


def _some_words(name: str) -> list[Ink]:
    samples = samples_for("training", name)
    cut = cut_words(samples[:: 1 + len(samples) // RANGE_WORDS])
    return spaced([word for words in cut for word in words], RANGE_WORDS)


def _varied(reader: Reader, words: Sequence[Ink]) -> Lot:
    """As scanned, as photographed, in another pen and coarse, so that the space ignores those changes.

    The copies are read in 8 bits, so it learns to ignore that rounding too.
    """
    clean, amounts = reader.features(words)
    copies, _ = reader.features(
        [*photographed(words), *spoilt(other_pen, words), *spoilt(coarsened, words)], "quick"
    )
    return Lot(np.stack([clean, *np.split(copies, 3)]), amounts)


def _as_used(reader: Reader, words: Sequence[Ink]) -> Lot:
    """The views that `Model` makes its vectors from: quick, close, and of a spoilt copy."""
    (quick, amounts), (close, _) = reader.features(words, "quick"), reader.features(words, "close")
    return Lot(np.stack([quick, close, reader.features(photographed(words))[0]]), amounts)


def fit_calibration(training: Sequence[Specimen], development: Sequence[Specimen]) -> Calibration:
    random = np.random.default_rng(0)
    lots = [(f"{one.data}/{one.writer}", lot) for one in training for lot in one.lots]
    space = fit_space(
        np.concatenate([view for _, lot in lots for view in lot.views]),
        [writer for writer, lot in lots for _ in range(len(lot.views) * len(lot.amounts))],
    )
    cohort = _cohort(space, training)
    groups = _groups(space, development)
    if not groups:
        raise InktraceError("Calibration needs a data set of at least twelve writers, with two words each.")
    # Words from one page share a pen and a sitting, which would flatter a comparison.
    apart = _groups(space, [one for one in development if one.apart])
    reference = apart or groups
    choice, presence = _fit_identification(list(groups.values()), cohort, random)
    each = _draws(list(reference.values()), SAME_PAIRS)
    cells = [
        _pairs(list(reference.values()), cohort, counts, each, random) for counts in product(WORDS, WORDS)
    ]
    pairs = np.stack(cells)
    same = np.tile(np.arange(pairs.shape[1]) < each, len(cells))
    # A few repeated words are alike in their letters, and make a poor reference for running text.
    texts = [group for group in reference.values() if _plenty(group)] or list(reference.values())
    odd = [
        oddness(subject.asked(side, count, random))
        for subject in (_pick(texts, random)[0] for _ in range(500))
        for side, count in product((0, 1), WORDS)
    ]
    # Vergeer et al. (2016): no ratio can be stronger than the number of cases that could have refuted it.
    sizes = np.array([len(group) for group in texts])
    return Calibration(
        centre=space.centre,
        projection=space.projection,
        cohort=cohort,
        choice=choice,
        presence=presence,
        pair=_logistic(pair_terms(*pairs.reshape(-1, 3).T), same),
        oddness=np.quantile(odd, [1 - ODD_SHARE]),
        bounds=np.log10([1 / max(2, sizes.sum()), max(2, (sizes * (sizes - 1)).sum() / 2)]),
        reference_amounts=np.median(pairs[..., 1:], axis=1),
        same_scores=pairs[:, :each, 0],
        different_scores=pairs[:, each:, 0],
        population=_population(reference, bool(apart)),
    )


def _cohort(space: Space, training: Sequence[Specimen]) -> Array:
    hands = []
    for name in sorted({one.data for one in training}):
        of_set = [
            hand(np.concatenate([space.vectors(lot.views[0], lot.amounts) for lot in one.lots]))
            for one in training
            if one.data == name
        ]
        hands += sorted(of_set, key=lambda one: -float(amounts(one)))[:COHORT]
    return directions(np.stack(hands))


def _groups(space: Space, specimens: Sequence[Specimen]) -> dict[str, list[Subject]]:
    """By data set. Rivals come from one set, or the scanner alone would tell them apart."""
    groups: dict[str, list[Subject]] = {}
    for one in specimens:
        known = [space.vectors(lot.views[1:].mean(axis=0), lot.amounts) for lot in one.lots]
        asked = ([space.vectors(lot.views[view], lot.amounts) for lot in one.lots] for view in range(3))
        groups.setdefault(one.data, []).append(Subject(known, *asked))
    return {name: group for name, group in groups.items() if len(group) > 1}


def _draws(groups: Sequence[list[Subject]], most: int) -> int:
    return min(most, DRAWS_A_WRITER * sum(map(len, groups)))


def _plenty(group: Sequence[Subject], count: int = WORDS[-1] // 4) -> bool:
    return bool(np.median([len(subject.known[0]) for subject in group]) >= count)


def _pick(groups: Sequence[list[Subject]], random: np.random.Generator) -> list[Subject]:
    """One set's writers, shuffled. A set's chance follows its words."""
    words = np.array([sum(len(lot) for subject in group for lot in subject.known) for group in groups])
    group = groups[random.choice(len(groups), p=words / words.sum())]
    return [group[place] for place in random.permutation(len(group))]


def _cases(
    groups: Sequence[list[Subject]], random: np.random.Generator
) -> Iterator[tuple[Roster, list[Array], list[str | None]]]:
    """A gallery, lots of questioned words, and the writer of each, or None for a stranger."""
    for _ in range(_draws(groups, GALLERIES)):
        subjects, side = _pick(groups, random), int(random.integers(2))
        size = min(int(random.choice(GALLERY_SIZES)), len(subjects) - max(1, len(subjects) // 6))
        roster, usual = Roster(), random.choice((*WORDS, WORDS[-1]))
        for number, subject in enumerate(subjects[:size]):
            count = usual if random.random() < 0.8 else random.choice(WORDS)
            roster.put(str(number), [draw(subject.known[side], int(count), random)])
        lots, writers = [], []
        for query in range(QUERIES):
            number = int(random.integers(size) if query % 2 else random.integers(size, len(subjects)))
            lots.append(subjects[number].asked(1 - side, int(random.choice((1, 1, 1, *WORDS))), random))
            writers.append(str(number) if number < size else None)
        yield roster, lots, writers


def _fit_identification(
    groups: Sequence[list[Subject]], cohort: Array, random: np.random.Generator
) -> tuple[Array, Array]:
    choices, truths, presences, enrolled = [], [], [], []
    for roster, lots, writers in _cases(groups, random):
        lists = roster.shortlists(lots)
        presences.append(presence_terms(lists, rivals_of(lists), cohort))
        enrolled += [writer is not None for writer in writers]
        for writer, listed, terms in zip(writers, lists.writers, choice_terms(lists), strict=True):
            if writer is not None and writer in listed:
                choices.append(terms)
                truths.append(listed.index(writer))
    return fit_choice(choices, truths), _logistic(np.concatenate(presences), np.array(enrolled))


def fit_choice(cases: Sequence[Array], truths: Sequence[int]) -> Array:
    """McFadden's conditional logit: a softmax over each case's (candidates, terms), with shared weights."""
    terms, sizes = np.concatenate(cases).astype(np.float64), np.array([len(case) for case in cases])
    starts = sizes.cumsum() - sizes
    chosen = terms[starts + truths].sum(axis=0)

    def cost(weights: Array) -> tuple[float, Array]:
        logits = terms @ weights
        totals = np.logaddexp.reduceat(logits, starts)
        expected = np.exp(logits - totals.repeat(sizes)) @ terms
        # A slight ridge keeps the weights finite where every case is answered rightly.
        return totals.sum() - chosen @ weights + 5e-4 * weights @ weights, expected - chosen + 1e-3 * weights

    return np.asarray(minimize(cost, np.zeros(len(chosen)), jac=True, method="L-BFGS-B").x)


def _logistic(terms: Array, positive: Array) -> Array:
    """With the classes balanced, the log odds are a log likelihood ratio."""
    regression = LogisticRegression(
        C=100, fit_intercept=False, class_weight="balanced", solver="newton-cholesky"
    )
    return np.asarray(regression.fit(terms.astype(np.float64), positive).coef_[0])


def _pairs(
    groups: Sequence[list[Subject]],
    cohort: Array,
    counts: tuple[int, int],
    same: int,
    random: np.random.Generator,
) -> Array:
    """(pairs, 3): the score, known amount and questioned amount of same-writer pairs, then of others."""
    groups = [group for group in groups if _plenty(group, max(counts) // 4)] or groups
    hands = []
    for pair in range(same * (1 + OTHERS)):
        subjects, side = _pick(groups, random), int(random.integers(2))
        known = draw(subjects[0].known[side], counts[0], random)
        asked = subjects[pair >= same].asked(1 - side, counts[1], random, closely=True)
        hands.append((hand(known), hand(asked)))
    first, second = np.array(hands).swapaxes(0, 1)
    cosines = np.vecdot(directions(first), directions(second))
    scores = pair_score(cosines, cohort_level(first, cohort), cohort_level(second, cohort))
    return np.column_stack([scores, amounts(first), amounts(second)])


def _population(groups: dict[str, list[Subject]], apart: bool) -> str:
    sets = ", ".join(f"{len(group)} from {Path(name).name}" for name, group in groups.items())
    pages = "different pages" if apart else "the same page, which flatters the result"
    return f"The reference writers were kept out of training: {sets}. One writer's pairs come from {pages}."
