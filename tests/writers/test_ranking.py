import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from engine.studies.calibrate import fit_choice
from engine.studies.evaluation import calibration_error, roster_of
from engine.writers.likeness import NEIGHBOURS, presence_terms, rivals_of
from engine.writers.ranking import PRIOR_WORDS, SHARPNESS, SHORTLIST
from engine.writers.space import RIDGE, SHARED, directions, fit_space, hand, unit

SIZE = 12


def lot(random, centre, count):
    points = centre + random.normal(size=(count, SIZE))
    return np.column_stack([points, random.uniform(0.3, 3, count)]).astype(np.float32)


def slow_scores(pages, asked):
    def points(vectors):
        return [np.sqrt(SIZE) * row[:-1] / np.linalg.norm(row[:-1]) for row in vectors.astype(float)]

    def mean(values, vectors):
        return np.average(values, axis=0, weights=np.sqrt(vectors[:, -1]))

    spread = [point - np.mean(points(words), axis=0) for [words] in pages.values() for point in points(words)]
    metric = np.linalg.inv(np.eye(SIZE) + sum(np.outer(one, one) for one in spread) / PRIOR_WORDS)

    def length(one):
        return np.sqrt(one @ metric @ one)

    total = sum(one @ one for one in spread)
    kept = sum(length(one) ** 2 for one in spread) / total if total else 1
    scores, together = {}, mean(points(asked), asked)
    for writer, [words] in pages.items():
        centre = mean(points(words), words)
        variance = mean([(point - centre) @ (point - centre) for point in points(words)], words)
        typical = np.sqrt(length(centre) ** 2 + kept * variance)
        near = []
        for one in points(asked):
            cosines = [one @ metric @ other / length(one) / typical for other in points(words)]
            near.append(np.log(np.mean(np.exp(SHARPNESS * np.clip(cosines, -1, 1)))) / SHARPNESS)
        whole = together @ metric @ centre / length(together) / length(centre)
        scores[writer] = (whole + mean(near, asked)) / 2
    return scores


@given(st.integers(0, 1000), st.integers(1, 5), st.lists(st.integers(1, 4), min_size=1, max_size=3))
def test_scores_are_those_of_a_plain_loop(seed, writers, words):
    random = np.random.default_rng(seed)
    pages = {str(n): [lot(random, random.normal(size=SIZE), random.integers(1, 60))] for n in range(writers)}
    lots = [lot(random, 0, count) for count in words]
    lists = roster_of(pages).shortlists(lots)
    for asked, together, names, scores in zip(lots, lists.asked, lists.writers, lists.scores, strict=True):
        assert dict(zip(names, scores, strict=True)) == pytest.approx(slow_scores(pages, asked), abs=1e-4)
        assert list(scores) == sorted(scores, reverse=True)
        np.testing.assert_allclose(together, hand(asked), atol=1e-5)


@given(st.integers(0, 1000), st.integers(1, 60))
def test_presence_terms_are_those_of_each_lot_in_a_plain_loop(seed, writers):
    random = np.random.default_rng(seed)
    roster = roster_of({str(n): [lot(random, random.normal(size=SIZE), 3)] for n in range(writers)})
    lots, cohort = [lot(random, 0, count) for count in (1, 4, 2, 1, 3)], unit(random.normal(size=(10, SIZE)))
    lists = roster.shortlists(lots)
    rivals = rivals_of(lists) & (random.random(lists.scores.shape) < random.random((len(lots), 1)))
    for vectors, counted, terms in zip(lots, rivals, presence_terms(lists, rivals, cohort), strict=True):
        alone = roster.shortlists([vectors])
        asked, first, others = (
            directions(hand(vectors)),
            directions(alone.hands[0, 0]),
            alone.hands[0, counted],
        )
        for one, term in ((asked, terms[4]), (first, terms[8])):
            level = np.mean(sorted(cohort @ one)[-NEIGHBOURS:])
            if len(others):
                level = max(level, np.median(directions(others[:NEIGHBOURS]) @ one))
            assert term == pytest.approx(np.log((1 - level) / (1 - asked @ first)), abs=1e-3)
        scarce = [(1 + amount) ** -0.5 for amount in (alone.hands[0, 0, -1], vectors[:, -1].sum())]
        np.testing.assert_allclose(terms[:4], [1, *scarce, np.prod(scarce)], rtol=1e-5)


def test_a_large_roster_finds_the_writer_whatever_its_history():
    random = np.random.default_rng(0)
    centres = 6 * random.normal(size=(200, SIZE))
    pages = {str(n): [lot(random, centre, 3)] for n, centre in enumerate(centres)}
    asked = lot(random, centres[77], 2)
    edited = roster_of(dict(reversed(pages.items())) | {"gone": [asked]})
    assert edited.shortlists([asked]).writers[0][0] == "gone"
    edited.drop("gone")
    first, second = roster_of(pages).shortlists([asked]), edited.shortlists([asked])
    assert first.writers == second.writers and first.writers[0][0] == "77"
    assert len(first.writers[0]) == SHORTLIST
    np.testing.assert_allclose(first.scores, second.scores, atol=1e-6)


def test_the_space_evens_out_a_writers_own_variation():
    random = np.random.default_rng(0)
    noise = random.normal(size=(4000, 4)) * [1, 1.5, 2, 2.5]
    writers = np.arange(4000) % 20
    features = noise + np.outer(writers, [1, 0, 0, 0])
    space = fit_space(features, writers.astype(str).tolist())
    within, total = (np.cov(each @ space.projection, rowvar=False) for each in (noise, features))
    np.testing.assert_allclose(within + SHARED * total, np.eye(4), atol=4 * RIDGE)
    np.testing.assert_allclose(within[1:, 1:], np.eye(3) / (1 + SHARED), atol=2 * RIDGE)
    assert np.abs(space.projection[:, 0]).argmax() == 0


def test_no_direction_outweighs_the_rest_however_far_apart_two_scripts_lie():
    writers = np.arange(4000) % 20
    features = np.random.default_rng(0).normal(size=(4000, 4)) + np.outer(writers < 10, [1000, 0, 0, 0])
    spread = (features @ fit_space(features, writers.astype(str).tolist()).projection).var(axis=0)
    assert spread[0] == pytest.approx(1 / SHARED, rel=0.01)


def test_a_choice_of_two_is_a_logistic_regression():
    random = np.random.default_rng(0)
    cases = random.normal(size=(500, 2, 3))
    truths = (cases @ [2, -1, 0] + random.gumbel(size=(500, 2))).argmax(axis=1)
    expected = LogisticRegression(C=1000, fit_intercept=False).fit(cases[:, 1] - cases[:, 0], truths).coef_[0]
    np.testing.assert_allclose(fit_choice(list(cases), truths.tolist()), expected, atol=0.01)


def test_calibration_error_weighs_each_bins_gap_by_its_cases():
    confidence, right = np.array([0.9, 0.9, 0.9, 0.3]), np.array([True, True, False, False])
    assert calibration_error(confidence, right) == pytest.approx(0.75 * (0.9 - 2 / 3) + 0.25 * 0.3)


def test_a_roster_of_the_same_few_words_still_scores_within_bounds():
    random = np.random.default_rng(0)
    words = np.column_stack([random.normal(size=(30, 1408)), np.ones(30)]).astype(np.float32)
    roster = roster_of({str(n): [random.choice(words, 120)] for n in range(50)})
    assert (abs(roster.shortlists([words[:3]]).scores) <= 1).all()
