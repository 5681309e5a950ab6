"""Runs a study from data sets to recorded rows."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from engine import outputs
from engine.arrays import Array
from engine.data.catalogue import DataSet, available, read_set
from engine.data.splits import ClosedSet
from engine.errors import InktraceError
from engine.nets.variants import MAIN_VARIANTS
from engine.places import data_folder
from engine.studies.corpus import Corpus
from engine.studies.cost import measure_cost
from engine.studies.intervals import with_interval
from engine.studies.lab import WEIGHTS, Lab
from engine.studies.plans import STUDIES, Trial, rivals, study_named
from engine.studies.results import Row, read_rows, record, result_files
from engine.training.presets import Preset

LETTERS = range(2, 11)  # Figure 10


def sources_for(study: str, data: Sequence[str] = ()) -> Sequence[str]:
    """The data sets named, or else those of the study's own that are at hand."""
    usual = study_named(study).data
    sources = data or [name for name in usual if name in available()]
    if not sources:
        raise InktraceError(
            f"{study} runs on {', '.join(usual)}, and {data_folder()} has no such set. Set INKTRACE_DATA, "
            "or name another set with --data. `inktrace data` fetches one."
        )
    return sources


def open_lab(sets: Sequence[DataSet], preset: Preset) -> Lab:
    if len({found.name for found in sets}) < len(sets):
        raise InktraceError("Two data sets have the same name, so their results could not be told apart.")
    return Lab(preset, {found.name: Corpus(found.samples, preset) for found in sets})


def run_trial(study: str, trial: Trial, lab: Lab) -> list[Row]:
    """Runs a trial, unless it has been run, and records its rows."""
    measured = [measure_cost(trial, lab)] if study == "cost" else accuracies(study, trial, lab)
    heading = {"study": study, "method": trial.method, "data": trial.data, "trained_on": trial.trained_on}
    rows = [heading | row | {"preset": lab.preset.name, "seed": lab.preset.seed} for row in measured]
    record(result_files(study)["own"], rows)
    return rows


def export_results(preset: Preset, data: str, folder: Path) -> list[Path]:
    """Writes the user's rows under a preset, changed or not, and its main networks for one data set."""
    found = read_set(data)
    lab = open_lab([found], preset)
    weights = {variant: lab.folder(variant, found.name) / WEIGHTS for variant in MAIN_VARIANTS}
    if not all(path.exists() for path in weights.values()):
        raise InktraceError(f"Run `inktrace study run word-length --preset {preset.name}` on {data} first.")
    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"{variant}.safetensors" for variant in weights]
    for file, path in zip(files, weights.values(), strict=True):
        outputs.write_output(file, outputs.WEIGHTS, path.read_bytes())
    for study in STUDIES:
        own = sorted(read_rows(result_files(study)["own"]), key=lambda row: row["preset"])
        if rows := [row for row in own if row["preset"].split()[0] == preset.name]:
            files.append(folder / f"{study}.jsonl")
            record(files[-1], rows)
    return files


def accuracies(study: str, trial: Trial, lab: Lab) -> list[Row]:
    """A trial's rows, in per cent, with the `gain` in top-1 over the best rival that has been run."""
    outcome, split = lab.outcome(trial), lab.corpora[trial.data].split
    measures = {"top1": 100.0 * (outcome.ranks == 1), "top5": 100.0 * (outcome.ranks <= 5)}
    contenders = {
        other.method: 100.0 * (lab.outcome(other).ranks == 1)
        for other in rivals(study, trial)
        if lab.outcome_file(other).exists()
    }
    versus = max(contenders, key=lambda method: contenders[method].mean(), default=None)
    if versus:
        measures["gain"] = measures["top1"] - contenders[versus]
    writers = np.array(split.labels(split.test))
    rows = []
    for subset, chosen in subsets(study, trial, split).items():
        if not chosen.any():
            continue
        row: Row = {"subset": subset, "versus": versus}
        for name, values in measures.items():
            row |= with_interval(name, values[chosen], writers[chosen])
        counts = {
            "words": int(chosen.sum()),
            "writers": len(set(writers[chosen])),
            "among": len(split.writers),
        }
        rows.append(row | counts | {"device": outcome.device})
    return rows


def subsets(study: str, trial: Trial, split: ClosedSet) -> dict[str, Array]:
    """The test words behind each of a trial's rows."""
    everything = np.ones(len(split.test), bool)
    if trial.photo:
        return {"photo test": everything}
    if study == "word-length":
        letters = np.array([sum(map(str.isalpha, sample.text or "")) for sample in split.test])
        return {f"{count} letters": letters == count for count in LETTERS}
    if study == "comparison":
        trained = {(sample.writer, sample.page) for sample in split.fit}
        same = np.array([(sample.writer, sample.page) in trained for sample in split.test])
        return {"all": everything, "same page": same, "other page": ~same}
    return {"all": everything}
