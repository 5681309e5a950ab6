import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

from engine.cli import app
from engine.data.synthetic import draw_word
from engine.errors import InktraceError
from engine.ink.clean import lift_ink
from engine.training.runs import Order, StoppedError, all_runs, new_run, start_run
from engine.writers.fragment_model import FragmentModel
from engine.writers.fragment_training import carry_out
from engine.writers.gallery import Gallery
from tests.data import publishers


def train(*arguments):
    result = CliRunner().invoke(app, ["train", *map(str, arguments), "--json"], catch_exceptions=False)
    return [json.loads(line) for line in result.stdout.splitlines()]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def hands(tmp_path):
    return publishers.folder_per_writer(tmp_path / "hands")


def test_a_network_trained_on_a_gallery_names_its_writers_from_new_words(hands):
    Gallery.open("letters").enrol_folders(hands)
    [row] = train("paper", "--gallery", "letters", "--variant", "baseline", "--epochs", 2)
    assert (row["run"], row["state"], row["epochs"]) == (1, "finished", 2)
    model = FragmentModel(all_runs()[0].weights)
    for hand, writer in zip((0, 4, 8), ("O'Brien", "李明", "=1+1"), strict=True):
        assert model.vote([lift_ink(draw_word(hand, "unheard", 99))]).ranking()[0][0] == writer


def test_a_run_in_its_own_process_reports_its_pace_and_stops_when_told(hands):
    with ThreadPoolExecutor() as pool:
        run, *again = pool.map(start_run, [Order("data", str(hands), "baseline", epochs=500)] * 3)
    try:
        assert again == [run, run] and all_runs() == [run]
        assert run.state() == "running"
        wait_for(run.pace)
        assert 0 < run.pace()[0] < 1 and run.pace()[1] > 0
        with pytest.raises(InktraceError, match="still going"):
            run.delete()
    finally:
        run.stop()
    wait_for(lambda: run.state() == "stopped")
    for action in (run.delete, run.delete, run.start):
        action()
    assert not run.folder.exists()


def test_a_run_refuses_to_resume_on_changed_words_and_keeps_the_reason(hands):
    run = new_run(Order("data", str(hands), "baseline", epochs=2))

    def stop_after_an_epoch(done, total):
        if run.history.exists():
            raise StoppedError

    with pytest.raises(StoppedError), run.working(stop_after_an_epoch) as progress:
        carry_out(run, progress)
    assert run.state() == "stopped"
    publishers.write(hands, {"李明/word 1.png": publishers.picture(1, 1)})
    with pytest.raises(InktraceError, match="has changed"):
        train("paper", "--resume", run.number)
    assert run.state() == "failed" and "has changed" in run.failure()


def test_a_run_stored_with_no_schedule_keeps_the_one_that_it_began_with():
    run = new_run(Order("gallery", "letters", epochs=3))
    assert run.order.settings() == Order("gallery", "letters", epochs=3).settings()
    (run.folder / "order.json").write_text(
        '{"kind": "gallery", "source": "letters", "variant": "baseline", "preset": "reduced", '
        '"epochs": null, "seed": 0}'
    )
    regime = run.order.settings().two_stream
    assert (regime.epochs, regime.draws, regime.rate, regime.policy) == (20, 6, 2e-3, "plateau")


def test_one_writer_is_not_enough(tmp_path):
    with pytest.raises(InktraceError, match="at least two writers"):
        train("paper", "--data", publishers.folder_per_writer(tmp_path / "alone", writers=("a",)))
