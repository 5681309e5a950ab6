"""Giving an enrolled sample other words of its page."""

from dataclasses import replace

from engine.errors import InktraceError
from engine.store import galleries
from engine.store.galleries import Sample
from engine.writers.enrolment import embed_page, taken_pages
from engine.writers.gallery import Gallery
from engine.writers.pages import Page


def revise_sample(gallery: Gallery, sample: Sample, page: Page) -> None:
    """The sample keeps its id and its place, and the history stays. Another writer's words are refused."""
    if (page.document.digest, page.number) != (sample.digest, sample.page):
        raise ValueError("a sample can only be given words of its own page")
    workspace = gallery.workspace
    with workspace.staging() as staged:
        new = embed_page(gallery.model, staged, sample.writer, page)
        with workspace.change(*galleries.TABLES, adding=staged) as db:
            if not (found := galleries.by_id(db, gallery.name, [sample.id])):
                raise InktraceError("That sample has been erased.")
            new = replace(new, id=sample.id, name=sample.name, writer=found[0].writer)
            held = galleries.of_files(db, gallery.name, [sample.digest])
            if taken := taken_pages([new], held, staged, workspace.files):
                raise InktraceError(taken[new.id])
            galleries.mark(db, new)
            galleries.replace_readings(db, gallery.name, [new])
            workspace.restamp()
