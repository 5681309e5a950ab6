import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from threadpoolctl import threadpool_info

from engine.parallel import Allowance, in_parallel


def test_results_keep_their_order():
    for count in (0, 1, 2, 300):
        assert list(in_parallel(lambda job: 2 * job, range(count))) == list(range(0, 2 * count, 2))


def test_jobs_are_drawn_only_a_few_ahead_of_the_work():
    drawn, finished = [], []

    def jobs():
        for job in range(1000):
            drawn.append(job)
            yield job

    def work(job):
        finished.append(job)
        return len(drawn) - len(finished)

    assert max(in_parallel(work, jobs())) <= 4 * joblib.cpu_count()


def test_an_error_leaves_no_work_running():
    running = set()

    def work(job):
        running.add(job)
        time.sleep(0.1 if job else 0.02)
        running.remove(job)
        return 1 / job

    with pytest.raises(ZeroDivisionError):
        list(in_parallel(work, range(9)))
    assert not running


def test_an_allowance_is_passed_only_by_a_job_that_runs_alone():
    allowance, running = Allowance(10), []

    def work(size):
        with allowance.taking(size):
            running.append(size)
            time.sleep(0.005)
            together = list(running)
            running.remove(size)
        return sum(together) <= 10 or together == [size]

    with ThreadPoolExecutor(8) as threads:
        assert all(threads.map(work, [4, 4, 25, 3, 7, 1] * 4))


def test_blas_keeps_to_one_thread_during_parallel_work_and_no_longer():
    def threads():
        return {library["filepath"]: library["num_threads"] for library in threadpool_info()}

    before = threads()
    numpys = [path for path in before if "numpy" in path]
    for _ in in_parallel(np.ones, range(4)):
        assert all(threads()[path] == 1 for path in numpys)
    assert threads() == before
