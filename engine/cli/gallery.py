"""`inktrace gallery`: look at, edit, export and import galleries."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine.cli.output import GalleryName, Json, Yes, complain, confirm, done, progress_bar, records
from engine.errors import InktraceError
from engine.outputs import GALLERY, output_file

if TYPE_CHECKING:
    from engine.writers.gallery import Gallery

app = typer.Typer(help="Look at, edit, export and import galleries.", no_args_is_help=True)


@app.command("list")
def list_galleries(as_json: Json = False) -> None:
    """List the galleries."""
    from engine.store import Workspace, galleries

    with Workspace().connect() as db:
        rows = [
            (name, galleries.count_writers(db, name)) for name in sorted({"default", *galleries.names(db)})
        ]
    records(["gallery", "writers"], rows, as_json)


@app.command()
def show(gallery: GalleryName = "default", as_json: Json = False) -> None:
    """List a gallery's writers."""
    from engine.writers.gallery import Gallery

    known = Gallery(gallery)
    if not (writers := known.writers()):
        complain(f"The gallery {gallery} is empty. Add writers with `inktrace enrol`.")
        return
    records(["writer", "samples", "words"], [(one.name, one.samples, one.words) for one in writers], as_json)
    if not as_json and (scant := [one.name for one in writers if one.scant]):
        complain(f"More writing would help for: {', '.join(scant)}.")
    _name_noted(known)


@app.command()
def samples(writer: str, gallery: GalleryName = "default", as_json: Json = False) -> None:
    """List a writer's samples."""
    rows = [(one.id, one.name, one.page, one.words, one.note) for one in _existing(gallery).samples(writer)]
    records(["id", "file", "page", "words", "note"], rows, as_json)


@app.command()
def update(gallery: GalleryName = "default", as_json: Json = False) -> None:
    """Read a gallery's samples again now, if the model is new. Otherwise its first use does."""
    known = ready(_existing(gallery).name)
    noted = [{"id": one.id, "file": one.name, "page": one.page, "note": one.note} for one in known.noted()]
    done(f"The gallery {known.name} is up to date.", {"gallery": known.name, "noted": noted}, as_json)


@app.command()
def rename(old: str, new: str, gallery: GalleryName = "default", as_json: Json = False) -> None:
    """Rename a writer."""
    _existing(gallery).rename(old, new)
    done(f"Renamed {old} to {new}.", {"renamed": old, "writer": new}, as_json)


@app.command()
def merge(source: str, into: str, gallery: GalleryName = "default", as_json: Json = False) -> None:
    """Give all of one writer's samples to another."""
    _existing(gallery).merge(source, into)
    done(f"Merged {source} into {into}.", {"merged": source, "writer": into}, as_json)


@app.command()
def remove(writer: str, gallery: GalleryName = "default", yes: Yes = False, as_json: Json = False) -> None:
    """Erase a writer, with their files and the past answers about their hand."""
    known = _existing(gallery)
    confirm(f"Erase {writer}? Samples: {len(known.samples(writer))}.", yes)
    known.remove(writer)
    done(f"Erased {writer}.", {"removed": writer}, as_json)


@app.command("remove-samples")
def remove_samples(
    ids: Annotated[list[str], typer.Argument(help="As `gallery samples` lists them.")],
    gallery: GalleryName = "default",
    as_json: Json = False,
) -> None:
    """Erase samples."""
    _existing(gallery).remove_samples(ids)
    done(f"Samples erased: {len(set(ids))}.", {"removed": ids}, as_json)


@app.command()
def delete(name: str, yes: Yes = False, as_json: Json = False) -> None:
    """Erase a whole gallery, and its history."""
    known = _existing(name)
    confirm(f"Erase the gallery {name}? Writers: {len(known.writers())}.", yes)
    known.delete()
    done(f"Erased the gallery {name}.", {"deleted": name}, as_json)


@app.command()
def export(
    file: Annotated[Path, typer.Argument(dir_okay=False)],
    gallery: GalleryName = "default",
    as_json: Json = False,
) -> None:
    """Write a gallery to one file."""
    from engine.writers.transfer import export_gallery

    known = _existing(gallery)
    with output_file(file, GALLERY) as draft, progress_bar("Exporting") as progress:
        export_gallery(known, draft, progress)
    done(f"Exported {known.name} to {file}.", {"gallery": known.name, "file": str(file)}, as_json)


@app.command("import")
def import_(
    file: Path,
    gallery: Annotated[
        str | None, typer.Option("--gallery", "-g", metavar="NAME", help="Default: the name that it had.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Add a gallery from a file that `export` wrote."""
    from engine.writers.transfer import import_gallery

    with progress_bar("Importing") as progress:
        known = import_gallery(file, gallery, progress=progress)
    count = len(known.writers())
    done(f"Imported {known.name}. Writers: {count}.", {"gallery": known.name, "writers": count}, as_json)


def ready(name: str) -> "Gallery":
    """A gallery to identify with. If it is read again for a new model, what could not be read is named."""
    from engine.writers.gallery import Gallery

    known = Gallery(name)
    with progress_bar("Bringing the gallery up to date") as progress:
        read = known.refresh(progress)
    if read:
        complain(f"Samples read again for the new model: {read:,}.")
        _name_noted(known)
    return known


def _name_noted(known: "Gallery") -> None:
    from engine.writers.enrolment import place_of

    for one in known.noted():
        complain(f"{place_of(one)}, of {one.writer}, keeps its earlier words: {one.note}.")


def _existing(name: str) -> "Gallery":
    from engine.writers.gallery import Gallery, gallery_names

    gallery = Gallery(name)
    if gallery.name not in ["default", *gallery_names()]:
        raise InktraceError(f"There is no gallery named {name}. `inktrace gallery list` lists them.")
    return gallery
