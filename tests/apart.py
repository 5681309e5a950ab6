"""Run a function in a process of its own, to be killed or starved. It starts with the engine imported."""

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor

import pytest

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits on processes")


def processes():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["engine.writers.batch", "engine.writers.transfer", "joblib", "pytest"])
    return context


def apart(function, *arguments):
    with ProcessPoolExecutor(1, processes()) as pool:
        return pool.submit(function, *arguments).result()
