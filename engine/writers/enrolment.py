"""From a writer's files to samples that are ready to store, and from a stored sample to a new model's."""

import hashlib
import unicodedata
import uuid
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from engine.errors import InktraceError
from engine.ink.files import File
from engine.ink.read import Document
from engine.progress import Progress
from engine.store.galleries import Embedded, Sample
from engine.writers.model import Model
from engine.writers.packing import pack_inks, unpack_inks
from engine.writers.pages import BlankPageError, Leaf, Page, Unread, each_page, find_page

MAX_NAME = 200


@dataclass(frozen=True)
class Enrolment:
    """How many of a writer's pages were new, how many were there already, and what could not be used."""

    writer: str
    added: int = 0
    repeated: int = 0
    words: int = 0
    problems: tuple[str, ...] = ()

    @property
    def enrolled(self) -> bool:
        return self.added + self.repeated > 0


@dataclass
class Intake:
    """All that a writer's enrolment will store, gathered first so that one transaction can store it."""

    writer: str
    samples: list[Embedded] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    repeated: int = 0
    problems: list[str] = field(default_factory=list)

    def take(self, document: Document, sample: Embedded) -> None:
        self.samples.append(sample)
        self.files[document.digest] = document.data

    def size(self) -> int:
        prepared = sum(len(sample.inks) + sample.vectors.nbytes for sample in self.samples)
        return prepared + sum(map(len, self.files.values()))


def clean_name(name: str) -> str:
    """A writer's or a gallery's name: any text, less the differences that nobody can see."""
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not name or len(name) > MAX_NAME:
        raise InktraceError(f"A name needs from 1 to {MAX_NAME} characters.")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise InktraceError(f"The name {name!r} has characters that can't be shown.")
    return name


def folder_writer(folder: str, files: Sequence[File]) -> str:
    """The writer that a subfolder stands for. Files that lie in none have no writer."""
    if folder:
        return clean_name(folder)
    files[0].read()  # A missing folder or a damaged zip has a better explanation than this.
    others = f" and {len(files) - 1} more" if len(files) > 1 else ""
    raise InktraceError(f"{files[0].name}{others}: not in a writer's subfolder, and no writer was named")


def take_files(
    model: Model, writer: str, files: Sequence[File], held: Collection[tuple[str, int]], progress: Progress
) -> Intake:
    """Embed every page but those `held` already, each a digest and a number.

    A blank page is a problem only in a file with no writing at all: scanners add the backs of sheets.
    """

    def work(leaf: Leaf) -> tuple[Document, Embedded | InktraceError | None]:
        if (leaf.document.digest, leaf.number) in held:
            return leaf.document, None
        try:
            return leaf.document, embed_page(model, writer, find_page(leaf.document, leaf.number))
        except InktraceError as error:
            return leaf.document, error

    intake = Intake(writer)
    blank: dict[str, str] = {}
    for result in each_page(work, files, progress):
        match result:
            case Unread(_, error):
                intake.problems.append(error)
            case document, Embedded() as sample:
                intake.take(document, sample)
            case document, BlankPageError() as blank_page:
                blank.setdefault(document.digest, str(blank_page))
            case _, None:
                intake.repeated += 1
            case _, damaged:
                intake.problems.append(str(damaged))
    written = intake.files.keys() | {digest for digest, _ in held}
    intake.problems += [problem for digest, problem in blank.items() if digest not in written]
    return intake


def embed_page(model: Model, writer: str, page: Page) -> Embedded:
    inks = [word.ink for word in page.writing.words]
    packed = pack_inks(inks)
    sample = Sample(
        id=uuid.uuid4().hex,
        writer=writer,
        name=storable(page.document.name),
        digest=page.document.digest,
        page=page.number,
        words=len(inks),
        marks=hashlib.sha256(packed).hexdigest() if page.marked else "",
        added=now(),
    )
    return Embedded(sample, model.hash, packed, model.embed_known(inks))


def embed_again(model: Model, old: Embedded, original: Document) -> Embedded:
    """From the original, unless the user chose the words, or today's segmenter finds none there."""
    inks = unpack_inks(old.inks)
    if not old.sample.marked:
        with suppress(InktraceError):
            inks = [word.ink for word in find_page(original, old.sample.page).writing.words]
    return Embedded(old.sample, model.hash, pack_inks(inks), model.embed_known(inks))


def storable(file_name: str) -> str:
    """A file's name may hold bytes that are no text, and the database takes only text."""
    return file_name.encode(errors="replace").decode()


def now() -> datetime:
    """In UTC, with no zone attached, as the database keeps it."""
    return datetime.now(UTC).replace(tzinfo=None)
