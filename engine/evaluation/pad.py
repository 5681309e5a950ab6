"""The demo's drawing pad: a visitor joins a few scanned hands with five words, and friends try to pass."""

from collections import defaultdict
from typing import Any

import numpy as np

from engine.data.catalogue import locate, read_strokes
from engine.data.pens import on_the_pad
from engine.evaluation.measures import Figures
from engine.evaluation.specimens import answers_to, by_writer, embedded, read_pictures
from engine.evaluation.words import FEW_WORDS
from engine.scoring.model import Model
from engine.training.corpus import Role, cut_samples, samples_for

# The demo's scanned hands and the words of each; and the words that each visitor is asked about.
SCANNED, THEIR_WORDS, ASKED = 8, 16, 10


def measure_pad(model: Model, role: Role = "test") -> Figures:
    """The pad asks for long words, so each tablet writer's longest are drawn in its pen."""
    scanned = defaultdict(list)
    for cut in cut_samples(samples_for(role, "iam-words")):
        scanned[cut.writer].append(cut)
    gallery = by_writer(
        embedded(model, (cut for own in [*scanned.values()][:SCANNED] for cut in own[:THEIR_WORDS]))
    )
    rows: dict[str, dict[str, list[dict[str, Any]]]] = {
        sample.writer: defaultdict(list) for sample in samples_for(role, "vnondb-strokes")
    }
    for row in sorted(read_strokes(locate("vnondb-strokes")), key=lambda row: -len(row["text"] or "")):
        rows.get(row["writer"], defaultdict(list))[row["split"]].append(row)
    known, asked = (
        read_pictures(
            (row for own in rows.values() for row in own[split][:count]),
            lambda row: (row["writer"], on_the_pad(row["x"], row["y"])),
        )
        for split, count in (("train", FEW_WORDS), ("test", ASKED))
    )
    probes = embedded(model, asked, quick=True)
    own: list[bool] = []
    friends: list[bool] = []
    for visitor, words in by_writer(embedded(model, known)).items():
        for answer, probe in zip(answers_to(model, gallery | {visitor: words}, probes), probes, strict=True):
            passed = bool(answer and answer.verdict == "match" and answer.ranking[0].writer == visitor)
            (own if probe.writer == visitor else friends).append(passed)
    return {"pad_visitor_matched": float(np.mean(own)), "pad_friends_matched": float(np.mean(friends))}
