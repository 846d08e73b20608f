"""Estimate how many videos each class has.

Predicted sizes are uneven for two reasons: the classes are, or the text model favours some names.
A favoured name wins videos that were close calls, so taking them back costs little. A class that
is rare or absent can be filled only with videos that clearly belong elsewhere, which costs much.
"""

import numpy as np
from scipy.special import entr

from zsar.methods.openvocab.vectors import Floats

SINKHORN_STEPS = 30


def evenness(q: Floats, tolerance: float) -> float:
    """How far to believe in equal sizes, from 0 to 1, given probabilities q (N, classes).

    The cost of equal sizes is the mean KL(q_equal || q); belief is 1/2 at a cost of `tolerance`.
    Any sizes are cheap when q says little, so the tolerance shrinks if q holds less than 1 nat.
    """
    if tolerance == 0:
        return 0.0
    factors = _sinkhorn(q, np.ones(q.shape[1], dtype=np.float32))
    totals = q @ factors
    cost = np.mean(q @ (factors * np.log(factors)) / totals - np.log(totals))
    information = entr(q.mean(axis=0)).sum() - entr(q).sum(axis=1).mean()
    tolerance *= min(float(information), 1)
    return tolerance**4 / (tolerance**4 + max(float(cost), 1e-9) ** 4)


def resize(q: Floats, belief: float) -> Floats:
    """Change q in place, so that classes of predicted size m get sizes ~ m ** (1 - belief)."""
    q *= _sinkhorn(q, q.sum(axis=0) ** (1 - belief))
    q /= q.sum(axis=1, keepdims=True)
    return q


def _sinkhorn(q: Floats, sizes: Floats) -> Floats:
    """A factor per class that brings the column sums of row-normalised q towards `sizes`."""
    sizes = sizes * (len(q) / sizes.sum())
    factors = np.ones_like(sizes)
    for _ in range(SINKHORN_STEPS):
        factors = sizes / (1 / (q @ factors) @ q)
    return factors
