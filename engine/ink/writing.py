"""The one preparation of handwriting, for training, evaluation, the CLI and the dashboard."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from engine.arrays import Grey, Ink
from engine.errors import InktraceError
from engine.ink.clean import lift_ink

Box = tuple[int, int, int, int]
"""Left, top, width and height, in pixels."""

Kind = Literal["word", "line", "page"]


@dataclass(frozen=True, eq=False)
class Word:
    """A word, or a piece of writing about as long as one. `box` lies in its `Writing.image`."""

    box: Box
    line: int
    ink: Ink


@dataclass(frozen=True, eq=False)
class Writing:
    """A picture as it is shown to the user, straightened, with its words in reading order."""

    image: Grey
    words: tuple[Word, ...]
    kind: Kind

    def keeping(self, indices: Iterable[int]) -> "Writing":
        """The same picture with only these of its words."""
        words = tuple(self.words[index] for index in sorted(set(indices)))
        if not words:
            raise InktraceError("Every word is left out. Keep at least one.")
        return replace(self, words=words)


def find_writing(grey: Grey) -> Writing:
    """Find the words in a picture of a word, a line or a page."""
    height, width = grey.shape
    return Writing(grey, (Word((0, 0, width, height), 0, lift_ink(grey)),), "word")
