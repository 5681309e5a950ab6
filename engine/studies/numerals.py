"""Measures the atlas: its encoder, its trees, its speed, and how far typeset digits can be trusted."""

import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from engine.data.numerals import DIGITS, DigitSet, Source, data_file
from engine.data.omniglot import Run, read_runs
from engine.data.typeset import STAND_INS, read_typeset
from engine.ink.glyphs import clean_glyphs
from engine.ink.read import decode
from engine.numerals.atlas import Atlas, explore
from engine.numerals.embedding import Encoder, embed, embed_script, load_encoder
from engine.numerals.families import agreement
from engine.numerals.methods import Cosines, default_method
from engine.numerals.settings import MethodName, Settings
from engine.numerals.similarity import leaves_of, over_digits, pool
from engine.progress import Progress, silent

KNOWN_PAIRS = (
    ("Chinese", "Japanese"),
    ("Devanagari", "Gujarati"),
    ("Kannada", "Telugu"),
    ("Arabic", "Persian"),
    ("Thai", "Khmer"),
)
TIMED_PAIRS = 100


def measure(folder: Path, typeset: Path, progress: Progress = silent) -> dict[str, Any]:
    encoder, rendered = load_encoder(folder / "encoder.safetensors"), read_typeset(typeset)
    images = pd.concat([pd.read_parquet(data_file("numerals.parquet")), _stand_in_images(typeset)])
    # Preparation runs on one core, so the network is held to one as well.
    with threadpool_limits(1):
        timing = speed(encoder, images, progress)
    return {
        "one_shot": one_shot(encoder, read_runs()),
        "default": tree_figures("default", folder),
        "paper": tree_figures("paper", folder),
        "typeset": typeset_trust(encoder, rendered, folder),
        "speed": timing,
    }


def one_shot(encoder: Encoder, runs: Sequence[Run]) -> float:
    """The share of queries whose most similar support is their own character, each judged alone."""
    right = []
    for run in runs:
        supports, queries = (embed(encoder, clean_glyphs(part)) for part in (run.supports, run.queries))
        right.append((queries @ supports.T).argmax(1) == np.arange(len(queries)))
    return float(np.mean(right))


def tree_figures(method: MethodName, folder: Path) -> dict[str, Any]:
    sources, languages = (explore(Settings(method, level), folder=folder) for level in ("source", "language"))
    index, families = languages.labels.index, agreement(languages)
    return {
        **nearest_of_same_script(sources),
        "clade_sizes": {
            f"{one} and {other}": len(languages.tree.meeting(index(one), index(other)).leaves)
            for one, other in KNOWN_PAIRS
        },
        "cophenetic": languages.tree.cophenetic,
        "family_correlation": families and families.correlation,
        "family_p_value": families and families.p_value,
    }


def nearest_of_same_script(atlas: Atlas) -> dict[str, Any]:
    """Among the leaves that share their script with another, those whose nearest leaf is such a one."""
    scripts = [_script(leaf.sources[0]) for leaf in atlas.leaves]
    nearest = {
        leaf: atlas.nearest(leaf)[0] for leaf, script in enumerate(scripts) if scripts.count(script) > 1
    }
    missed = {
        atlas.labels[leaf]: atlas.labels[to] for leaf, to in nearest.items() if scripts[leaf] != scripts[to]
    }
    return {"same_script": len(nearest) - len(missed), "with_a_twin": len(nearest), "missed": missed}


def typeset_trust(encoder: Encoder, rendered: dict[Source, DigitSet], folder: Path) -> dict[str, Any]:
    """Where typeset versions of the handwritten languages land, each alone among the handwritten ones.

    Tamil and Malayalam have no handwritten twin, so what matters for them is the view of the other scripts:
    whether the nearest of those is the handwriting's nearest, and how the two rows of similarities correlate.
    The excess is how much more alike two scripts seem when both are typeset.
    """
    written = [script for script in default_method(folder=folder).scripts if not script.source.typeset]
    printed = [
        embed_script(replace(source, language=source.id), digits, encoder)
        for source, digits in rendered.items()
        if source.language not in STAND_INS
    ]
    method = Cosines((*written, *printed))
    leaves = leaves_of(method, "language")
    similarity = over_digits(pool(method.means(), leaves))
    labels = [leaf.label for leaf in leaves if not leaf.typeset]
    scripts = np.array([_script(leaf.sources[0]) for leaf in leaves if not leaf.typeset])
    rows, twin_of = [], []
    for leaf, row in zip(leaves[len(labels) :], similarity[len(labels) :, : len(labels)], strict=True):
        twin = next(at for at, label in enumerate(labels) if leaf.label.startswith(label.lower()))
        twin_of.append(twin)
        others = np.flatnonzero(scripts != scripts[twin])
        own, twins = row[others], similarity[twin, others]
        rows.append(
            {
                "language": labels[twin],
                "nearest": labels[row.argmax()],
                "own_script": bool(scripts[row.argmax()] == scripts[twin]),
                "same_neighbour": bool(scripts[others[own.argmax()]] == scripts[others[twins.argmax()]]),
                "correlation": float(np.corrcoef(own, twins)[0, 1]),
            }
        )
    apart = scripts[twin_of][:, None] != scripts[twin_of]
    excess = similarity[len(labels) :, len(labels) :] - similarity[np.ix_(twin_of, twin_of)]
    return {
        "checked": len(rows),
        "own_script": sum(row["own_script"] is True for row in rows),
        "same_neighbour": sum(row["same_neighbour"] is True for row in rows),
        "median_correlation": float(pd.DataFrame(rows).correlation.median()),
        "excess_between_typeset": float(excess[apart].mean()),
        "languages": rows,
    }


def speed(encoder: Encoder, images: pd.DataFrame, progress: Progress = silent) -> dict[str, float]:
    """The whole matrix from encoded images, against both images of every sampled pair through the network.

    The pairs are timed on ready glyphs, so they are charged no decoding or preparation. All of them would
    take many minutes: one cell's worth is timed after each source, under the same load, and scaled up.
    """
    rng, scripts, once, pairwise = np.random.default_rng(0), [], 0.0, 0.0
    sources = images.groupby("source")
    for name, rows in sources:
        started = time.perf_counter()
        digit_set = DigitSet(tuple(rows.digit), tuple(map(decode, rows.image)))
        scripts.append(embed_script(Source(name, name, name), digit_set, encoder))
        once += time.perf_counter() - started

        glyphs = rng.choice(clean_glyphs(digit_set.pictures), (2, len(DIGITS) * TIMED_PAIRS))
        started = time.perf_counter()
        (embed(encoder, glyphs[0]) * embed(encoder, glyphs[1])).sum(1).mean()
        pairwise += time.perf_counter() - started
        progress(len(scripts), sources.ngroups)

    started = time.perf_counter()
    method = Cosines(tuple(scripts))
    over_digits(pool(method.means(), leaves_of(method, "source")))
    once += time.perf_counter() - started
    pairs = TIMED_PAIRS * sum(
        np.count_nonzero(one.counts * other.counts) for one, other in combinations(scripts, 2)
    )
    timed = len(scripts) * len(DIGITS) * TIMED_PAIRS
    pairwise *= pairs / timed
    return {
        "images": len(images),
        "seconds": once,
        "pairs": int(pairs),
        "pairs_timed": timed,
        "pairwise_seconds": pairwise,
        "ratio": pairwise / once,
    }


def _stand_in_images(typeset: Path) -> pd.DataFrame:
    return pd.read_parquet(typeset, filters=[("source", "in", STAND_INS)])


def _script(source: Source) -> str:
    """Persian digits count as Arabic ones. The sources' own labels already join the other variants."""
    return source.script.removeprefix("Extended ")
