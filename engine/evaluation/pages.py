"""Verification, identification, retrieval and grouping of whole pages."""

from collections.abc import Sequence

import numpy as np

from engine.errors import InktraceError
from engine.evaluation.measures import Figures, retrieval, verification
from engine.evaluation.specimens import Specimen, by_writer, closed_set, embedded, open_set, ratio_matrix
from engine.scoring.embeddings import template
from engine.scoring.model import Model
from engine.training.corpus import Role, cut_samples, samples_for
from engine.writers.linkage import cut_tree, even_odds, hand_distances, hand_tree


def read_set(model: Model, name: str, role: Role) -> list[Specimen]:
    """A set's pages, with those to enrol first."""
    cuts = cut_samples(samples_for(role, name))
    return embedded(model, sorted(cuts, key=lambda cut: cut.split != "train"))


def measure_pages(model: Model, pages: Sequence[Specimen]) -> Figures:
    """Every page is paired with every other. Each writer's first is enrolled, and the others asked about."""
    firsts = {page.writer: page for page in reversed(pages)}
    enrolled, asked = by_writer(firsts.values()), [page for page in pages if page is not firsts[page.writer]]
    if len(enrolled) < 2 or not asked:
        raise InktraceError("Measuring pages needs two writers, and one who has two pages.")
    identified = closed_set(model, enrolled, asked) | open_set(model, enrolled, asked)
    written = [page for page in pages if page.inks]
    side = model.backend.scorer.side([template(page.vectors) for page in written])
    # A page in which no writing is found finds nothing.
    found = retrieval(model.backend.scorer.llr(side, side), np.array([page.writer for page in written]))
    first, precision = np.multiply(found, len(written) / len(pages)).tolist()
    return {
        "writers": len(firsts),
        "pages": len(pages),
        "reliability": identified.pop("reliability"),
        **{f"page_{key}": value for key, value in (identified | pairs_of(model, pages)).items()},
        "retrieval_top1": first,
        "retrieval_map": precision,
        "grouping_ari": grouping_ari(model, written),
    }


def pairs_of(model: Model, pages: Sequence[Specimen]) -> Figures:
    writers, vectors = np.array([page.writer for page in pages]), [page.vectors for page in pages]
    first, second = np.triu_indices(len(pages), 1)
    pairs, same = ratio_matrix(model, vectors, vectors)[first, second], writers[first] == writers[second]
    return verification(pairs[same], pairs[~same])


def grouping_ari(model: Model, pages: Sequence[Specimen]) -> float:
    from sklearn.metrics import adjusted_rand_score

    distances = hand_distances(model, [template(page.vectors) for page in pages])
    groups = cut_tree(hand_tree(distances), even_odds(distances))
    return float(adjusted_rand_score([page.writer for page in pages], groups))
