"""The product where the extra `train` is not installed."""

import json
import subprocess
import sys

from engine.extras import TRAINING, install_command
from engine.training.runs import all_runs

WITHOUT = f"import sys; sys.modules.update(dict.fromkeys({TRAINING}))\n"


def inktrace(*arguments):
    command = [sys.executable, "-c", WITHOUT + "from engine.cli import main; main()", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def test_a_command_that_trains_gives_the_command_that_installs_and_begins_nothing(tmp_path):
    for arguments in (["train", "paper", "--gallery", "any"], ["train", "graphs", tmp_path / "graphs"]):
        result = inktrace(*arguments)
        assert result.returncode == 1
        assert result.stderr.splitlines() == [
            f"This needs PyTorch, which is not installed. To add it: {install_command()}"
        ]
    assert all_runs() == []


def test_heat_maps_and_adding_digits_need_none_of_it():
    code = """
import numpy as np
from engine.data.numerals import DigitSet
from engine.numerals.added import add
from engine.writers.heat_maps import heat_pictures
stroke = np.pad(np.eye(20, dtype=np.uint8) * 255, 5)
print([len(heat_pictures(stroke)), len(add("Mine", DigitSet((1, 7), (~stroke, ~stroke))).script.rows)])
"""
    assert json.loads(subprocess.check_output([sys.executable, "-c", WITHOUT + code])) == [3, 2]
