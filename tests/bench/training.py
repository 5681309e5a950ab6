"""How fast the default recipe trains."""

from dataclasses import replace

from engine.ink.read import decode
from engine.ink.writing import find_writing
from engine.training.encoder import DEFAULT, Labelled, WriterTask
from engine.training.loop import pick_device, train
from tests.bench.figures import Figure

WORDS = 256


def throughput(inputs):
    """The first epoch warms up, and the second is timed. The starting weights do not change the time."""
    device = pick_device().type
    schedule = replace(DEFAULT.schedule, epochs=2, steps=3 if device == "cpu" else 100)
    words = inputs.known[:WORDS]
    inks = [find_writing(decode(word.image)).words[0].ink for word in words]
    recipe = replace(DEFAULT, schedule=schedule, backbone=None)
    task = WriterTask(recipe, Labelled(inks, [word.writer for word in words]), None)
    epoch = train(task, schedule, inputs.folder / "training")[-1]
    rate = schedule.steps * schedule.batch / epoch["seconds"]
    detail = f"In batches of {schedule.batch}, augmentation included"
    yield Figure(f"Training the encoder ({device.upper()})", rate, "words/s", detail)
