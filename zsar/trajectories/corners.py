"""Shi and Tomasi's corner strength, which decides where tracks and camera matches start."""

from typing import Any

import numpy as np

from zsar.trajectories.jit import helper, kernel
from zsar.trajectories.planes import mirror
from zsar.trajectories.simd import LANES, lane, load, maximum, ramp, splat, sqrt, store, where

QUALITY = 0.001  # a corner is stronger than this share of the strongest
_SPACING = 3  # least distance between the corners of `strongest_corners`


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
def corner_strength(grey: np.ndarray, out: np.ndarray, ring: np.ndarray) -> float:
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
