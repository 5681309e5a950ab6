"""How far a tree agrees with the known families of scripts. No similarity is ever computed from these."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Array
from engine.numerals.atlas import Atlas

# The customary grouping of the scripts. Western and Arabic digits also descend from Brahmi, further back.
FAMILIES = {
    "Northern Brahmic": ("Bengali-Assamese", "Devanagari", "Gujarati", "Gurmukhi", "Odia", "Tibetan"),
    "Southern Brahmic": ("Kannada", "Malayalam", "Tamil", "Telugu"),
    "Southeast Asian Brahmic": ("Khmer", "Myanmar", "Thai"),
    "Arabic": ("Arabic-Indic", "Extended Arabic-Indic"),
    "Han": ("Han",),
    "Western": ("Latin",),
    "Ethiopic": ("Ethiopic",),
}
SHUFFLES = 1999


@dataclass(frozen=True, eq=False)
class Agreement:
    """A Mantel test: the correlation between being of one family and meeting early in the tree.

    `shuffled` is the same with the families dealt to the scripts at random. `within` and `between` are
    mean similarities.
    """

    correlation: float
    shuffled: Array
    p_value: float
    within: float
    between: float


def family_of(script: str) -> str | None:
    return next((family for family, scripts in FAMILIES.items() if script in scripts), None)


def agreement(atlas: Atlas) -> Agreement | None:
    """None where the chosen scripts are too few to test.

    Two sources of one script are trivially alike, so such pairs don't count, and are shuffled together.
    """
    known = [index for index, leaf in enumerate(atlas.leaves) if family_of(leaf.sources[0].script)]
    scripts, script_of = np.unique(
        [atlas.leaves[index].sources[0].script for index in known], return_inverse=True
    )
    first, second = np.nonzero(script_of[:, None] < script_of)
    families = np.unique([str(family_of(script)) for script in scripts], return_inverse=True)[1]
    dealt = np.vstack([families, np.random.default_rng(0).permuted(np.tile(families, (SHUFFLES, 1)), axis=1)])
    kin = dealt[:, script_of[first]] == dealt[:, script_of[second]]
    joined, similarity = (
        each[np.ix_(known, known)][first, second] for each in (atlas.tree.joined, atlas.similarity)
    )
    if kin[0].all() or not kin[0].any() or not np.ptp(joined):
        return None
    correlations = kin @ (joined - joined.mean()) / (len(joined) * kin.std(1) * joined.std())
    return Agreement(
        float(correlations[0]),
        correlations[1:],
        float(np.mean(correlations >= correlations[0] - 1e-12)),
        float(similarity[kin[0]].mean()),
        float(similarity[~kin[0]].mean()),
    )
