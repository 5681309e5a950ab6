import io
from itertools import combinations

import dendropy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.numerals.similarity import square
from engine.numerals.tree import grow, newick
from tests.numerals.digits import ODD_NAMES


def random_similarity(count, seed):
    return square(np.random.default_rng(seed).random(count * (count - 1) // 2), count) + np.eye(count)


def grown(similarity, linkage="average"):
    return grow(similarity, linkage, similarity[None], similarity[None])


def path_lengths(tree):
    paths = tree.phylogenetic_distance_matrix()
    pairs = combinations(tree.taxon_namespace, 2)
    return {frozenset((one.label, other.label)): paths(one, other) for one, other in pairs}


@given(st.integers(3, 14), st.integers(0, 999))
def test_upgma_and_its_newick_agree_with_dendropy(count, seed):
    similarity, labels = random_similarity(count, seed), [f"s{index}" for index in range(count)]
    rows = [
        ["", *labels],
        *([label, *map(str, 1 - row)] for label, row in zip(labels, similarity, strict=True)),
    ]
    theirs = dendropy.PhylogeneticDistanceMatrix.from_csv(
        io.StringIO("\n".join(map(",".join, rows)))
    ).upgma_tree()
    ours = dendropy.Tree.get(data=newick(grown(similarity), labels, [False] * count), schema="newick")
    assert path_lengths(ours) == pytest.approx(path_lengths(theirs), abs=1e-5)


def test_clades_meet_at_the_papers_mean_similarity():
    similarity = random_similarity(9, 0)
    tree = grown(similarity)
    for clade in tree.clades:
        sides = np.ix_(*map(tree.leaves_under, clade.children))
        assert clade.similarity == pytest.approx(similarity[sides].mean())
    upper = np.triu_indices(9, 1)
    met = [tree.meeting(*pair).similarity for pair in zip(*upper, strict=True)]
    assert tree.cophenetic == pytest.approx(np.corrcoef(met, similarity[upper])[0, 1])


def test_odd_names_come_back_from_newick_as_they_were():
    text = newick(grown(random_similarity(len(ODD_NAMES), 0)), ODD_NAMES, [True] + [False] * 7)
    leaves = {
        leaf.taxon.label: leaf.comments for leaf in dendropy.Tree.get(data=text, schema="newick").leaf_nodes()
    }
    assert leaves == {name: ["typeset"] * (name == ODD_NAMES[0]) for name in ODD_NAMES}


def test_support_is_the_share_of_replicates_that_hold_the_clade():
    usual, other = square(np.array([0.9, 0.1, 0.2]), 3), square(np.array([0.1, 0.9, 0.2]), 3)
    tree = grow(usual, "average", np.stack([usual] * 3 + [other]), np.stack([usual, other]))
    assert set(tree.clades[0].leaves) == {0, 1}
    assert tree.clades[0].supports == "75/50"


@given(st.integers(1, 8), st.sampled_from(["average", "weighted", "complete", "single"]))
def test_a_cut_gives_that_many_runs_of_neighbouring_leaves(clusters, linkage):
    tree = grown(random_similarity(8, 3), linkage)
    assert len(tree.cut(clusters)) == clusters
    assert sum(tree.cut(clusters), ()) == tree.order


def test_two_leaves_with_no_digit_in_common_are_placed_by_the_others():
    similarity = square(np.array([np.nan, 0.8, 0.1, 0.7, 0.1, 0.1]), 4) + np.eye(4)
    assert grown(similarity).meeting(0, 1).similarity == pytest.approx(0.7)
