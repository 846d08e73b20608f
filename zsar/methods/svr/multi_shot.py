"""The paper's supervised classifiers, each one SVM per class against the rest."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor

from zsar.errors import ZsarError
from zsar.methods.svr.attributes import signs
from zsar.methods.svr.data import SvrData
from zsar.methods.svr.distances import Floats
from zsar.methods.svr.embedding import project
from zsar.methods.svr.kernels import rbf_kernel
from zsar.methods.svr.solver import Machine
from zsar.params.svr import SvrParams
from zsar.split import Indices


def multi_shot(
    data: SvrData,
    folds: Iterable[tuple[Indices, Indices]],
    params: SvrParams,
    device: torch.device,
    seed: int,
) -> list[dict[str, Floats]]:
    """Scores (test videos, all classes) for each fold of (training, test) video numbers.

    The variants are `ours`, `low_level` and, given attributes, `hla`. A class without a training
    video comes last. Auxiliary videos are not used.
    """
    return [_fold(data, train, test, params, device, seed) for train, test in folds]


def _fold(
    data: SvrData, train: Indices, test: Indices, params: SvrParams, device: torch.device, seed: int
) -> dict[str, Floats]:
    if len(train) == 0 or len(test) == 0:
        raise ZsarError(
            f"A multi-shot fold has {len(train)} training and {len(test)} test videos. "
            "Give every fold some of both."
        )
    labels = data.labels[train]
    present = np.unique(labels)
    one_against_rest = signs(labels[:, None] == present, device)
    both = np.concatenate([train, test])

    def rbf_svm(points: Tensor) -> Tensor:
        """`points` has a row for each of `both`."""
        fit, scored = np.split(np.arange(len(both)), [len(train)])
        machine = Machine(rbf_kernel(points, fit, params, seed), params)
        return machine.classify(one_against_rest, scored)

    def all_classes(values: Tensor) -> Floats:
        scores = (values.amin(dim=1, keepdim=True) - 1).repeat(1, len(data.class_vectors))
        scores[:, present] = values
        return scores.cpu().numpy()

    chi2 = data.machine(train, params, device, seed)
    values = {
        "ours": rbf_svm(project(chi2, data.class_vectors[labels], both)),
        "low_level": chi2.classify(one_against_rest, test),
    }
    if data.attributes is not None:
        values["hla"] = rbf_svm(chi2.classify(signs(data.attributes[labels], device), both))
    return {variant: all_classes(value) for variant, value in values.items()}
