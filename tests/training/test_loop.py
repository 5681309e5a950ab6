import json
from dataclasses import dataclass

import numpy as np
import pytest
import torch
from torch import nn

from engine.errors import InktraceError
from engine.training.loop import Schedule, learning_rate, train

SCHEDULE = Schedule(epochs=4, steps=20, batch=16, rate=0.05, decay=0.01)


class Line:
    def __init__(self):
        torch.manual_seed(0)
        self.network = nn.Sequential(nn.Linear(2, 8), nn.BatchNorm1d(8), nn.Linear(8, 1))

    def loss(self, batch):
        points = torch.randn(batch, 2)
        return (self.network(points)[:, 0] - points.sum(1)).square().mean()

    def validate(self):
        return {"accuracy": -self.loss(64).item()}


def killed_at(step):
    def progress(done, total):
        if done == step:
            raise KeyboardInterrupt

    return progress


def test_a_killed_run_resumes_to_the_same_weights(tmp_path):
    whole, resumed = Line(), Line()
    history = train(whole, SCHEDULE, tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        train(Line(), SCHEDULE, tmp_path / "broken", killed_at(50))
    steps = []
    train(resumed, SCHEDULE, tmp_path / "broken", lambda done, total: steps.append(done))

    assert steps[0] == 41
    assert history[-1]["loss"] < history[0]["loss"] / 2
    torch.testing.assert_close(resumed.network.state_dict(), whole.network.state_dict(), rtol=0, atol=0)
    lines = (tmp_path / "broken" / "history.jsonl").read_text().splitlines()
    assert [json.loads(line)["loss"] for line in lines] == [epoch["loss"] for epoch in history]


def test_a_run_in_two_parts_is_the_whole_run(tmp_path):
    whole, parted = Line(), Line()
    train(whole, SCHEDULE, tmp_path / "whole")
    assert [len(train(parted, SCHEDULE, tmp_path, until=until)) for until in (0, 3, None, 3)] == [0, 3, 4, 4]
    torch.testing.assert_close(parted.network.state_dict(), whole.network.state_dict(), rtol=0, atol=0)


def test_a_checkpoint_of_other_settings_is_refused(tmp_path):
    train(Line(), Schedule(1, 1, 4, 0.1), tmp_path)
    with pytest.raises(InktraceError, match="other settings"):
        train(Line(), SCHEDULE, tmp_path)


@dataclass(frozen=True)
class Settings:
    noise: float


def holding(pixel=0, writer="Ada", noise=0.1, label=0):
    task = Line()
    task.words = {"fit": [np.zeros((2, 3), np.uint8), np.full((2, 2), pixel, np.uint8)]}
    task.writers, task.settings, task.labels = np.array([writer]), Settings(noise), torch.tensor([0, label])
    return task


@pytest.mark.parametrize("change", [{"pixel": 1}, {"writer": "Eva"}, {"noise": 0.2}, {"label": 1}], ids=str)
def test_a_run_resumes_only_on_its_own_data_and_settings(tmp_path, change):
    train(holding(), SCHEDULE, tmp_path, until=1)
    before = (tmp_path / "checkpoint").read_bytes()
    with pytest.raises(InktraceError, match="other settings or data"):
        train(holding(**change), SCHEDULE, tmp_path)
    assert (tmp_path / "checkpoint").read_bytes() == before

    same = holding()
    same.phase = 2
    assert len(train(same, SCHEDULE, tmp_path, until=2)) == 2


def test_a_task_may_state_its_own_fingerprint(tmp_path):
    first, second = holding(pixel=1), holding(pixel=2)
    first.fingerprint = second.fingerprint = "drawn afresh"
    train(first, SCHEDULE, tmp_path, until=1)
    assert len(train(second, SCHEDULE, tmp_path, until=2)) == 2


def test_a_checkpoint_from_before_fingerprints_resumes(tmp_path):
    [first] = train(holding(), SCHEDULE, tmp_path, until=1)
    state = torch.load(tmp_path / "checkpoint")
    del state["fingerprint"]
    torch.save(state, tmp_path / "checkpoint")
    assert train(holding(), SCHEDULE, tmp_path, until=2)[0] == first


def test_one_cycle_climbs_to_the_rate_and_falls_to_nothing():
    rates = [learning_rate(SCHEDULE, step, []) for step in range(80)]
    assert rates[:8] == sorted(rates[:8]) and rates[8:] == sorted(rates[8:], reverse=True)
    assert max(rates) == pytest.approx(0.05, rel=0.01)
    assert rates[-1] < 1e-4


def test_a_plateau_halves_the_rate():
    schedule = Schedule(9, 1, 1, 1.0, policy="plateau", patience=2)
    history = [{"accuracy": accuracy} for accuracy in (1, 2, 2, 1, 3, 3, 3)]
    assert [learning_rate(schedule, 0, history[:n]) for n in range(8)] == [1, 1, 1, 1, 0.5, 0.5, 0.5, 0.25]
