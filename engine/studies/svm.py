"""Enrols writers from a network's features, with a one-class SVM each (Kumar and Sundaram, VII-E)."""

from dataclasses import dataclass

import torch
from sklearn.svm import OneClassSVM
from torch import Tensor
from torch.nn.functional import normalize
from torch.nn.utils.rnn import pad_sequence

from engine.nets.two_stream import TwoStream
from engine.training.device import mixed_precision
from engine.training.two_stream import Labelled, accuracies

# Scoring costs a kernel value for each support vector of every writer, so each enrols a sample.
ENROLLED_FRAGMENTS = 400
# The paper gives neither. Validation words choose the kernel's width; nu is scikit-learn's default.
GAMMAS = (4.0, 8.0, 2.0)
NU = 0.5


def kernel(first: Tensor, second: Tensor, gamma: float) -> Tensor:
    """The RBF kernel between rows of unit length."""
    return torch.addmm(first.new_full((), -2 * gamma), first, second.T, alpha=2 * gamma).exp_()


@dataclass(frozen=True)
class Machines:
    """All the writers' SVMs, padded to one size.

    `support` is (writers, vectors, features) and `weights` (writers, vectors). Each SVM is divided by its
    threshold, so that a fragment unlike anyone gets -1 from all. Unscaled, it would favour whoever has the
    lowest threshold.
    """

    support: Tensor
    weights: Tensor
    gamma: float

    def scores(self, features: Tensor) -> Tensor:
        """(fragments, writers): the p of equation 8."""
        # Writers' decision values differ by less than half precision resolves.
        with torch.autocast(features.device.type, enabled=False):
            near = kernel(features, self.support.flatten(0, 1), self.gamma).view(-1, *self.weights.shape)
            return (torch.einsum("fwv,wv->fw", near, self.weights) - 1).sigmoid()


def fit_machines(enrolled: list[Tensor], gamma: float, device: torch.device) -> Machines:
    """One SVM for each writer's features (fragments, features), which are of unit length, on the CPU."""
    support, weights = [], []
    for features in enrolled:
        svm = OneClassSVM(kernel="precomputed", nu=NU).fit(kernel(features, features, gamma).numpy())
        support.append(features[svm.support_])
        weights.append(features.new_tensor(svm.dual_coef_[0] / svm.offset_[0]))
    return Machines(
        pad_sequence(support, batch_first=True).to(device),
        pad_sequence(weights, batch_first=True).to(device),
        gamma,
    )


def svm_scores(network: TwoStream, fit: Labelled, validation: Labelled, test: Labelled, seed: int) -> Tensor:
    """(test words, writers): equation 8, for writers whom the network need never have seen."""
    owners = fit.labels[fit.sheet.word_of].cpu()
    order = torch.randperm(len(owners), generator=torch.Generator().manual_seed(seed))
    owners = owners[order]
    chosen = [order[owners == writer][:ENROLLED_FRAGMENTS] for writer in range(int(owners.max()) + 1)]
    features_of = mixed_precision(fit.labels.device)(network.features)
    known = torch.cat(list(fit.sheet.through(features_of, torch.cat(chosen).to(fit.labels.device))))
    mean, spread = known.mean(dim=0), known.std(dim=0) + 1e-3

    def standard(features: Tensor) -> Tensor:
        return normalize((features.float() - mean) / spread)

    def word_scores(machines: Machines, words: Labelled) -> Tensor:
        return words.sheet.word_means(lambda cut: machines.scores(standard(features_of(cut))))

    enrolled = list(torch.split(standard(known).cpu(), [len(fragments) for fragments in chosen]))
    best = max(
        (fit_machines(enrolled, gamma, known.device) for gamma in GAMMAS),
        key=lambda machines: accuracies(word_scores(machines, validation), validation.labels)["accuracy"],
    )
    return word_scores(best, test)
