import math

import pytest
import torch
from sklearn.svm import OneClassSVM
from torch.nn.functional import normalize

from engine.studies.svm import NU, fit_machines


@pytest.mark.parametrize("gamma", [0.5, 4.0])
def test_scores_agree_with_one_scikit_learn_svm_for_each_writer_and_a_sigmoid(gamma):
    torch.manual_seed(0)
    centres = torch.randn(3, 8)
    enrolled = [normalize(c + 0.4 * torch.randn(n, 8)) for c, n in zip(centres, (30, 12, 21), strict=True)]
    asked = normalize(centres.repeat(2, 1) + 0.2 * torch.randn(6, 8))
    scores = fit_machines(enrolled, gamma, torch.device("cpu")).scores(asked)

    for writer, features in enumerate(enrolled):
        svm = OneClassSVM(gamma=gamma, nu=NU).fit(features)
        for fragment, decision in enumerate(svm.decision_function(asked)):
            assert scores[fragment, writer] == pytest.approx(
                1 / (1 + math.exp(-decision / svm.offset_[0])), abs=1e-4
            )
    assert scores.argmax(1).tolist() == [0, 1, 2] * 2


def test_a_fragment_unlike_anyone_favours_neither_a_steady_hand_nor_a_varied_one():
    torch.manual_seed(0)
    axes = torch.eye(8)
    enrolled = [normalize(axes[0] + spread * torch.randn(40, 8)) for spread in (0.02, 0.3)]
    [[steady, varied]] = fit_machines(enrolled, 8.0, torch.device("cpu")).scores(-axes[:1]).tolist()
    assert steady == pytest.approx(varied, abs=1e-6)
