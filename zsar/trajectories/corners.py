"""Shi and Tomasi's corner strength, which decides where tracks and camera matches start."""

from typing import Any

import numpy as np

from zsar.trajectories.jit import helper, kernel
from zsar.trajectories.planes import mirror, planes
from zsar.trajectories.simd import (
    LANES,
    first_lane,
    lane,
    load,
    maximum,
    ramp,
    splat,
    sqrt,
    store,
    where,
)

_QUALITY = 0.001  # a corner is stronger than this share of the strongest
_MOST = 1000  # corners from `strongest`
_REACH = 2  # along one axis at least, they are further apart than this


class Corners:
    """The corner strength of one pyramid level in the latest frame."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.strength = planes(*shape)
        self.threshold = 0.0
        self._ring = planes(4, 3, shape[1])

    def measure(self, grey: np.ndarray) -> None:
        self.threshold = _QUALITY * _smaller_eigenvalues(grey, self.strength, self._ring)

    def strongest(self, excluded: np.ndarray) -> np.ndarray:
        """`cv2.goodFeaturesToTrack(grey, 1000, 0.001, 3, mask=~excluded)` as (2, n) integers."""
        threshold = self.threshold
        if excluded.any():
            threshold = _QUALITY * float(self.strength.max(where=~excluded, initial=0))
        keys = _peaks(self.strength, threshold)
        keys.sort()
        return _spread_out(keys, excluded.copy()).T


@helper
def _across(rows: np.ndarray, index: Any, x: int, width: int) -> Any:
    """Left, centre and right neighbours in rows[index], with a mirrored border."""
    xs = ramp(x)
    left, right = load(rows, (*index, x - 1)), load(rows, (*index, x + 1))
    return where(xs == 0, right, left), load(rows, (*index, x)), where(xs == width - 1, left, right)


@helper
def _box(ring: np.ndarray, term: int, y: int, x: int, height: int, width: int) -> Any:
    total = splat(0)
    for j in range(y - 1, y + 2):
        left, centre, right = _across(ring, (mirror(j, height) % 4, term), x, width)
        total += left + centre + right
    return total


@kernel
def _smaller_eigenvalues(grey: np.ndarray, out: np.ndarray, ring: np.ndarray) -> float:
    """`cv2.cornerMinEigenVal(grey, 3)` times a constant. Returns the largest value.

    `ring`, (4, 3, width), holds the products of Sobel derivatives for the latest rows.
    """
    height, width = grey.shape
    best = splat(0)
    for y in range(height + 1):
        for x in range(0, width if y < height else 0, LANES):
            nw, north, ne = _across(grey, (mirror(y - 1, height),), x, width)
            west, _, east = _across(grey, (y,), x, width)
            sw, south, se = _across(grey, (mirror(y + 1, height),), x, width)
            dx = ne - nw + 2 * (east - west) + se - sw
            dy = sw - nw + 2 * (south - north) + se - ne
            store(ring, (y % 4, 0, x), 0.5 * dx * dx)
            store(ring, (y % 4, 1, x), dx * dy)
            store(ring, (y % 4, 2, x), 0.5 * dy * dy)
        for x in range(0, width if y > 0 else 0, LANES):
            a = _box(ring, 0, y - 1, x, height, width)
            b = _box(ring, 1, y - 1, x, height, width)
            c = _box(ring, 2, y - 1, x, height, width)
            strength = where(ramp(x) < width, a + c - sqrt((a - c) * (a - c) + b * b), 0)
            store(out, (y - 1, x), strength)
            best = maximum(best, strength)
    largest = 0.0
    for i in range(LANES):
        largest = max(largest, lane(best, i))
    return largest


@kernel
def _peaks(strength: np.ndarray, threshold: float) -> np.ndarray:
    """The 3x3 maxima off the border, as sort keys: the bits of the strength, then the position."""
    height, width = strength.shape
    keys = np.empty(strength.size, np.int64)
    count = 0
    for y in range(1, height - 1):
        for x in range(1, width - 1, LANES):
            centre = highest = load(strength, (y, x))
            for j in range(-1, 2):
                for i in range(-1, 2):
                    highest = maximum(highest, load(strength, (y + j, x + i)))
            found = (centre == highest) & (centre > threshold) & (ramp(x) < width - 1)
            while first_lane(found) < LANES:
                i = x + first_lane(found)
                found = found & (ramp(x) > i)
                keys[count] = np.float32(strength[y, i]).view(np.int32) << 32 | y * width + i
                count += 1
    return keys[:count]


@kernel
def _spread_out(keys: np.ndarray, blocked: np.ndarray) -> np.ndarray:
    """Going down the sorted peaks, the (x, y) of those that are not close to an earlier choice."""
    height, width = blocked.shape
    corners = np.empty((_MOST, 2), np.int64)
    count = 0
    for n in range(len(keys) - 1, -1, -1):
        y, x = divmod(keys[n] & 0xFFFFFFFF, width)
        if blocked[y, x]:
            continue
        for j in range(max(y - _REACH, 0), min(y + _REACH + 1, height)):
            for i in range(max(x - _REACH, 0), min(x + _REACH + 1, width)):
                blocked[j, i] = True
        corners[count, 0], corners[count, 1] = x, y
        count += 1
        if count == _MOST:
            break
    return corners[:count]
