"""What is found about a page. The screen and the report both draw from this, so they can't disagree."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Array, Ink, spaced
from engine.errors import InktraceError
from engine.ink.clean import on_paper
from engine.ink.files import list_files
from engine.ink.read import Document, Source
from engine.progress import Progress, silent
from engine.writers.answer import Answer, Identification, attribute
from engine.writers.evidence import closest, painted
from engine.writers.exhibits import Exhibit, exhibit, inks_of
from engine.writers.gallery import Gallery, KnownWords
from engine.writers.hands import Hand, hands_of
from engine.writers.pages import BlankPageError, Unread, each_page, find_page

EVIDENCE_WORDS = 6


@dataclass(frozen=True, eq=False)
class Finding:
    """One page's own answer. It holds no picture of the whole page, so a case may have hundreds."""

    exhibit: Exhibit
    answer: Answer | None = None
    """None for a page with no handwriting, or one that can't be read."""
    vectors: Array | None = None
    """An embedding for each of the exhibit's inks."""
    hands: tuple[Hand, ...] = ()

    @property
    def word_writers(self) -> list[str | None]:
        """The likeliest writer of each word's hand, or None for nobody enrolled."""
        named = {word: hand.answer.likeliest for hand in self.hands for word in hand.words}
        return [first.writer if (first := named[word]) else None for word in range(len(named))]


@dataclass(frozen=True, eq=False)
class Evidence:
    """Questioned words, each coloured by its support for a writer, and that writer's closest words."""

    questioned: list[Array]
    known: list[Array]


def finding_of(gallery: Gallery, page: Exhibit, result: Identification) -> Finding:
    """`result` is the gallery's answer for the page's words."""
    hands = tuple(
        Hand(_bare(hand.answer), hand.words, hand.lines)
        for hand in hands_of(gallery.model, gallery.roster, result)
    )
    return Finding(page, _bare(result), result.vectors, hands)


def answer_page(gallery: Gallery, document: Document, number: int) -> tuple[Finding, Identification | None]:
    """A whole page as it is read. One that is blank or damaged has no answer, and its exhibit says why."""
    try:
        writing = find_page(document, number).writing
    except InktraceError as error:
        problem = (
            "" if isinstance(error, BlankPageError) else str(error).replace(document.name, document.label)
        )
        return Finding(Exhibit(document.label, document.digest, number, problem=problem)), None
    result = gallery.identify_writings([writing])
    return finding_of(gallery, exhibit(document, number, writing), result), result


def find_all(
    gallery: Gallery, sources: Source | Iterable[Source], progress: Progress = silent
) -> list[Finding]:
    """Every page of these files or folders, of which at least one must have handwriting."""
    files, findings = list_files(sources), []
    for result in each_page(
        lambda leaf: answer_page(gallery, leaf.document, leaf.number)[0], files, progress
    ):
        if isinstance(result, Unread):
            raise InktraceError(result.error)
        findings.append(result)
    if not any(finding.answer for finding in findings):
        find_page(files[0].read(), 1)  # Raises, with the cause.
    return findings


def as_one_hand(gallery: Gallery, findings: Sequence[Finding]) -> Answer:
    """The answer for all the pages' words together."""
    answers = [finding.answer for finding in findings if finding.answer]
    if len(answers) == 1:
        return answers[0]
    inks, vectors = words_of(findings)
    return attribute(gallery.model, gallery.roster, [inks], [vectors])[0][0]


def words_of(findings: Sequence[Finding], writer: str | None = None) -> tuple[list[Ink], Array]:
    """All the words and their embeddings, or only those of the hands that are likeliest this writer's."""
    inks = inks_of(finding.exhibit for finding in findings)
    vectors = np.concatenate([finding.vectors for finding in findings if finding.vectors is not None])
    names = (name for finding in findings for name in finding.word_writers)
    places = [place for place, name in enumerate(names) if writer in (None, name)]
    return [inks[place] for place in places], vectors[places]


def evidence_for(
    gallery: Gallery, writer: str, known: KnownWords, inks: Sequence[Ink], vectors: Array
) -> Evidence:
    """The words come from all over the writing, not the best ones, so that what speaks against shows too."""
    nearest = closest(vectors, known.vectors, EVIDENCE_WORDS)
    return Evidence(
        painted(gallery.model, gallery.roster, spaced(inks, EVIDENCE_WORDS), writer),
        [on_paper(known.inks[place]) for place in nearest],
    )


def _bare(answer: Answer) -> Answer:
    return Answer(answer.verdict, answer.ranking, answer.stranger, answer.reason)
