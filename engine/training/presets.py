"""How much of the paper's training to run. Every variant compared under a preset gets the same."""

from dataclasses import dataclass, replace
from typing import Literal

from engine.errors import InktraceError


@dataclass(frozen=True)
class Regime:
    """An epoch shows `draws` samples for each word, or as many as there are fragments where it is None."""

    epochs: int
    draws: int | None
    batch: int
    rate: float
    decay: float = 0.0
    policy: Literal["one-cycle", "plateau"] = "plateau"
    patience: int = 5


@dataclass(frozen=True)
class Preset:
    """At most `writers` in a study, and `fragments` a word. `recipes` name the default model's."""

    name: str
    summary: str
    writers: int | None
    fragments: int
    jitter: float
    two_stream: Regime
    gr_rnn: Regime
    recipes: tuple[str, ...]
    recipe_epochs: int | None = None
    seed: int = 0


PRESETS = {
    preset.name: preset
    for preset in (
        Preset(
            "paper",
            "The paper's schedule: 150 epochs in batches of 16, for hours on a GPU",
            writers=None,
            fragments=256,
            jitter=0.0,
            two_stream=Regime(epochs=150, draws=None, batch=16, rate=1e-3),  # section VII-C
            gr_rnn=Regime(epochs=50, draws=1, batch=16, rate=1e-4, decay=1e-4),
            recipes=("default", "best"),
        ),
        Preset(
            "gpu",
            "Large batches and one cycle of the rate, for a minute on a GPU",
            writers=None,
            fragments=256,
            jitter=0.12,
            two_stream=Regime(epochs=4, draws=35, batch=512, rate=6e-3, decay=0.05, policy="one-cycle"),
            gr_rnn=Regime(epochs=10, draws=5, batch=64, rate=6e-4, decay=0.3, policy="one-cycle"),
            recipes=("default", "best"),
        ),
        Preset(
            "reduced",
            "Fewer writers, fragments and epochs, for a CPU",
            writers=50,
            fragments=24,
            jitter=0.12,
            two_stream=Regime(epochs=8, draws=9, batch=64, rate=4e-3, decay=0.05, policy="one-cycle"),
            gr_rnn=Regime(epochs=22, draws=1, batch=16, rate=4e-4, decay=0.3, policy="one-cycle"),
            recipes=("reduced", "reduced-best"),
        ),
        Preset(
            "small",
            "The least that shows anything, for one core",
            writers=12,
            fragments=12,
            jitter=0.12,
            two_stream=Regime(epochs=4, draws=12, batch=32, rate=3e-3, decay=0.05, policy="one-cycle"),
            gr_rnn=Regime(epochs=5, draws=2, batch=16, rate=3e-4, decay=0.05, policy="one-cycle"),
            recipes=("small",),
        ),
    )
}


def preset_named(name: str) -> Preset:
    if name not in PRESETS:
        raise InktraceError(f"There is no preset {name!r}. Choose from {', '.join(PRESETS)}.")
    return PRESETS[name]


def adjusted(preset: Preset, writers: int | None = None, epochs: int | None = None, seed: int = 0) -> Preset:
    """The preset with a user's changes, which its name then shows."""
    preset = replace(preset, seed=seed)
    if writers:
        preset = replace(preset, name=f"{preset.name} writers={writers}", writers=writers)
    if epochs:
        preset = replace(
            preset,
            name=f"{preset.name} epochs={epochs}",
            two_stream=replace(preset.two_stream, epochs=epochs),
            gr_rnn=replace(preset.gr_rnn, epochs=epochs),
            recipe_epochs=epochs,
        )
    return preset
