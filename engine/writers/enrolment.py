"""From a writer's files to samples that are ready to store, and from a stored sample to a new model's."""

import unicodedata
import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from engine.arrays import Ink
from engine.errors import InktraceError
from engine.ink.files import File, by_folder
from engine.ink.read import Document
from engine.progress import Progress
from engine.scoring.model import Model
from engine.store.files import Files, Staging
from engine.store.galleries import NO_ORIGINAL, Sample
from engine.writers.packing import pack_inks, pack_vectors, unpack_inks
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
    """A writer's new samples, gathered first so that one transaction can store them."""

    writer: str
    samples: list[Sample] = field(default_factory=list)
    repeated: int = 0
    problems: list[str] = field(default_factory=list)


class SeveralFoldersError(InktraceError):
    """One name was given for what looks like a folder for each of several writers."""

    def __init__(self, writer: str, folders: Sequence[str]) -> None:
        self.folders = tuple(folders)
        listed = ", ".join(folders[:4]) + (", …" if folders[4:] else "")
        self.finding = f"These files lie in {len(folders):,} folders ({listed}), as several writers' would."
        super().__init__(
            f"{self.finding} Give no name, to enrol each folder as a writer. If {writer} wrote them all, "
            "say so with --one-writer, or in Python with one_writer=True."
        )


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


def check_one_writer(writer: str, files: Sequence[File]) -> None:
    if len(folders := [name for name in by_folder(files) if name]) > 1:
        raise SeveralFoldersError(writer, folders)


def take_files(
    model: Model,
    staged: Staging,
    writer: str,
    files: Sequence[File],
    held: Sequence[Sample],
    progress: Progress,
) -> Intake:
    """Embed every page but those of the samples that the writer has `held` already.

    A blank page is a problem only in a file with no writing at all: scanners add the backs of sheets.
    """
    whole = {(one.digest, one.page) for one in held if not one.marked}
    # A file of lines marks its page, and a new model would cut other words from the same lines.
    known = {(one.digest, one.page) for one in held}

    def work(leaf: Leaf) -> tuple[str, Sample | InktraceError | None]:
        digest = leaf.document.digest
        if (digest, leaf.number) in (known if leaf.document.sidecar else whole):
            return digest, None
        try:
            return digest, embed_page(model, staged, writer, find_page(leaf.document, leaf.number))
        except InktraceError as error:
            return digest, error

    intake = Intake(writer)
    blank: dict[str, str] = {}
    for result in each_page(work, files, progress):
        match result:
            case Unread(_, error):
                intake.problems.append(error)
            case _, Sample() as sample:
                intake.samples.append(sample)
            case digest, BlankPageError() as blank_page:
                blank.setdefault(digest, str(blank_page))
            case _, None:
                intake.repeated += 1
            case _, damaged:
                intake.problems.append(str(damaged))
    written = {sample.digest for sample in [*intake.samples, *held]}
    intake.problems += [problem for digest, problem in blank.items() if digest not in written]
    return intake


def embed_page(model: Model, staged: Staging, writer: str, page: Page) -> Sample:
    """The sample's three files are staged: its original, its words' ink and their embeddings."""
    inks = [word.ink for word in page.writing.words]
    packed = staged.put(pack_inks(inks))
    return Sample(
        id=uuid.uuid4().hex,
        writer=writer,
        name=storable(page.document.name),
        label=storable(page.document.label),
        digest=staged.put(page.document.data, page.document.digest),
        page=page.number,
        words=len(inks),
        marks=packed if page.marked else "",
        added=now(),
        model=model.hash,
        inks=packed,
        vectors=staged.put(pack_vectors(model.embed(inks))),
    )


def read_again(
    model: Model, staged: Staging, read: Callable[[str], bytes], old: Sample, original: Document | None
) -> Sample:
    """The sample under this model. Where its page can't be read again, its earlier words stand, with a note.

    So do the words that a user chose, with none. `read` gives a stored file by its digest.
    """
    inks: list[Ink] = []
    note = "" if original else NO_ORIGINAL
    if original and not old.marked:
        try:
            inks = [word.ink for word in find_page(original, old.page).writing.words]
        except BlankPageError:
            note = "no handwriting is found in it now"
        except Exception as error:  # Even a fault of ours on one page must not shut the whole gallery.
            note = f"it can't be read now ({error})"
    inks = inks or unpack_inks(read(old.inks))
    packed, vectors = staged.put(pack_inks(inks)), staged.put(pack_vectors(model.embed(inks)))
    return replace(old, words=len(inks), model=model.hash, inks=packed, vectors=vectors, note=storable(note))


def taken_pages(
    new: Iterable[Sample], held: Iterable[Sample], staged: Staging, files: Files
) -> dict[str, str]:
    """By its id, the problem of each new sample whose writing another writer has.

    A page in two hands may go to two writers, if the user chose other words of it for each.
    """

    def overlap(one: Sample, other: Sample) -> bool:
        if not (one.marked and other.marked):
            return True
        ours = {ink.tobytes() for ink in unpack_inks(staged.read(one.inks))}
        return any(ink.tobytes() in ours for ink in unpack_inks(files.read(other.inks)))

    pages: dict[tuple[str, int], list[Sample]] = {}
    for other in held:
        pages.setdefault((other.digest, other.page), []).append(other)
    return {
        one.id: f"{place_of(one)}: this writing is enrolled for {other.writer} already, and one hand can't "
        f"be two writers'. If {other.writer} did not write it, remove that sample first."
        for one in new
        for other in pages.get((one.digest, one.page), ())
        if other.writer != one.writer and overlap(one, other)
    }


def place_of(sample: Sample) -> str:
    return f"{sample.name}, page {sample.page}" if sample.page > 1 else sample.name


def storable(file_name: str) -> str:
    """A file's name may hold bytes that are no text, and the database takes only text."""
    return file_name.encode(errors="replace").decode()


def now() -> datetime:
    """In UTC, with no zone attached, as the database keeps it."""
    return datetime.now(UTC).replace(tzinfo=None)
