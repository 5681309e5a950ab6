from itertools import product

import numpy as np
import pytest
import torch

from engine.data.numerals import Source
from engine.nets.siamese import KochNetwork
from engine.numerals.build import score_pairs
from engine.numerals.methods import Cosines, KochScores, Script
from engine.numerals.similarity import leaves_of, over_digits, pool, sample_pairs, square, standard_error

SOURCES = [Source("a1", "A", "a"), Source("a2", "A", "a"), Source("b", "B", "b"), Source("c", "C", "c")]
COUNTS = np.array([[3] * 10, [9] * 10, [0] + [12] * 9, [14] * 10])
DIGITS = [np.repeat(range(10), counts) for counts in COUNTS]
GLYPHS = np.ones((10, 48, 48), np.uint8)


def features(width):
    rng = np.random.default_rng(0)
    return [rng.normal(size=width) + rng.normal(size=(len(digits), width)) for digits in DIGITS]


@pytest.fixture(scope="module", params=["default", "paper"])
def scored(request):
    """A method, and the slow way to score all pairs of two groups of its sources on one digit."""
    if request.param == "default":
        rows = [(127 * each / np.linalg.norm(each, axis=1)[:, None]).astype(np.int8) for each in features(8)]
        method = Cosines(tuple(map(Script, SOURCES, COUNTS, [GLYPHS] * 4, rows, strict=False)))
        vectors, score = [each / 127 for each in rows], np.dot
    else:
        torch.manual_seed(0)
        network = KochNetwork()
        network.head = torch.nn.Linear(8, 1)
        vectors = [each.astype(np.float32) for each in features(8)]
        means, slices, rows = score_pairs(network, vectors, DIGITS)
        own = np.split(np.round(255 * rows).astype(np.uint8), COUNTS.sum(1).cumsum()[:-1])
        method = KochScores(
            tuple(map(Script, SOURCES, COUNTS, [GLYPHS] * 4, own, strict=False)), means, slices, {}
        )
        weight, bias = network.head.weight.detach().numpy()[0], network.head.bias.item()

        def score(one, other):
            return 1 / (1 + np.exp(-np.abs(one - other) @ weight - bias))

    def every_pair(first, second, digit):
        left, right = ([v for s in side for v in vectors[s][DIGITS[s] == digit]] for side in (first, second))
        return np.reshape([score(*pair) for pair in product(left, right)], (len(left), len(right)))

    return method, every_pair


def test_a_language_is_the_mean_over_all_pairs_of_its_pooled_images(scored):
    method, every_pair = scored
    similarity = over_digits(pool(method.means(), leaves_of(method, "language")))
    slow = np.mean([every_pair([0, 1], [3], digit).mean() for digit in range(10)])
    assert similarity[0, 2] == pytest.approx(slow, abs=1e-5)


def test_a_lacking_digit_is_left_out_and_not_counted_as_zero(scored):
    method, every_pair = scored
    by_digit = pool(method.means(), leaves_of(method, "source"))
    assert np.isnan(by_digit[0, 2, 3])
    slow = np.mean([every_pair([2], [3], digit).mean() for digit in range(1, 10)])
    assert over_digits(by_digit)[2, 3] == pytest.approx(slow, abs=1e-5)


def test_sampled_pairs_scatter_around_the_exact_mean_as_their_standard_error_says(scored):
    method, every_pair = scored
    leaves = leaves_of(method, "language")
    exact = over_digits(pool(method.means(), leaves))[np.triu_indices(3, 1)]
    samples = [sample_pairs(method, leaves, 20, seed) for seed in range(150)]
    estimates = np.array([np.nanmean(scores, axis=(0, 1)) for scores in samples])
    errors = np.mean([standard_error(scores) for scores in samples], axis=0)
    assert (np.abs(estimates.mean(0) - exact) < 4 * errors / np.sqrt(150)).all()
    assert estimates.std(0) == pytest.approx(errors, rel=0.2)
    slow = np.sqrt(sum(every_pair([0, 1], [3], digit).var() / 20 for digit in range(10))) / 10
    assert square(errors, 3)[0, 2] == pytest.approx(slow, rel=0.05)


def test_more_pairs_extend_the_same_draw_and_another_seed_changes_it(scored):
    method, leaves = scored[0], leaves_of(scored[0], "source")
    few = sample_pairs(method, leaves, 5, 0)
    assert np.array_equal(few, sample_pairs(method, leaves, 9, 0)[:5], equal_nan=True)
    assert not np.array_equal(few, sample_pairs(method, leaves, 5, 1), equal_nan=True)


def test_the_bootstrap_spreads_as_resampling_the_images_themselves_does(scored):
    method, every_pair = scored
    scores, rng = every_pair([2], [3], 5), np.random.default_rng(1)
    slow = [scores[np.ix_(*(rng.integers(n, size=n) for n in scores.shape))].mean() for _ in range(2000)]
    fast = method.resampled(2000)[:, 5, 2, 3]
    assert fast.mean() == pytest.approx(np.mean(slow), abs=0.01)
    assert fast.std() == pytest.approx(np.std(slow), rel=0.15)
