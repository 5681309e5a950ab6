"""`python -m tests.bench [PART ...] [--save]`: every speed figure beside its target. Needs idle cores."""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.bench import browser, commands, galleries, growth, storage, training, words
from tests.bench.figures import save, show
from tests.bench.inputs import Inputs

# For each table, its parts. A part takes the inputs, and yields figures.
TABLES = {
    "speed": {
        "word": words.one_word,
        "batch": words.batch,
        "paper": words.against_paper,
        "agreement": words.agreement,
        "gallery": galleries.small_and_large,
        "files": growth.files,
        "pages": growth.pages,
        "digits": growth.digits,
        "storage": storage.archive,
    },
    "waiting": {
        "commands": commands.commands,
        "page": commands.page,
        "browser": browser.dashboard,
        "training": training.throughput,
    },
}


def main():
    names = [name for parts in TABLES.values() for name in parts]
    parser = argparse.ArgumentParser("python -m tests.bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"only these, of: {', '.join(names)}")
    parser.add_argument("--save", action="store_true", help="write the figures for the Benchmarks page")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(names):
        parser.error(f"there is no part {min(unknown)}: choose from {', '.join(names)}")
    if options.save and options.parts:
        parser.error("--save takes every figure from one run, so name no parts")

    with tempfile.TemporaryDirectory(prefix="inktrace-bench-") as folder:
        inputs = Inputs(Path(folder))
        for table, parts in TABLES.items():
            figures = []
            for name in (name for name in parts if name in (options.parts or names)):
                for figure in parts[name](inputs):
                    print(f"{name}: {figure.measure}: {figure.row()['Result']}", file=sys.stderr)
                    figures.append(figure)
            if figures:
                show(table, figures, inputs.about)
                if options.save:
                    save(table, figures, inputs.about)


if __name__ == "__main__":
    main()
