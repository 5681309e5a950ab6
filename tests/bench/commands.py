"""What someone waits for at the command line, and in Python."""

from statistics import median

from engine.ink.read import load
from engine.writers import history
from tests.bench.figures import Figure
from tests.bench.timing import command, seconds

REPEATS = 5


def commands(inputs):
    helping = median(command(inputs.home, "--help").seconds for _ in range(REPEATS))
    yield Figure("inktrace --help", helping, "s", most=0.3)

    job = f"{len(inputs.gallery.roster)} writers and {len(inputs.known):,} words"
    yield Figure(f"inktrace enrol, of {job}", inputs.enrolment.seconds, "s", most=60)
    yield Figure("Memory for that enrolment", inputs.enrolment.gigabytes, "GB", most=2)

    history.clear(inputs.gallery.workspace)
    words = inputs.write("cold", inputs.asked[:REPEATS]).glob("*/*")
    cold = median(command(inputs.home, "identify", word).seconds for word in words)
    yield Figure("A cold inktrace identify of one word", cold, "s", "In that gallery", most=3)


def page(inputs):
    gallery, files = inputs.gallery, [load(inputs.page(number)) for number in range(REPEATS)]
    gallery.workspace.cache.clear()
    new, again = (median(seconds(gallery.identify, file) for file in files) for _ in range(2))
    words = median(len(gallery.identify(file).vectors) for file in files)
    yield Figure("A full 300 dpi A4 page, in Python", new, "s", f"{words} words", most=1)
    yield Figure("The same page again, from the cache", again, "s")
