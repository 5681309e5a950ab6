"""Demo galleries: synthetic hands that need no download, and a few writers from each data set at hand."""

import threading
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from engine.arrays import Grey
from engine.data.samples import Sample
from engine.data.synthetic import draw_lines, draw_page, draw_word, hand_name
from engine.errors import InktraceError
from engine.ink.read import Document, decode, load
from engine.parallel import in_parallel
from engine.places import data_folder
from engine.progress import Progress, silent
from engine.store import galleries
from engine.writers.enrolment import embed_page
from engine.writers.gallery import DEMO_PREFIX, Gallery
from engine.writers.pages import find_page

SYNTHETIC = f"{DEMO_PREFIX}synthetic"

# Few enough words to be enrolled while the browser loads its first screen.
_SYNTHETIC_WRITERS = 6
_REAL_WRITERS = 8
_SAMPLES_EACH = 16
_EXAMPLES = 7
# In pixels.
_GAP, _LARGEST_WORD = 50, 1100

# The server starts on the first demo before a page asks for it, and the page must not do it again.
_loading, _filling = threading.Lock(), threading.Lock()


@dataclass(frozen=True)
class Example:
    """Something to try. None of it is enrolled. `truth` says who really wrote it."""

    document: Document
    label: str
    truth: str


@dataclass(frozen=True)
class Demo:
    about: str
    known: tuple[tuple[str, Document], ...]
    examples: tuple[Example, ...]


def demo_names() -> list[str]:
    """The best first: IAM, which the model is measured on, then other real writing, then the synthetic."""
    if not data_folder().is_dir():
        return [SYNTHETIC]
    from engine.data.catalogue import available

    sets = sorted(available(), key=lambda name: (name != "iam-words", "dhsd" not in name.lower()))
    return [*(DEMO_PREFIX + name for name in sets if DEMO_PREFIX + name != SYNTHETIC), SYNTHETIC]


def is_demo(name: str) -> bool:
    return name.startswith(DEMO_PREFIX)


def demo_title(name: str) -> str:
    return "Demo: synthetic hands" if name == SYNTHETIC else f"Demo: {name.removeprefix(DEMO_PREFIX)}"


def load_demo(name: str) -> Demo:
    with _loading:
        return _load(name, data_folder())


def fill_demo(gallery: Gallery, progress: Progress = silent) -> None:
    """Enrol the demo of the gallery's name, whole or not at all, unless the gallery has writers already."""

    def embed(known: tuple[str, Document]) -> galleries.Sample | None:
        try:
            return embed_page(gallery.model, staged, known[0], find_page(known[1], 1))
        except InktraceError:  # Public data sets hold a few blank or broken pictures.
            return None

    with _filling:
        if len(gallery.roster):
            return
        known, samples = load_demo(gallery.name).known, []
        with gallery.workspace.staging() as staged:
            for sample in in_parallel(embed, known):
                samples.append(sample)
                progress(len(samples), len(known))
            with gallery.workspace.change(*galleries.TABLES, adding=staged) as db:
                galleries.add(db, gallery.name, list(filter(None, samples)))
                gallery.workspace.restamp()


@lru_cache(maxsize=4)
def _load(name: str, folder: Path) -> Demo:
    return _synthetic_demo() if name == SYNTHETIC else _real_demo(name.removeprefix(DEMO_PREFIX))


def _synthetic_demo() -> Demo:
    hands = range(_SYNTHETIC_WRITERS)
    known = [(hand_name(hand), _png("page", draw_page(hand, 0, lines=4, words_per_line=4))) for hand in hands]
    examples = [
        Example(_png(text, draw_word(hand, text, 1)), "Word", hand_name(hand))
        for hand, text in enumerate(["wonderful", "handwriting", "afternoon", "telegraph"])
    ]
    mixed = f"{hand_name(5)}, with a last line by {hand_name(1)}"
    examples += [
        Example(_png("line", draw_page(4, 1, lines=1, words_per_line=4)), "Line", hand_name(4)),
        Example(_png("page", draw_page(3, 1, lines=5)), "Page", hand_name(3)),
        Example(_png("two-hands", draw_lines([5, 5, 5, 5, 1], 1)), "Two hands", mixed),
        Example(_png("stranger", draw_page(10, 1, lines=3, words_per_line=4)), "Stranger", "nobody enrolled"),
    ]
    about = "Synthetic hands, drawn from handwriting fonts. They are easier to tell apart than people's."
    return Demo(about, tuple(known), tuple(examples))


def _real_demo(source: str) -> Demo:
    from engine.data.catalogue import locate, read_samples
    from engine.data.layouts import read_layout
    from engine.training.corpus import HELD_OUT, writer_roles

    # `read_samples` would decode all of a folder's pictures to check them, and the demo needs few.
    samples = read_layout(path) if (path := locate(source)).is_dir() else read_samples(source)
    roles = writer_roles(samples, 0, HELD_OUT.get(source, 0))
    unseen = [sample for sample in samples if roles[sample.writer] == "test"]
    hands: dict[str, list[Sample]] = defaultdict(list)
    for sample in unseen or samples:
        hands[sample.writer].append(sample)
    if not hands:
        raise InktraceError(f"The data set {source} has no samples.")
    # Those with the most writing. The one after the last is left out, to be the stranger.
    chosen = sorted(hands, key=lambda writer: -len(hands[writer]))[: _REAL_WRITERS + 1]
    halves = {writer: _split(hands[writer]) for writer in chosen}
    enrolled = chosen[:_REAL_WRITERS]
    examples = [
        Example(halves[writer][1], f"Sample {number}", writer)
        for number, writer in enumerate(enrolled[:_EXAMPLES], 1)
    ]
    examples += [
        Example(_pasted(halves[writer][0]), "Stranger", "nobody enrolled")
        for writer in chosen[_REAL_WRITERS:]
    ]
    standing = "whom the model never saw" if unseen else "whom the model may have been trained on"
    about = f"Real writers from {source}, {standing}. None of the samples is enrolled."
    known = tuple((writer, document) for writer in enrolled for document in halves[writer][0])
    return Demo(about, known, tuple(examples))


def _split(samples: list[Sample]) -> tuple[list[Document], Document]:
    """One writer's writing to enrol, and a piece to ask about. A lone page is cut in two."""
    if len(samples) == 1:
        page = decode(samples[0].image)
        top, bottom = page[: len(page) // 2], page[len(page) // 2 :]
        return [_png(f"{samples[0].id}-top", top)], _png(f"{samples[0].id}-bottom", bottom)
    [asked] = _longest([sample for sample in samples if sample.split == "test"] or samples, 1)
    others = [sample for sample in samples if sample is not asked]
    known = _longest([sample for sample in others if sample.split == "train"] or others, _SAMPLES_EACH)
    return [Document(sample.id, sample.image) for sample in known], Document(asked.id, asked.image)


def _pasted(documents: list[Document]) -> Document:
    """Words in rows, as a page. One word seldom shows that its writer is nobody enrolled."""
    pictures = [decode(document.data) for document in documents]
    height, width = (max(picture.shape[axis] for picture in pictures) for axis in (0, 1))
    height, width = height + _GAP, width + _GAP
    if max(height, width) > _LARGEST_WORD:
        return documents[0]
    page = np.full((height * -(-len(pictures) // 4) + _GAP, 4 * width + _GAP), 255, np.uint8)
    for start in range(0, len(pictures), 4):
        left = _GAP
        for picture in pictures[start : start + 4]:
            top = start // 4 * height + (height + _GAP - len(picture)) // 2
            page[top : top + len(picture), left : left + picture.shape[1]] = picture
            left += picture.shape[1] + _GAP
    return _png("stranger", page)


def _longest(samples: Iterable[Sample], count: int) -> list[Sample]:
    return sorted(samples, key=lambda sample: -len(sample.text or ""))[:count]


def _png(name: str, grey: Grey) -> Document:
    return replace(load(grey), name=f"{name}.png")
