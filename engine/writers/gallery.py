"""A gallery: the writers that someone knows, kept in the workspace and scored in memory."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np
from duckdb import DuckDBPyConnection

from engine.arrays import Array, Ink
from engine.errors import InktraceError
from engine.ink.files import File, as_list, by_folder, list_files, natural_order
from engine.ink.read import Document, Source, load, page_count
from engine.ink.writing import Writing
from engine.parallel import in_parallel, one_blas_thread
from engine.progress import Progress, silent
from engine.store import Workspace, documents, galleries, identifications
from engine.store.galleries import Sample
from engine.writers.answer import Identification, identify
from engine.writers.enrolment import Enrolment, Intake, clean_name, embed_page, folder_writer, take_files
from engine.writers.model import Model, default_model
from engine.writers.packing import unpack_inks
from engine.writers.pages import Page, embed_pages
from engine.writers.ranking import Roster
from engine.writers.upkeep import LiveRoster

# About two lines of writing. Five words are enough to be recognised, but far less often.
ENOUGH_WORDS = 15


@dataclass(frozen=True)
class Writer:
    name: str
    samples: int
    words: int

    @property
    def scant(self) -> bool:
        """Whether more writing would clearly help."""
        return self.words < ENOUGH_WORDS


@dataclass(frozen=True, eq=False)
class KnownWords:
    """A writer's enrolled words: the ink, the vector (words, D) and the sample of each, in one order."""

    inks: list[Ink]
    vectors: Array
    samples: list[Sample]


def gallery_names(workspace: Workspace | None = None) -> list[str]:
    with (workspace or Workspace()).connect() as db:
        return galleries.names(db)


class Gallery:
    """Threads may share one, and several processes may use the same gallery at once."""

    def __init__(
        self, name: str = "default", workspace: Workspace | None = None, model: Model | None = None
    ) -> None:
        """Reads nothing yet, which suits a caller who only enrols or edits. Others use `open`."""
        self.name = clean_name(name)
        self.workspace = workspace or Workspace()
        self.model = model or default_model()
        self._live = LiveRoster(self.name, self.workspace, self.model)

    @classmethod
    def open(
        cls, name: str = "default", workspace: Workspace | None = None, progress: Progress = silent
    ) -> "Gallery":
        """The gallery, made on first use, and ready to identify."""
        gallery = cls(name, workspace)
        gallery.refresh(progress)
        if not gallery.revision:
            with gallery._changing() as db:
                galleries.touch(db, gallery.name)
        return gallery

    def refresh(self, progress: Progress = silent) -> None:
        """Take in what others have changed. `progress` hears of re-embedding, if the model is new."""
        self._live.refresh(progress)

    @property
    def roster(self) -> Roster:
        self.refresh()
        return self._live.roster

    @property
    def revision(self) -> int:
        """Changes whenever the gallery does; 0 if it does not exist."""
        self.refresh()
        return self._live.revision

    def identify(self, source: Source) -> Identification:
        """Who wrote this file, taken as one hand. Blank pages among others are passed over."""
        writings, vectors = zip(
            *embed_pages(self.model, load(source), self.workspace.cache).values(), strict=True
        )
        return self._answer(writings, np.concatenate(vectors))

    def identify_pages(self, source: Source) -> list[Identification]:
        """A result for each page. A blank page among others has the verdict `none`, and no ranking."""
        document = load(source)
        pages = embed_pages(self.model, document, self.workspace.cache)
        blank = Identification("none", (), 1.0, "The page has no writing.", (), np.empty((0, 0), np.float32))
        return [
            self._answer((pages[number][0],), pages[number][1]) if number in pages else blank
            for number in range(1, page_count(document) + 1)
        ]

    def identify_writings(self, writings: Sequence[Writing]) -> Identification:
        """Who wrote these, found and perhaps marked already, taken as one hand."""
        return self._answer(writings)

    def enrol(
        self,
        writer: str,
        sources: Source | Iterable[Source],
        progress: Progress = silent,
        skip_bad: bool = False,
    ) -> Enrolment:
        """Add files, folders or zips to a writer, who may be new.

        All or nothing: one unusable file raises an error and stores none, unless `skip_bad` is set.
        """
        enrolment = self._enrol_files(clean_name(writer), list_files(sources), progress, skip_bad)
        if not enrolment.enrolled:
            raise InktraceError("\n".join(enrolment.problems) or "There are no files to enrol.")
        return enrolment

    def enrol_folders(
        self, sources: Source | Iterable[Source], progress: Progress = silent, skip_bad: bool = False
    ) -> list[Enrolment]:
        """Enrol each subfolder of some folders or zips as a writer. One who fails stops no other."""
        listed = (by_folder(list_files(source), unwrap=False) for source in as_list(sources))
        groups = [group for folders in listed for group in folders.items()]
        before, total = 0, sum(len(files) for _, files in groups)

        def advance(done: int, pages: int) -> None:
            progress(before + len(files) * done // pages, total)

        enrolments = []
        for folder, files in groups:
            try:
                writer = folder_writer(folder, files)
            except InktraceError as error:
                enrolments.append(Enrolment(folder, problems=(str(error),)))
            else:
                enrolments.append(self._enrol_files(writer, files, advance, skip_bad))
            before += len(files)
        return enrolments

    def enrol_pages(self, writer: str, pages: Sequence[Page]) -> Enrolment:
        """Add pages whose writing has been found already. The user's marks outlast a change of model."""
        intake = Intake(clean_name(writer))
        samples = in_parallel(partial(embed_page, self.model, intake.writer), pages)
        for sample, page in zip(samples, pages, strict=True):
            intake.take(page.document, sample)
        return self._store(intake)

    def writers(self) -> list[Writer]:
        with self.workspace.connect() as db:
            rows = galleries.writers(db, self.name)
        return sorted((Writer(*row) for row in rows), key=lambda writer: natural_order(writer.name))

    def samples(self, writer: str) -> list[Sample]:
        with self.workspace.connect() as db:
            return self._samples_of(db, writer)

    def words(self, writer: str) -> KnownWords:
        self.refresh()
        with self.workspace.connect() as db:
            known = galleries.embedded(db, self._samples_of(db, writer))
        return KnownWords(
            [ink for one in known for ink in unpack_inks(one.inks)],
            np.concatenate([one.vectors for one in known]),
            [one.sample for one in known for _ in one.vectors],
        )

    def original(self, sample: Sample) -> Document:
        """The file that a sample came from, byte for byte."""
        with self.workspace.connect() as db:
            return Document(sample.name, documents.get(db, [sample.digest])[sample.digest])

    def rename(self, old: str, new: str) -> None:
        self._move(clean_name(old), clean_name(new), merging=False)

    def merge(self, source: str, into: str) -> None:
        """Two names turn out to be one hand: `source` goes, and `into` gains their samples."""
        self._move(clean_name(source), clean_name(into), merging=True)

    def remove(self, writer: str) -> None:
        """Erase a writer's files, words, vectors and cached copies, and past answers about their hand."""
        with self._changing(erase=True) as db:
            self._erase(db, self._samples_of(db, writer))

    def remove_samples(self, ids: Iterable[str]) -> None:
        """Erase samples likewise. A writer goes with their last sample."""
        wanted = set(ids)
        with self._changing(erase=True) as db:
            gone = [sample for sample in galleries.samples(db, self.name) if sample.id in wanted]
            if missing := wanted - {sample.id for sample in gone}:
                raise InktraceError(f"The gallery {self.name} has no sample {min(missing)}.")
            self._erase(db, gone)

    def delete(self) -> None:
        """Erase the whole gallery, and its history."""
        with self._changing(erase=True) as db:
            identifications.clear(db, self.name)
            self._erase(db, galleries.samples(db, self.name))
            galleries.delete(db, self.name)

    def _answer(self, writings: Sequence[Writing], vectors: Array | None = None) -> Identification:
        with one_blas_thread():
            return identify(self.model, self.roster, writings, vectors)

    def _enrol_files(self, writer: str, files: list[File], progress: Progress, skip_bad: bool) -> Enrolment:
        with self.workspace.connect() as db:
            held = {
                (one.digest, one.page) for one in galleries.samples(db, self.name, writer) if not one.marked
            }
        intake = take_files(self.model, writer, files, held, progress)
        if intake.problems and not skip_bad:
            return Enrolment(writer, problems=tuple(intake.problems))
        return self._store(intake)

    def _store(self, intake: Intake) -> Enrolment:
        new = []
        if intake.samples:
            with self._changing(adding=intake.size()) as db:
                documents.put(db, intake.files)
                new = galleries.add(db, self.name, intake.samples)
        repeated = intake.repeated + len(intake.samples) - len(new)
        return Enrolment(
            intake.writer, len(new), repeated, sum(one.words for one in new), tuple(intake.problems)
        )

    def _move(self, source: str, into: str, merging: bool) -> None:
        with self._changing() as db:
            self._samples_of(db, source)
            if source == into:
                return
            if merging:
                self._samples_of(db, into)
            elif galleries.samples(db, self.name, into):
                raise InktraceError(f"There is a writer named {into} already. To join them, merge.")
            galleries.move(db, self.name, source, into)
            identifications.rename_writer(db, self.name, source, into)

    def _erase(self, db: DuckDBPyConnection, gone: Sequence[Sample]) -> None:
        galleries.remove(db, self.name, gone)
        identifications.forget_pages(db, [(sample.digest, sample.page) for sample in gone])
        staying = {name for name, _, _ in galleries.writers(db, self.name)}
        identifications.forget_writers(db, self.name, {sample.writer for sample in gone} - staying)
        documents.sweep(db)

    def _samples_of(self, db: DuckDBPyConnection, writer: str) -> list[Sample]:
        if samples := galleries.samples(db, self.name, clean_name(writer)):
            return samples
        raise InktraceError(f"The gallery {self.name} has no writer named {writer}.")

    @contextmanager
    def _changing(self, adding: int = 0, erase: bool = False) -> Iterator[DuckDBPyConnection]:
        with self.workspace.erase() if erase else self.workspace.connect(adding) as db:
            yield db
            self.workspace.restamp()
        self._live.follow()
