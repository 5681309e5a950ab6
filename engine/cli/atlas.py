"""`inktrace atlas`: the tree of the world's numerals."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine.cli import atlas_build
from engine.cli.output import Json, complain, emit, progress_bar, say, table
from engine.errors import InktraceError
from engine.numerals.settings import MAX_PAIRS, Level, Linkage, MethodName, Settings
from engine.outputs import CSV, NEWICK, SVG, check_output, write_output

if TYPE_CHECKING:
    from engine.numerals.atlas import Atlas

app = typer.Typer()
for command in (atlas_build.typeset, atlas_build.train, atlas_build.measure):
    app.command()(command)


@app.callback(invoke_without_command=True)
def atlas(
    context: typer.Context,
    level: Annotated[Level, typer.Option(case_sensitive=False, help="What a leaf is.")] = "language",
    add: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=FOLDER",
            help="Add a script: folders or a zip named 0 to 9, an idx pair, an .npz, or a table of pixels. "
            "May be repeated.",
        ),
    ] = None,
    keep: Annotated[bool, typer.Option("--keep", help="Keep the added scripts in the workspace.")] = False,
    method: Annotated[MethodName, typer.Option(case_sensitive=False, help="Whose network.")] = "default",
    script: Annotated[
        list[str] | None, typer.Option(metavar="LABEL", help="Only this script. May be repeated.")
    ] = None,
    digits: Annotated[str, typer.Option(metavar="LIST", help="Only these, such as 1,2,3 or 1-9.")] = "0-9",
    linkage: Annotated[Linkage, typer.Option(case_sensitive=False, help="average is UPGMA.")] = "average",
    pairs: Annotated[
        int | None,
        typer.Option(
            min=2, max=MAX_PAIRS, metavar="N", help="Sample N pairs of each digit, as the paper does."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the sampled pairs.")] = 0,
    clusters: Annotated[int, typer.Option(min=1, help="How many clusters to colour in the image.")] = 9,
    newick: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the tree as Newick.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the matrix as CSV.")] = None,
    image: Annotated[Path | None, typer.Option(metavar="FILE.svg", help="Write the picture as SVG.")] = None,
    folder: atlas_build.Folder = None,
    as_json: Json = False,
) -> None:
    """Cluster the world's handwritten numerals, with any that you add."""
    if context.invoked_subcommand:
        return
    from engine.numerals import added
    from engine.numerals.files import read_digits
    from engine.numerals.methods import SHIPPED
    from engine.numerals.picture import draw
    from engine.numerals.records import explore_in, record
    from engine.store import Workspace

    if image and image.suffix.lower() != ".svg":
        raise InktraceError(f"{image}: the image is an SVG, so end its name with .svg.")
    if add and method == "paper":
        raise InktraceError(
            "Only the default method can place an added script: Koch's weights are not shipped."
        )
    named = [_named_path(option) for option in add or ()]
    outputs = [(path, kind) for path, kind in ((newick, NEWICK), (csv, CSV), (image, SVG)) if path]
    if len({path.resolve() for path, _ in outputs}) < len(outputs):
        raise InktraceError("Give --newick, --csv and --image a file each.")
    for path, kind in outputs:
        check_output(path, kind, [source for _, source in named])
    chosen, workspace, folder = _digits(digits), Workspace(), folder or SHIPPED
    scripts, additions = added.kept(workspace, folder), []
    for name, path in named:
        name = added.check_name(name, scripts, folder)
        with progress_bar(name) as progress:
            additions.append(added.add(name, read_digits([path], progress), progress, folder))
        scripts.append(additions[-1].script)
    only = (*script, *(each.script.source.id for each in additions)) if script else None
    result = explore_in(
        workspace, Settings(method, level, only, chosen, linkage, pairs, seed), scripts, folder
    )
    for addition in additions if keep else ():
        added.keep(addition, workspace, folder)
    record(result, workspace)

    if newick:
        write_output(newick, NEWICK, f"{result.newick()}\n".encode())
    if csv:
        write_output(csv, CSV, result.csv())
    if image:
        write_output(image, SVG, draw(result, min(clusters, len(result.leaves))).encode())
    notices = [*(notice for addition in additions for notice in addition.notices), *result.notices]
    for notice in notices:
        complain(notice)
    if as_json:
        emit(_summary(result) | {"notices": notices})
    else:
        _show(result)


@app.command()
def remove(name: str, as_json: Json = False) -> None:
    """Erase a script that was kept, with its pictures."""
    from engine.numerals import added
    from engine.store import Workspace

    if not added.remove(name, Workspace()):
        raise InktraceError(f"No script named {name} is kept.")
    emit({"removed": name}) if as_json else say(f"Removed {name}.")


def _named_path(option: str) -> tuple[str, Path]:
    """Either side may hold `=`, so the split is the first that leaves a path which exists."""
    from engine.ink.files import typed_path

    splits = [(option[: mark.start()], option[mark.end() :]) for mark in re.finditer("=", option)]
    if not (paths := [(name, typed_path(path)) for name, path in splits if name and path]):
        raise InktraceError(f"--add takes NAME=FOLDER, not {option}.")
    return next((pair for pair in paths if pair[1].exists()), paths[0])


def _digits(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"(\d(-\d)?[, ]*)+", text):
        raise InktraceError(f"--digits takes a list such as 1,2,3 or 1-9, not {text}.")
    spans = re.findall(r"(\d)(?:-(\d))?", text)
    return tuple(sorted({digit for low, high in spans for digit in range(int(low), int(high or low) + 1)}))


def _summary(result: "Atlas") -> dict[str, object]:
    from engine.numerals.atlas import plain

    clades = [
        {
            "labels": [result.labels[leaf] for leaf in clade.leaves],
            "similarity": clade.similarity,
            "image_support": clade.image_support,
            "digit_support": clade.digit_support,
        }
        for clade in result.tree.clades
    ]
    return {
        "labels": result.labels,
        "similarity": result.rows(),
        "newick": result.newick(),
        "method": result.settings.method,
        "typeset": [leaf.label for leaf in result.leaves if leaf.typeset],
        "cophenetic": result.tree.cophenetic,
        "clades": clades,
        "standard_error": result.sampling and plain(result.sampling.error),
    }


def _show(result: "Atlas") -> None:
    say("\n".join(_outline(result, 2 * len(result.leaves) - 2, "", "")))
    say("\nEach fork shows its similarity, and its bootstrap support over images / over digits.")
    if result.tree.cophenetic is not None:
        say(f"Cophenetic correlation: {result.tree.cophenetic:.3f}. Like shapes do not prove common descent.")
    rows = []
    for leaf in sorted(result.tree.order, key=lambda leaf: result.leaves[leaf].added):
        for other in result.nearest(leaf)[:1]:
            error = f" ± {result.sampling.error[leaf, other]:.3f}" if result.sampling else ""
            likeness = f"{result.similarity[leaf, other]:.3f}{error}"
            rows.append([result.leaves[leaf].title, result.leaves[other].title, likeness])
    table(["Script", "Nearest", "Similarity"], rows)


def _outline(result: "Atlas", node: int, first: str, rest: str) -> list[str]:
    if node < len(result.leaves):
        return [first + result.leaves[node].title]
    clade = result.tree.clades[node - len(result.leaves)]
    support = f"  {clade.image_support:.0%} / {clade.digit_support:.0%}" if first else ""
    return [
        f"{first}{clade.similarity:.2f}{support}",
        *_outline(result, clade.children[0], rest + "├─ ", rest + "│  "),
        *_outline(result, clade.children[1], rest + "└─ ", rest + "   "),
    ]
