"""`inktrace study`: run the writer paper's experiments, and show their results."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from engine.cli.device import Device
from engine.cli.output import Json, complain, emit, progress_bar, say, table
from engine.errors import InktraceError

app = typer.Typer(help="Run the writer paper's experiments, and show their results.", no_args_is_help=True)

NAMES = "streams, attention, features, cross-dataset, word-length, comparison, cost, or all."
PresetName = Annotated[str, typer.Option(metavar="NAME", help="paper or gpu; on a CPU, reduced or small.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31, help="Seeds the weights and the batches.")]


@app.command()
def run(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help=NAMES)],
    preset: PresetName = "reduced",
    data: Annotated[
        list[str] | None, typer.Option(metavar="SET", help="A data set's name or path. May be repeated.")
    ] = None,
    method: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Run only this method. May be repeated.")
    ] = None,
    writers: Annotated[int | None, typer.Option(min=2, help="Take at most this many writers.")] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="Train each network for this many.")] = None,
    seed: Seed = 0,
    device: Device = None,
    as_json: Json = False,
) -> None:
    """Run studies. Finished work is skipped, and a network that was interrupted goes on training."""
    from engine.training.presets import adjusted, preset_named

    studies, chosen = expand(names), adjusted(preset_named(preset), writers, epochs, seed)

    from engine.data.catalogue import read_set
    from engine.studies.closed_set import RECIPES
    from engine.studies.plans import trials
    from engine.studies.runner import open_lab, run_trial, sources_for

    sources = {study: sources_for(study, data or ()) for study in studies}
    sets = {source: read_set(source) for source in dict.fromkeys(s for own in sources.values() for s in own)}
    for found in sets.values():
        if found.damaged:
            complain(f"{found.name}: skipped {len(found.damaged)} damaged, such as {found.damaged[0]}.")
    recipes = [*dict.fromkeys([*chosen.recipes, *(name for name in method or () if name in RECIPES)])]
    plans = {study: trials(study, [sets[s].name for s in sources[study]], recipes) for study in studies}
    if unknown := set(method or ()) - {trial.method for plan in plans.values() for trial in plan}:
        raise InktraceError(f"There is no method {', '.join(sorted(unknown))} in {', '.join(studies)}.")

    lab, failed = open_lab(list(sets.values()), chosen), False
    for study, plan in plans.items():
        rows = []
        for trial in (trial for trial in plan if not method or trial.method in method):
            label = f"{study}: {trial.method} on {trial.data}"
            try:
                with progress_bar(label) as progress:
                    fresh = run_trial(study, trial, replace(lab, progress=progress))
            except Exception as error:
                # One network that runs out of memory should not cost the rest of a night's work.
                complain(f"{label} failed: {error if isinstance(error, InktraceError) else repr(error)}")
                failed = True
                continue
            if not fresh:
                complain(f"{label}: no test word has a known text of 2 to 10 letters.")
            rows += fresh
            for row in fresh if as_json else ():
                emit(row)
        if rows and not as_json:
            print_rows(study, [row | {"source": "own"} for row in rows])
    if failed:
        raise typer.Exit(1)


@app.command()
def show(name: Annotated[str, typer.Argument(help=NAMES)], as_json: Json = False) -> None:
    """Print one row per result, shipped or your own."""
    from engine.studies.results import results

    for study in expand([name]):
        rows = results(study)
        for row in rows if as_json else ():
            emit(row)
        if not as_json:
            print_rows(study, rows)


@app.command("list")
def list_studies(as_json: Json = False) -> None:
    """Name the studies."""
    from engine.studies.plans import STUDIES

    if not as_json:
        table(["Study", "Repeats"], [(name, study.title) for name, study in STUDIES.items()])
    for name, study in STUDIES.items() if as_json else ():
        emit({"study": name, "title": study.title, "data": study.data})


@app.command()
def export(
    folder: Annotated[Path, typer.Argument(help="artifacts/writer-paper, to ship them.")],
    preset: PresetName = "reduced",
    data: Annotated[str, typer.Option(metavar="SET", help="Whose networks to take.")] = "iam-words",
    as_json: Json = False,
) -> None:
    """Copy your results under a preset, and its three main networks, into a folder."""
    from engine.studies.runner import export_results
    from engine.training.presets import preset_named

    for path in export_results(preset_named(preset), data, folder):
        emit({"file": str(path)}) if as_json else say(str(path))


def expand(names: Sequence[str]) -> list[str]:
    from engine.studies.plans import STUDIES, study_named

    if "all" in names:
        return list(STUDIES)
    return [name for name in names if study_named(name)]


def print_rows(study: str, rows: Sequence[dict[str, Any]]) -> None:
    from engine.studies.findings import findings
    from engine.studies.plans import STUDIES
    from engine.studies.results import by_run, readable

    for run_name, own in by_run(rows).items():
        cells = [readable(row) for row in own]
        table(list(cells[0]), [list(row.values()) for row in cells], f"{STUDIES[study].title} ({run_name})")
        for finding in findings(study, own):
            say(f"{finding.verdict.capitalize()}. {finding.claim} {finding.evidence}")
