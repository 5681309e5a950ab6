import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from engine.evaluation.specimens import index_of
from engine.nets.runtime import CHANNELS
from engine.scoring.copies import SHAPE
from engine.scoring.embeddings import DIMENSIONS, EMBEDDING, template, unit
from engine.scoring.fit import Cases, fit_weights
from engine.scoring.index import PRIOR_WORDS, SHARPNESS, SHORTLIST
from engine.scoring.lda import fit_projection, moments
from engine.scoring.model import default_model
from engine.scoring.reference import Reference
from engine.scoring.scorer import NEIGHBOURS
from engine.scoring.sittings import Sitting


def hand(random):
    return 0.5 * random.normal(size=DIMENSIONS)


def words_of(random, centre, count):
    words = np.zeros(count, EMBEDDING)
    words["vector"] = unit(centre + random.normal(size=(count, DIMENSIONS)))
    words["shape"] = unit(random.normal(size=(count, SHAPE)))
    words["length"], words["amount"] = random.uniform(0.6, 1, count), random.uniform(0.3, 3, count)
    return words


@given(st.integers(0, 1000), st.lists(st.integers(1, 3), min_size=1, max_size=6))
def test_a_word_given_again_is_no_more_evidence(seed, times):
    random = np.random.default_rng(seed)
    words = words_of(random, hand(random), len(times))
    once, again = template(words), template(words.repeat(times))
    np.testing.assert_allclose(again.vector, once.vector, atol=1e-5)
    assert (again.amount, again.noise, again.length) == pytest.approx(
        (once.amount, once.noise, once.length), 1e-4
    )


@given(st.integers(0, 1000), st.lists(st.integers(1, 30), min_size=2, max_size=4))
def test_a_ratio_is_the_same_alone_among_others_and_with_its_sides_swapped(seed, counts):
    random, backend = np.random.default_rng(seed), default_model().backend
    centre = hand(random)
    templates = [template(words_of(random, centre, count)) for count in counts]
    matrix = backend.log10_lr(templates, templates)
    np.testing.assert_allclose(matrix, matrix.T, atol=1e-3)
    assert backend.log10_lr(templates[:1], templates[-1:]).item() == pytest.approx(matrix[-1, 0], abs=1e-3)


def test_a_side_is_measured_against_its_nearest_of_the_cohort():
    random, scorer = np.random.default_rng(0), default_model().backend.scorer
    templates = [template(words_of(random, 20 * scorer.cohort[place], 5)) for place in (0, 9, 99)]
    side = scorer.side(templates)
    for place, one in enumerate(templates):
        nearest = sorted(scorer.cohort, key=lambda other: -other @ one.vector)[:NEIGHBOURS]
        assert side.level[place] == pytest.approx(
            np.mean([other @ one.vector for other in nearest]), abs=1e-5
        )
        np.testing.assert_allclose(
            side.centred[place], unit(one.vector - np.mean(nearest, axis=0)), atol=1e-5
        )


@pytest.mark.parametrize("writers", [1, 4])
def test_a_gallerys_cosines_are_those_of_a_plain_loop(writers):
    random = np.random.default_rng(writers)
    known = {str(n): [words_of(random, hand(random), 1 + 7 * n)] for n in range(writers)}
    probes = [template(words_of(random, hand(random), count)) for count in (1, 3)]
    spread = np.vstack([words["vector"] - words["vector"].mean(axis=0) for [words] in known.values()])
    metric = np.linalg.inv(np.eye(DIMENSIONS) + DIMENSIONS * spread.T @ spread / PRIOR_WORDS)

    def cosine(one, other):
        return one @ metric @ other / np.sqrt(one @ metric @ one * (other @ metric @ other))

    found = index_of(known).adaptation().candidates(probes)
    for row, probe in enumerate(probes):
        for column, writer in enumerate(found.writers[row]):
            own = template(known[writer][0])
            powers = [
                [np.exp(SHARPNESS * cosine(word, other)) for other in own.words] for word in probe.words
            ]
            nearest = probe.shares @ np.log(np.mean(powers, axis=1)) / SHARPNESS
            assert found.adapted[row, column] == pytest.approx(cosine(probe.vector, own.vector), abs=1e-4)
            assert found.nearest[row, column] == pytest.approx(nearest, abs=1e-4)


def test_a_large_index_finds_the_writer_whatever_its_history():
    random, scorer = np.random.default_rng(0), default_model().backend.scorer
    centres = [hand(random) for _ in range(100)]
    known = {str(n): [words_of(random, centre, 3)] for n, centre in enumerate(centres)}
    asked = words_of(random, centres[77], 2)
    edited = index_of(dict(reversed(known.items())) | {"gone": [asked]})
    assert edited.adaptation().candidates([template(asked)]).writers[0][-1] == "gone"
    edited.drop("gone")
    first, second = (
        one.adaptation().shortlists(scorer, [template(asked)]) for one in (index_of(known), edited)
    )
    assert first.writers == second.writers and first.writers[0][-1] == "77"
    assert len(first.writers[0]) == SHORTLIST
    np.testing.assert_allclose(first.terms, second.terms, atol=1e-5)


def test_the_projection_keeps_the_hand_and_moves_the_capture_to_a_field_of_its_own():
    random, channels = np.random.default_rng(0), sum(CHANNELS)
    style, machine = np.eye(channels)[:2]
    features = random.normal(size=(200, 2, 20, channels)) + 4 * random.normal(size=(200, 1, 1, 1)) * style
    features[:, 1] += 8 * machine
    sittings = [Sitting(str(n), False, 0, own, np.ones((2, 20))) for n, own in enumerate(features)]
    matrix = np.abs(fit_projection(moments(sittings[:80]) + moments(sittings[80:])).matrix)
    assert matrix[:, 0].argmax() == 0
    assert np.linalg.norm(matrix[1, :DIMENSIONS]) < 0.2 * np.linalg.norm(matrix[0, :DIMENSIONS])
    assert matrix[1, -1] > 10 * matrix[0, -1]


def test_a_gallery_of_one_is_a_logistic_regression():
    random = np.random.default_rng(0)
    terms = random.normal(size=(500, 3))
    same = terms @ [2, -1, 0] + random.logistic(size=500) > 0
    expected = LogisticRegression(alpha=1e-6, fit_intercept=False).fit(terms, same).coef_[0]
    cases = Cases(terms[:, None], np.zeros((500, 1)), np.where(same, 0, -1))
    np.testing.assert_allclose(fit_weights([cases]), expected, atol=0.02)


def test_the_error_rates_bear_out_every_ratio_within_the_bounds():
    reference = default_model().backend.reference
    for same, different, (least, most) in zip(
        reference.same, reference.different, reference.bounds, strict=True
    ):
        assert least <= -1 and most >= 1.5
        for ratio in np.arange(0, most, 0.25):
            assert (same >= ratio).mean() >= 10**ratio * np.append(different >= ratio, True).mean()
        for ratio in np.arange(0, -least, 0.25):
            assert (different <= -ratio).mean() >= 10**ratio * np.append(same <= -ratio, True).mean()


def test_few_reference_writers_support_only_weak_ratios():
    perfect = np.full((1, 5000), 9.0)
    reference = Reference(perfect, -perfect, np.empty(0), np.array([10, 45]))
    np.testing.assert_allclose(reference.bounds, [[-1, np.log10(45)]], atol=0.051)
