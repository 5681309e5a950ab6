"""The hands on a page: linkage on the ratios between its lines, and an answer for each hand."""

from dataclasses import dataclass

import numpy as np

from engine.scoring.embeddings import template
from engine.scoring.index import Index
from engine.scoring.model import Model
from engine.writers.answer import Answer, Identification, judge
from engine.writers.linkage import NEAREST, cut_tree, hand_distances, hand_tree

# Most pages are in one hand, so lines part only where two writers are on average ten times as likely.
OTHER_HAND = NEAREST + 1


@dataclass(frozen=True)
class Hand:
    """`words` are places among an identification's words, and `lines` among its lines, both from 0."""

    answer: Answer
    words: tuple[int, ...]
    lines: tuple[int, ...]

    @property
    def writer(self) -> str | None:
        return self.answer.ranking[0].writer if self.answer.verdict == "match" else None


def hands_of(model: Model, index: Index, result: Identification) -> list[Hand]:
    """The hand with most lines first. Writing in one hand has the whole's own answer."""
    places = [(page, word.line) for page, writing in enumerate(result.writings) for word in writing.words]
    lines = np.unique(places, axis=0, return_inverse=True)[1].ravel()
    templates = [template(result.vectors[lines == line]) for line in range(lines.max() + 1)]
    of_line = cut_tree(hand_tree(hand_distances(model, templates)), OTHER_HAND) if len(templates) > 1 else [1]
    groups = [np.flatnonzero(np.take(of_line, lines) == number) for number in range(1, max(of_line) + 1)]
    answers = judge(model, index, [result.vectors[words] for words in groups]) if groups[1:] else [result]
    return [
        Hand(answer, tuple(words.tolist()), tuple(np.unique(lines[words]).tolist()))
        for answer, words in zip(answers, groups, strict=True)
    ]
