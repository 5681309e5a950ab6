"""Ten times the work: what it does to time and to memory."""

from itertools import cycle, islice

from PIL import Image

from engine.numerals.added import add
from engine.numerals.files import MAX_PER_DIGIT, read_digits
from engine.writers import history
from tests.bench.figures import Figure
from tests.bench.timing import command, seconds
from tests.numerals.digits import digit_set, write_folders

FILES, PAGES = (300, 3000), (10, 100)
MOST_TIME = 11
# Memory counts as flat up to here.
MOST_MEMORY = 1.25


def files(inputs):
    small, large = (
        _identifying(inputs, inputs.write(f"files-{count}", inputs.asked[:count])) for count in FILES
    )
    yield from _grown(f"{FILES[1]:,} files against {FILES[0]}", small, large)


def pages(inputs):
    sheets = [Image.fromarray(inputs.page(number)) for number in range(PAGES[0])]

    def pdf(count):
        path = inputs.folder / f"{count}.pdf"
        first, *others = (sheet.copy() for sheet in islice(cycle(sheets), count))
        first.save(path, resolution=300, save_all=True, append_images=others)
        return path

    small, large = (_identifying(inputs, pdf(count)) for count in PAGES)
    yield from _grown(f"A PDF of {PAGES[1]} full A4 pages against {PAGES[0]}", small, large)
    yield Figure(f"Memory for those {PAGES[1]} pages", large.gigabytes, "GB", most=2)


def digits(inputs):
    def adding(each):
        folder = write_folders(inputs.folder / f"digits-{each}", digit_set(each=each))
        return seconds(lambda: add("Drawn", read_digits([folder])))

    _, small, large = map(adding, (2, MAX_PER_DIGIT // 10, MAX_PER_DIGIT))
    measure = f"{10 * MAX_PER_DIGIT:,} digits added to the atlas against {MAX_PER_DIGIT}: time"
    yield Figure(measure, large / small, "×", f"{large:.1f} s against {small:.2f} s", most=MOST_TIME)


def _identifying(inputs, path):
    history.clear(inputs.gallery.workspace)
    return command(inputs.home, "identify", path)


def _grown(job, small, large):
    detail = f"{large.seconds:.1f} s against {small.seconds:.1f} s, for the whole command"
    yield Figure(f"{job}: time", large.seconds / small.seconds, "×", detail, most=MOST_TIME)
    detail = f"{large.gigabytes:.2f} GB against {small.gigabytes:.2f} GB"
    yield Figure(f"{job}: memory", large.gigabytes / small.gigabytes, "×", detail, most=MOST_MEMORY)
