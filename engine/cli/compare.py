"""`inktrace compare`."""

from pathlib import Path
from typing import Annotated

import typer

from engine.cli.gallery import ready
from engine.cli.output import Json, emit, progress_bar, say, table
from engine.outputs import REPORT, check_output, write_output


def compare(
    known: Annotated[str, typer.Argument(help="Writing whose writer is known: a file, folder or zip.")],
    questioned: Annotated[str, typer.Argument(help="The writing in question: a file, folder or zip.")],
    report: Annotated[
        Path | None, typer.Option(dir_okay=False, metavar="FILE", help="Also write a PDF report here.")
    ] = None,
    population: Annotated[
        str | None,
        typer.Option(metavar="GALLERY", help="Its writers stand for whoever else could have written it."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Weigh one writer against two, as a likelihood ratio."""
    from engine.scoring.model import default_model
    from engine.writers.comparison import compare_vectors, meaning
    from engine.writers.exhibits import examine, side_of
    from engine.writers.rates import comparison_rates

    if report:
        check_output(report, REPORT, [known, questioned])
    gallery = None if population is None else ready(population)
    with progress_bar("Reading") as progress:
        first, second = examine(known, progress), examine(questioned, progress)
    model = default_model()
    sides = side_of(model, first), side_of(model, second)
    result = compare_vectors(model, sides[0].vectors, sides[1].vectors, gallery)
    if report:
        from engine.writers.report import comparison_report

        write_output(report, REPORT, comparison_report(model, *sides, result))
    if as_json:
        emit({key: value for key, value in vars(result).items() if not key.endswith("_scores")})
        return
    say(f"{result.statement}\n{meaning(result)}")
    if result.same_writing:
        return
    table(
        ["Measure", "Value"],
        [
            ("log10 likelihood ratio", f"{result.log10_lr:+.1f}"),
            ("Words, known and questioned", f"{result.known_words:,} and {result.questioned_words:,}"),
            *((f"{name}, at this strength", rate) for name, rate in comparison_rates(result).items()),
        ],
    )
    say("\n".join([result.population, *result.caveats]))
