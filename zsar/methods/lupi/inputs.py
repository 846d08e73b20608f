"""What the method is given: N videos of D features, and C classes as word vectors of W values."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from zsar.split import Indices

Floats = NDArray[np.floating]


@dataclass(frozen=True)
class Kinetics:
    """What the backbone knows about the K action names that it was trained on."""

    directions: Floats
    """(K, D): the direction in feature space that stands for each name."""
    words: Floats
    """(K, W): the names' word vectors."""
    matches: NDArray[np.bool_]
    """(C, K): which names mean the same action as a class."""

    def matching(self, classes: Indices) -> Indices:
        """The names that match any of these classes."""
        return np.flatnonzero(self.matches[classes].any(axis=0))


@dataclass(frozen=True)
class Checkpoint:
    """A video layer trained elsewhere."""

    weight: Floats
    """(W, D)"""
    bias: Floats
    """(W,)"""


@dataclass(frozen=True)
class Inputs:
    """One data set."""

    features: Floats
    """(N, D)"""
    labels: Indices
    """(N,). Only those of training videos are read."""
    class_vectors: Floats
    """(C, W): f_y."""
    object_vectors: Floats | None = None
    """f_o: (C, W), or (splits, C, W) when it differs by split. Only seen classes' rows are read."""
    start: Kinetics | Checkpoint | None = None
    """What `lupi.start` calls for: `Kinetics` when warm, a `Checkpoint`, nothing when random."""
