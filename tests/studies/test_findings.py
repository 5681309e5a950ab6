import numpy as np
import pytest

from engine.nets.variants import ATTENTION
from engine.studies.findings import findings
from engine.studies.intervals import with_interval


def row(low, high, **changes):
    gain = {"gain": (low + high) / 2, "gain_low": low, "gain_high": high}
    return {"method": "combined", "data": "a", "trained_on": "a", "versus": "baseline", **gain, **changes}


@pytest.mark.parametrize(
    ("rows", "verdict"),
    [
        ([row(0.2, 1)], "agrees"),
        ([row(-0.2, 1)], "within noise"),
        ([row(-2, -1)], "disagrees"),
        ([row(1, 2), row(-2, -1)], "mixed"),
    ],
)
def test_a_claim_is_judged_by_the_interval_of_the_paired_difference(rows, verdict):
    assert [finding.verdict for finding in findings("streams", rows)] == [verdict]


def test_attention_losing_across_sets_agrees_with_the_paper():
    [finding] = findings("cross-dataset", [row(-3, -1, method=ATTENTION, trained_on="b")])
    assert (finding.verdict, finding.claim) == ("agrees", "Across sets, attention transfers worse.")


def test_the_interval_is_as_wide_as_the_number_of_writers_makes_it_however_many_words_they_have():
    writers = np.repeat(range(100), 50)
    figures = with_interval("top1", 100.0 * (writers % 2), writers)
    assert figures["top1"] == 50
    assert figures["top1_high"] - figures["top1_low"] == pytest.approx(2 * 1.96 * 50 / 100**0.5, rel=0.1)


def test_few_writers_and_an_undertrained_rival_confirm_nothing():
    def measured(method, top1, versus):
        accuracy = {"top1": top1, "top1_low": top1 - 2, "top1_high": top1 + 2, "among": 12, "preset": "small"}
        return row(30, 40, method=method, versus=versus, data="iam-words", subset="all", **accuracy)

    rows = [measured("gr-rnn", 60, None), measured(ATTENTION, 95, "gr-rnn")]
    assert [finding.verdict for finding in findings("comparison", rows)] == ["not tested", "not tested"]
