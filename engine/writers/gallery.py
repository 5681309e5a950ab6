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
from engine.scoring.index import Index
from engine.scoring.model import Model, default_model
from engine.store import Workspace, galleries, identifications
from engine.store.files import Staging
from engine.store.galleries import Sample
from engine.writers.answer import Identification, identify
from engine.writers.enrolment import (
    Enrolment,
    Intake,
    check_one_writer,
    clean_name,
    embed_page,
    folder_writer,
    take_files,
    taken_pages,
)
from engine.writers.packing import unpack_inks, unpack_vectors
from engine.writers.pages import Page, embed_pages
from engine.writers.upkeep import LiveRoster

# About two lines of writing. Five words are enough to be recognised, but far less often.
ENOUGH_WORDS = 15
DEMO_PREFIX = "demo-"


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

    @classmethod
    def create(cls, name: str, workspace: Workspace | None = None) -> "Gallery":
        """A new, empty gallery. A name that is taken is an error."""
        gallery = cls(name, workspace)
        if gallery.name.startswith(DEMO_PREFIX):
            raise InktraceError(f"Names that start with {DEMO_PREFIX} are the demos'. Choose another.")
        with gallery._changing() as db:
            for taken in ["default", *galleries.names(db)]:
                if taken.casefold() == gallery.name.casefold():
                    raise InktraceError(f"There is a gallery named {taken} already. Choose another name.")
            galleries.touch(db, gallery.name)
        return gallery

    def refresh(self, progress: Progress = silent) -> int:
        """Take in what others have changed. Returns how many samples it read again, for a new model."""
        return self._live.refresh(progress)

    @property
    def roster(self) -> Index:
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
        one_writer: bool = False,
    ) -> Enrolment:
        """Add files, folders or zips to a writer, who may be new.

        All or nothing: one unusable file raises an error and stores none, unless `skip_bad` is set.
        A folder or zip with several subfolders raises `SeveralFoldersError`, unless `one_writer` is.
        """
        writer, files = clean_name(writer), list_files(sources)
        if not one_writer:
            check_one_writer(writer, files)
        enrolment = self._enrol_files(writer, files, progress, skip_bad)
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

    def enrol_pages(self, writer: str, pages: Iterable[Page]) -> Enrolment:
        """Add pages whose writing has been found already. The user's marks outlast a change of model."""
        writer = clean_name(writer)
        with self.workspace.staging() as staged:
            samples = list(in_parallel(partial(embed_page, self.model, staged, writer), pages))
            enrolment = self._store(Intake(writer, samples), staged)
        if enrolment.problems:
            raise InktraceError("\n".join(enrolment.problems))
        return enrolment

    def writers(self) -> list[Writer]:
        with self.workspace.connect() as db:
            rows = galleries.writers(db, self.name)
        return sorted((Writer(*row) for row in rows), key=lambda writer: natural_order(writer.name))

    def samples(self, writer: str) -> list[Sample]:
        with self.workspace.connect() as db:
            return self._samples_of(db, writer)

    def noted(self) -> list[Sample]:
        """The samples that could not be read again under a new model. Each has its earlier words."""
        with self.workspace.connect() as db:
            return galleries.noted(db, self.name)

    def words(self, writer: str) -> KnownWords:
        self.refresh()
        read = self.workspace.files.read
        with self.workspace.connect() as db:
            known = self._samples_of(db, writer)
            return KnownWords(
                [ink for one in known for ink in unpack_inks(read(one.inks))],
                np.concatenate([unpack_vectors(read(one.vectors)) for one in known]),
                [one for one in known for _ in range(one.words)],
            )

    def original(self, sample: Sample) -> Document:
        """The file that a sample came from, byte for byte."""
        with self.workspace.connect() as db:
            if not galleries.of_files(db, None, [sample.digest]):
                raise InktraceError("That sample has been erased.")
            if sample.note == galleries.NO_ORIGINAL:
                raise InktraceError(f"{sample.name}: {sample.note}. Only its words are kept.")
            return Document(sample.name, self.workspace.files.read(sample.digest))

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
            gone = galleries.by_id(db, self.name, wanted)
            if missing := wanted - {sample.id for sample in gone}:
                raise InktraceError(f"The gallery {self.name} has no sample {min(missing)}.")
            self._erase(db, gone)

    def delete(self) -> None:
        """Erase the whole gallery, and its history. Other galleries keep theirs."""
        with self._changing(erase=True) as db:
            identifications.clear(db, self.name)
            galleries.remove(db, self.name, galleries.samples(db, self.name))
            galleries.delete(db, self.name)

    def _answer(self, writings: Sequence[Writing], vectors: Array | None = None) -> Identification:
        with one_blas_thread():
            return identify(self.model, self.roster, writings, vectors)

    def _enrol_files(self, writer: str, files: list[File], progress: Progress, skip_bad: bool) -> Enrolment:
        with self.workspace.connect() as db:
            held = galleries.samples(db, self.name, writer)
        with self.workspace.staging() as staged:
            intake = take_files(self.model, staged, writer, files, held, progress)
            return self._store(intake, staged, skip_bad)

    def _store(self, intake: Intake, staged: Staging, skip_bad: bool = False) -> Enrolment:
        problems, free, new = intake.problems, intake.samples, []
        if intake.samples and (skip_bad or not problems):
            with self._changing(staged) as db:
                held = galleries.of_files(db, self.name, {one.digest for one in intake.samples})
                taken = taken_pages(intake.samples, held, staged, self.workspace.files)
                problems, free = [*problems, *taken.values()], [one for one in free if one.id not in taken]
                if free and (skip_bad or not taken):
                    new = galleries.add(db, self.name, free)
        if problems and not skip_bad:
            return Enrolment(intake.writer, problems=tuple(problems))
        repeated = intake.repeated + len(free) - len(new)
        return Enrolment(intake.writer, len(new), repeated, sum(one.words for one in new), tuple(problems))

    def _move(self, source: str, into: str, merging: bool) -> None:
        with self._changing(history=True) as db:
            self._samples_of(db, source)
            if source == into:
                return
            if merging:
                self._samples_of(db, into)
            elif galleries.samples(db, self.name, into):
                raise InktraceError(f"There is a writer named {into} already. To join them, merge.")
            galleries.move(db, self.name, source, into)
            identifications.follow_writer(db, self.name, source, into)

    def _erase(self, db: DuckDBPyConnection, gone: Sequence[Sample]) -> None:
        galleries.remove(db, self.name, gone)
        pages = {(sample.digest, sample.page) for sample in gone}
        identifications.forget_pages(db, self.name, pages)
        # Other galleries' answers about a page go only once no gallery has it.
        held = galleries.of_files(db, None, {digest for digest, _ in pages})
        identifications.forget_pages(db, None, pages - {(sample.digest, sample.page) for sample in held})
        writers = galleries.absent(db, self.name, {sample.writer for sample in gone})
        identifications.forget_writers(db, self.name, writers)

    def _samples_of(self, db: DuckDBPyConnection, writer: str) -> list[Sample]:
        if samples := galleries.samples(db, self.name, clean_name(writer)):
            return samples
        raise InktraceError(f"The gallery {self.name} has no writer named {writer}.")

    @contextmanager
    def _changing(
        self, adding: Staging | None = None, history: bool = False, erase: bool = False
    ) -> Iterator[DuckDBPyConnection]:
        tables = (*galleries.TABLES, "identifications") if history else galleries.TABLES
        with self.workspace.erase() if erase else self.workspace.change(*tables, adding=adding) as db:
            yield db
            self.workspace.restamp()
        self._live.follow()
