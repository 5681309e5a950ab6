"""How fast the default recipe trains."""

from dataclasses import replace

from engine.ink.read import decode
from engine.ink.writing import find_writing
from engine.training.corpus import Labelled
from engine.training.encoder import DEFAULT, WriterTask
from engine.training.loop import pick_device, train
from tests.bench.figures import Figure

WORDS = 256


def throughput(inputs):
    """Of each two epochs the first warms up. The starting weights do not change the time."""
    device = pick_device().type
    schedule = replace(DEFAULT.schedule, epochs=4, steps=3 if device == "cpu" else 100)
    words = inputs.known[:WORDS]
    inks = [find_writing(decode(word.image)).words[0].ink for word in words]
    recipe = replace(DEFAULT, schedule=schedule, backbone=None)
    task = WriterTask(recipe, Labelled(inks, [word.writer for word in words]), None)
    task.deal(0)
    train(task, schedule, inputs.folder / "training", until=2)
    task.glimpsing = False
    history = train(task, schedule, inputs.folder / "training")
    glimpses, windows = (schedule.steps * schedule.batch / epoch["seconds"] for epoch in history[1::2])
    detail = f"On glimpses; {windows:.0f} on whole windows. In batches of {schedule.batch}, with augmentation"
    yield Figure(f"Training the encoder ({device.upper()})", glimpses, "words/s", detail)
