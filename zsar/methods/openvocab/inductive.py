"""Score each video on its own against the class names."""

from collections.abc import Mapping

import numpy as np
from scipy.special import softmax

from zsar.methods.openvocab.prompts import Vocabulary
from zsar.params.openvocab import OpenvocabParams


def inductive(
    features: Mapping[str, np.ndarray],
    vocabularies: Mapping[str, Vocabulary],
    params: OpenvocabParams,
) -> np.ndarray:
    """Probabilities (N, classes), from `frames` (N, F, D), `video` (N, D) or both."""
    total = 0.0
    for model, x in features.items():
        x = x.mean(1, dtype=np.float32) if x.ndim == 3 else x
        total += x / np.linalg.norm(x, axis=1, keepdims=True) @ vocabularies[model].classes.T
    return softmax(100 * total / len(features), axis=1)
