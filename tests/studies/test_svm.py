import math

import numpy as np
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
        terms = list(zip(svm.dual_coef_[0], svm.support_vectors_, strict=True))
        normal = math.sqrt(
            sum(a * b * math.exp(-gamma * np.sum((x - y) ** 2)) for a, x in terms for b, y in terms)
        )
        for fragment, decision in enumerate(svm.decision_function(asked)):
            assert scores[fragment, writer] == pytest.approx(1 / (1 + math.exp(-decision / normal)), abs=1e-4)
    assert scores.argmax(1).tolist() == [0, 1, 2] * 2
