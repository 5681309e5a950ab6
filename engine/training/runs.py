"""Training runs of the paper's network: a folder each, worked on by a process of its own.

The process holds the folder's lock while it lives, so a run that was killed is never taken for a live one.
"""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal

from filelock import BaseFileLock, FileLock, Timeout

from engine.errors import InktraceError
from engine.nets.variants import ATTENTION, VARIANTS
from engine.places import home
from engine.progress import Progress, silent
from engine.training.presets import Preset, Regime, adjusted, preset_named

State = Literal["running", "stopping", "stopped", "failed", "finished"]

# A new process that has not taken its lock after this long has died.
START_SECONDS = 30
REPORT_SECONDS = 0.5
# Runs stored by version 0.1 name only their preset. This is what it meant, where that differs now.
UNSTATED = {"reduced": Regime(epochs=20, draws=6, batch=64, rate=2e-3, patience=2)}


class StoppedError(InktraceError):
    """The user asked the run to stop."""


@dataclass(frozen=True)
class Order:
    """What to train. `source` names a gallery or a data set, as `kind` says."""

    kind: Literal["gallery", "data"]
    source: str
    variant: str = ATTENTION
    preset: str = "reduced"
    epochs: int | None = None
    seed: int = 0
    regime: Regime | None = None
    """The preset's when the run began, so that it resumes whatever becomes of the preset."""

    def settings(self) -> Preset:
        preset = preset_named(self.preset)
        return adjusted(
            replace(preset, two_stream=self.regime or preset.two_stream), None, self.epochs, self.seed
        )


@dataclass(frozen=True)
class Run:
    folder: Path

    @property
    def number(self) -> int:
        return int(self.folder.name)

    @property
    def order(self) -> Order:
        stored = json.loads((self.folder / "order.json").read_text())
        regime = Regime(**stored["regime"]) if "regime" in stored else UNSTATED.get(stored["preset"])
        return Order(**stored | {"regime": regime})

    @property
    def identity(self) -> str | None:
        """Unlike its number, never that of a run since deleted. None once this one is."""
        with suppress(FileNotFoundError):
            return f"{self.number}-{(self.folder / 'order.json').stat().st_mtime_ns}"
        return None

    @property
    def weights(self) -> Path:
        return self.folder / "weights.safetensors"

    @property
    def history(self) -> Path:
        return self.folder / "history.jsonl"

    def state(self) -> State:
        if self._alive():
            return "stopping" if (self.folder / "stop").exists() else "running"
        if self.weights.exists():
            return "finished"
        return "failed" if self.failure() else "stopped"

    def failure(self) -> str:
        with suppress(FileNotFoundError):
            return (self.folder / "failure").read_text("utf-8")
        return ""

    def pace(self) -> tuple[float, float] | None:
        """The share done and the seconds left, once training is under way."""
        with suppress(FileNotFoundError, ValueError):  # The file may be half written.
            share, left = json.loads((self.folder / "pace").read_text())
            return share, left
        return None

    def start(self) -> None:
        """Starts or resumes the run in a process that outlives this one."""
        with _runs_lock():
            if not self.identity or self._alive():
                return
            (self.folder / "stop").unlink(missing_ok=True)
            (self.folder / "starting").touch()
        with (self.folder / "log").open("ab") as log:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "engine", "train", "paper", "--resume", str(self.number)],
                env=os.environ | {"INKTRACE_HOME": str(home())},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        threading.Thread(target=process.wait, daemon=True).start()

    def stop(self) -> None:
        """The run ends at its next step. Its last finished epoch is kept."""
        (self.folder / "stop").touch()

    def delete(self) -> None:
        with _runs_lock():
            if not self.identity:
                return
            if self._alive():
                raise InktraceError(f"Run {self.number} is still going. Stop it first.")
            shutil.rmtree(self.folder)

    @contextmanager
    def working(self, progress: Progress = silent) -> Iterator[Progress]:
        """Claims the run. The `Progress` given back reports its pace, and raises when it is told to stop."""
        first: list[tuple[int, float]] = []
        reported = 0.0

        def report(done: int, total: int) -> None:
            nonlocal reported
            progress(done, total)
            now = time.monotonic()
            if not first:
                first.append((done, now))
            elif now - reported > REPORT_SECONDS:
                reported = now
                left = (total - done) * (now - first[0][1]) / (done - first[0][0])
                (self.folder / "pace").write_text(json.dumps([done / total, left]))
                if (self.folder / "stop").exists():
                    raise StoppedError(f"Run {self.number} was stopped.")

        try:
            claim = FileLock(self.folder / "lock").acquire(timeout=1)
        except Timeout as error:
            raise InktraceError(f"Run {self.number} is already going.") from error
        with claim:
            for leftover in ("starting", "failure", "pace"):
                (self.folder / leftover).unlink(missing_ok=True)
            try:
                yield report
            except StoppedError:
                raise
            except Exception as error:
                (self.folder / "failure").write_text(str(error) or type(error).__name__, "utf-8")
                raise
            finally:
                (self.folder / "stop").unlink(missing_ok=True)

    def _alive(self) -> bool:
        with suppress(FileNotFoundError):
            if time.time() - (self.folder / "starting").stat().st_mtime < START_SECONDS:
                return True
        try:
            # A moment's wait, because another watcher may be trying the lock too.
            with FileLock(self.folder / "lock").acquire(timeout=0.02, poll_interval=0.005):
                return False
        except Timeout:
            return True


def all_runs() -> list[Run]:
    """Newest first."""
    found = (
        Run(order.parent) for order in (home() / "runs").glob("*/order.json") if order.parent.name.isdigit()
    )
    return sorted(found, key=lambda run: -run.number)


def numbered(number: int) -> Run:
    for run in all_runs():
        if run.number == number:
            return run
    raise InktraceError(f"There is no run {number}.")


def new_run(order: Order) -> Run:
    if order.variant not in VARIANTS:
        raise InktraceError(f"There is no variant {order.variant!r}. Choose from {', '.join(VARIANTS)}.")
    order = replace(order, regime=order.settings().two_stream)
    with _runs_lock():
        folder = home() / "runs" / str(max((run.number for run in all_runs()), default=0) + 1)
        folder.mkdir(exist_ok=True)
        (folder / "order.part").write_text(json.dumps(asdict(order)))
        (folder / "order.part").replace(folder / "order.json")
    return Run(folder)


def start_run(order: Order) -> Run:
    """Starts a run, unless one of this very order is going: asking twice starts one."""
    with _runs_lock():
        stated = replace(order, regime=order.settings().two_stream)
        going = (run for run in all_runs() if run.order == stated and run.state() == "running")
        run = next(going, None) or new_run(order)
        run.start()
    return run


def _runs_lock() -> BaseFileLock:
    """Held while a run is made, started or deleted. The thread that holds it may take it again."""
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(home() / "runs" / "lock", is_singleton=True)
