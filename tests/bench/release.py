"""`python -m tests.bench.release CHECKOUT`: this checkout against another, in turns. Needs idle cores."""

import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import cv2

from tests.bench.inputs import Inputs
from tests.bench.timing import in_turns

ROUNDS, WORDS_A_ROUND, KNOWN_WORDS = 9, 40, 400

# Only documented names, which every release has.
ANSWERING = """
import pathlib, sys, time
from engine import Gallery

gallery = Gallery.open()
for writer in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    gallery.enrol(writer.name, writer, skip_bad=True)
for line in sys.stdin:
    data, started = pathlib.Path(line.strip()).read_bytes(), time.perf_counter()
    gallery.identify(data)
    print(time.perf_counter() - started, flush=True)
"""


def contender(stack, checkout, home, known):
    process = subprocess.Popen(
        [sys.executable, "-c", ANSWERING, known],
        cwd=checkout,
        env=os.environ | {"INKTRACE_HOME": str(home), "PYTHONPATH": str(checkout)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    stack.enter_context(process)

    def seconds(path):
        print(path, file=process.stdin, flush=True)
        return float(process.stdout.readline())

    return lambda paths: sum(map(seconds, paths))


def main(other):
    with tempfile.TemporaryDirectory(prefix="inktrace-bench-") as name, ExitStack() as stack:
        inputs = Inputs(folder := Path(name))
        known = inputs.write("known", inputs.known[:KNOWN_WORDS])
        checkouts = {"this": Path(__file__).parents[2], "other": Path(other).resolve()}
        contenders = {key: contender(stack, path, folder / key, known) for key, path in checkouts.items()}
        pages = [[folder / f"page-{number}.jpg"] for number in range(ROUNDS)]
        for number, [path] in enumerate(pages):
            cv2.imwrite(path, inputs.page(number))
        words = [
            list(inputs.write(f"asked-{number}", some).glob("*/*"))
            for number, some in enumerate(inputs.rounds(ROUNDS, WORDS_A_ROUND))
        ]
        for what, rounds in (("A 300 dpi A4 page", pages), ("One word", words)):
            this, that = in_turns(contenders, rounds).values()
            print(f"{what}: {1000 * this:.1f} ms against {1000 * that:.1f}, a ratio of {this / that:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
