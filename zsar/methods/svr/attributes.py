"""Direct and indirect attribute prediction (Lampert, Nickisch and Harmeling 2009)."""

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import log_expit, softmax
from torch import Tensor

from zsar.methods.svr.solver import Machine
from zsar.split import Indices

_SUREST = 1e-6  # no single attribute may rule a class out


def signs(positive: NDArray, device: torch.device) -> Tensor:
    """Yes and no as the 1 and -1 of an SVM."""
    return torch.tensor(positive, dtype=torch.float32, device=device) * 2 - 1


def attribute_scores(
    machine: Machine,
    labels: Indices,
    table: NDArray,
    test: Indices,
    candidates: Indices,
    folds: int,
    seed: int,
) -> dict[str, NDArray[np.float32]]:
    """`dap` and `iap` scores (len(test), len(candidates)). `labels` are the training videos'."""
    seen = np.unique(labels)
    table = table[:, table[seen].any(axis=0) & ~table[seen].all(axis=0)].astype(np.float64)
    prior = table[seen].mean(axis=0)

    positive = np.hstack([table[labels] == 1, labels[:, None] == seen])
    odds = _calibrated_log_odds(machine, positive, _folds(labels, folds, seed), test)
    attribute_odds, class_odds = np.hsplit(odds, [table.shape[1]])
    posteriors = {
        "dap": np.exp(log_expit(attribute_odds)),
        "iap": softmax(log_expit(class_odds), axis=1) @ table[seen],
    }

    def log_product(posterior: NDArray) -> NDArray[np.float32]:
        """log of the product over attributes of p(the class's value | video) / p(that value)."""
        p, has = posterior.clip(_SUREST, 1 - _SUREST), table[candidates].T
        total = np.log(p / prior) @ has + np.log((1 - p) / (1 - prior)) @ (1 - has)
        return total.astype(np.float32)

    return {variant: log_product(posterior) for variant, posterior in posteriors.items()}


def _folds(labels: Indices, count: int, seed: int) -> Indices:
    """A fold number per video, with each class dealt out evenly."""
    order = np.lexsort((np.random.default_rng(seed).random(len(labels)), labels))
    return order.argsort() % count


def _calibrated_log_odds(
    machine: Machine, positive: NDArray, fold: Indices, test: Indices
) -> NDArray:
    """One SVM per column of `positive` (n, outputs), with Platt's sigmoid on held-out values."""
    targets = signs(positive, machine.device)
    held_out = torch.empty_like(targets)
    for number in np.unique(fold):
        rows = np.flatnonzero(fold == number)
        without = targets.clone()
        without[rows] = 0
        held_out[rows] = machine.classify(without, machine.kernel.train[rows])
    columns = zip(held_out.T.cpu().numpy(), positive.T, strict=True)
    slope, offset = np.transpose([_platt(*column) for column in columns])
    return machine.classify(targets, test).cpu().numpy() * slope + offset


def _platt(values: NDArray, positive: NDArray) -> tuple[float, float]:
    """Slope and offset of a logistic fit to Platt's softened labels."""
    from sklearn.linear_model import LogisticRegression

    soft = np.where(positive, 1 - 1 / (positive.sum() + 2), 1 / ((~positive).sum() + 2))
    model = LogisticRegression(C=1e3, solver="newton-cholesky", tol=1e-6).fit(
        np.tile(values, 2).astype(np.float64)[:, None],
        np.repeat([1, 0], len(values)),
        sample_weight=np.concatenate([soft, 1 - soft]),
    )
    return model.coef_.item(), model.intercept_.item()
