"""Clocks: for a call, for rivals that take turns, and for a command in a process of its own."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

# Long enough for one contender's idle threads to stop spinning before the next one starts.
PAUSE = 0.1


def seconds(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def in_turns(contenders, rounds):
    """Each contender's median seconds for one item of a round. The first round only warms them up.

    A contender takes a round's items, prepares what it must, and returns the seconds that count.
    """
    times = {name: [] for name in contenders}
    for items in rounds:
        for name, contender in contenders.items():
            time.sleep(PAUSE)
            times[name].append(contender(items) / len(items))
    return {name: median(own[1:]) for name, own in times.items()}


def one_by_one(work):
    """The contender that does this to each item."""
    return lambda items: sum(seconds(work, item) for item in items)


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float


def command(home, *arguments):
    """What `inktrace` costs with these arguments, on the workspace in `home`."""
    meter = [sys.executable, Path(__file__).with_name("meter.py")]
    printed = subprocess.check_output(
        [*meter, sys.executable, "-m", "engine", *arguments], env=os.environ | {"INKTRACE_HOME": str(home)}
    )
    return Cost(*json.loads(printed))
