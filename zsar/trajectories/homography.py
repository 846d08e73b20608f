"""A robust homography from point matches: RANSAC, then least squares on the inliers.

The steps are those of `cv2.findHomography`, which takes as long as all of the optical flow.
"""

import math

import numpy as np

from zsar.trajectories.jit import helper, kernel
from zsar.trajectories.planes import planes
from zsar.trajectories.simd import LANES, load, ramp, splat, store, total, where

_FEWEST_MATCHES = 51
_FEWEST_INLIERS = 26
_CONFIDENCE = 0.995
_REFINEMENTS = 2
# The same draws for every frame pair, so that no result depends on what was processed before.
_DRAWS = np.random.RandomState(0).random((2000, 4))


def fit_homography(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The 3x3 map that takes most (2, n) `source` points to within a pixel of their `target`.

    It is the identity when there are too few matches, or too few that agree.
    """
    count = source.shape[1]
    if count < _FEWEST_MATCHES:
        return np.eye(3)
    matches, agree, homography = planes(4, count), planes(count), np.eye(3)
    matches[:2], matches[2:] = source, target
    if _ransac(matches, _DRAWS, homography, agree) < _FEWEST_INLIERS:
        return np.eye(3)
    inliers = matches[:, agree > 0].astype(np.float64)
    for _ in range(_REFINEMENTS):
        homography.flat[:8] += _gauss_newton_step(homography, inliers)
    return homography


def _gauss_newton_step(homography: np.ndarray, matches: np.ndarray) -> np.ndarray:
    """The change to the first eight entries that lowers the squared distances to the targets."""
    points = np.vstack([matches[:2], np.ones(matches.shape[1])])
    points /= homography[2] @ points
    mapped = homography[:2] @ points
    jacobian = np.zeros((8, *mapped.shape))
    jacobian[0:3, 0] = jacobian[3:6, 1] = points
    jacobian[6:] = -points[:2, None] * mapped
    jacobian = jacobian.reshape(8, -1)
    normal, gradient = jacobian @ jacobian.T, jacobian @ (matches[2:] - mapped).ravel()
    units = np.sqrt(normal.diagonal())  # the entries differ by many orders of magnitude
    return np.linalg.lstsq(normal / np.outer(units, units), gradient / units)[0] / units


@helper
def _line(matches: np.ndarray, axis: int, a: int, b: int) -> tuple[float, float, float]:
    """The line through two source (axis 0) or target (axis 2) points: their cross product."""
    ax, ay = np.float64(matches[axis, a]), np.float64(matches[axis + 1, a])
    bx, by = np.float64(matches[axis, b]), np.float64(matches[axis + 1, b])
    return ay - by, bx - ax, ax * by - ay * bx


@helper
def _area_ratio(matches: np.ndarray, a: int, b: int, c: int) -> float:
    """How three matches scale their triangle; 0 if it is flat on either side."""
    p, q = _line(matches, 0, a, b), _line(matches, 2, a, b)
    before = p[0] * matches[0, c] + p[1] * matches[1, c] + p[2]
    after = q[0] * matches[2, c] + q[1] * matches[3, c] + q[2]
    return after / before if before else 0.0


@helper
def _through_four(matches: np.ndarray, chosen: np.ndarray, h: np.ndarray) -> bool:
    """Set `h` from four matches, unless a triangle of them is flat or turned over.

    With homogeneous sources p and targets q, H is the sum of q_a (p_b x p_c)^T over the cyclic
    orders (a, b, c) of the first three, each weighted by the area ratio of b, c and the fourth.
    """
    if _area_ratio(matches, chosen[0], chosen[1], chosen[2]) <= 0:
        return False
    h[:] = 0
    for i in range(3):
        a, b, c = chosen[i], chosen[(i + 1) % 3], chosen[(i + 2) % 3]
        weight, line = _area_ratio(matches, b, c, chosen[3]), _line(matches, 0, b, c)
        if weight <= 0:
            return False
        for j in range(3):
            h[0, j] += weight * line[j] * matches[2, a]
            h[1, j] += weight * line[j] * matches[3, a]
            h[2, j] += weight * line[j]
    last = h[2, 2]
    for j in range(9):
        h[j // 3, j % 3] /= last
    return last != 0


@helper
def _mark_inliers(matches: np.ndarray, h: np.ndarray, agree: np.ndarray) -> int:
    count = splat(0)
    for n in range(0, len(agree), LANES):
        x, y = load(matches, (0, n)), load(matches, (1, n))
        w = h[2, 0] * x + h[2, 1] * y + h[2, 2]
        dx = h[0, 0] * x + h[0, 1] * y + h[0, 2] - w * load(matches, (2, n))
        dy = h[1, 0] * x + h[1, 1] * y + h[1, 2] - w * load(matches, (3, n))
        near = where((dx * dx + dy * dy < w * w) & (ramp(n) < len(agree)), 1, 0)
        store(agree, (n,), near)
        count += near
    return int(total(count))


@kernel
def _ransac(matches: np.ndarray, draws: np.ndarray, best: np.ndarray, agree: np.ndarray) -> int:
    """Put the model with most inliers in `best`, mark them in `agree` and count them."""
    h, chosen = np.empty((3, 3)), np.empty(4, np.int64)
    most, needed = 0, math.inf
    for attempt in range(len(draws)):
        if attempt >= needed:
            break
        for i in range(4):
            chosen[i] = int(draws[attempt, i] * len(agree))
        count = _mark_inliers(matches, h, agree) if _through_four(matches, chosen, h) else 0
        if count > most:
            most = count
            for j in range(9):
                best[j // 3, j % 3] = h[j // 3, j % 3]
            needed = math.log(1 - _CONFIDENCE) / math.log1p(-((most / len(agree)) ** 4))
    _mark_inliers(matches, best, agree)
    return most
