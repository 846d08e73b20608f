"""Farnebäck's optical flow, keeping the median-filtered result of every pyramid level."""

from typing import Any

import cv2
import numpy as np

from zsar.trajectories.jit import helper, kernel
from zsar.trajectories.median import median_filter
from zsar.trajectories.planes import clamp, planes, repeat_ends
from zsar.trajectories.pyramid import AXX, AXY, AYY, BX, BY, RATIO, Pyramid
from zsar.trajectories.simd import (
    LANES,
    cross,
    first_lane,
    floor,
    lane,
    load,
    ramp,
    splat,
    store,
    where,
)

_RADIUS = 5
_TAPS = 2 * _RADIUS + 1
_WINDOW = cv2.getGaussianKernel(_TAPS, 1.5, cv2.CV_32F).ravel()[_RADIUS:].copy()
_EDGE_WEIGHTS = np.array([0.14, 0.14, 0.4472, 0.4472, 0.4472], np.float32)
_REGULARISER = 0.001
_GXX, _GYY, _GXY, _HX, _HY = range(5)  # terms of the normal equations G (u, v) = h


class Flow:
    """Computes flow pyramids, reusing its working memory."""

    def __init__(self, pyramid: Pyramid) -> None:
        self._unfiltered = pyramid.allocate(2)
        self._weights = [(_edge_weights(h), _edge_weights(w)) for h, w in pyramid.shapes]
        self._rows = [(planes(5, 1, w), planes(_TAPS, 5, w)) for _, w in pyramid.shapes]

    def compute(self, old: list[np.ndarray], new: list[np.ndarray], out: list[np.ndarray]) -> None:
        """Fill `out` with the (2, height, width) flow of each level, from two expansions."""
        for k in reversed(range(len(out))):
            flow = self._unfiltered[k]
            if k == len(out) - 1:
                flow[:] = 0
            else:
                for coarse, fine in zip(out[k + 1], flow, strict=True):
                    cv2.resize(coarse, fine.shape[::-1], fine)
            for gain in (float(RATIO), 1.0):
                refine(old[k], new[k], flow, gain, *self._weights[k], *self._rows[k])
            median_filter(flow, out[k])


def _edge_weights(size: int) -> np.ndarray:
    weights = planes(size)
    weights[:] = 1
    for from_edge in (weights, weights[::-1]):
        from_edge[: len(_EDGE_WEIGHTS)] *= _EDGE_WEIGHTS[:size]
    return weights


@helper
def _bilinear(images: np.ndarray, c: int, y: int, x: int, weights: Any) -> Any:
    return (
        weights[0] * load(images, (c, y, x))
        + weights[1] * load(images, (c, y, x + 1))
        + weights[2] * load(images, (c, y + 1, x))
        + weights[3] * load(images, (c, y + 1, x + 1))
    )


@helper
def _displaced(old: np.ndarray, new: np.ndarray, y: int, x: int, u: Any, v: Any) -> Any:
    """The coefficients of `new` at (x + u, y + v); outside it, no slope and the old curvature.

    Gathering lane by lane is slow. Flow is smooth, so 16 neighbours have few distinct
    whole-pixel displacements, and plain loads serve all the lanes that share one.
    """
    _, height, width = new.shape
    xs = ramp(x)
    left, top = floor(xs + u), floor(y + v)
    a, b = xs + u - left, y + v - top
    weights = ((1 - a) * (1 - b), a * (1 - b), (1 - a) * b, a * b)
    waiting = (xs < width) & (left >= 0) & (left < width - 1) & (top >= 0) & (top < height - 1)
    starts = left - ramp(0)

    bx = by = splat(0)
    axx, ayy, axy = load(old, (AXX, y, x)), load(old, (AYY, y, x)), load(old, (AXY, y, x))
    while first_lane(waiting) < LANES:
        row, start = lane(top, first_lane(waiting)), lane(starts, first_lane(waiting))
        same = waiting & (top == row) & (starts == start)
        waiting = waiting ^ same
        j, i = int(row), int(start)
        bx = where(same, _bilinear(new, BX, j, i, weights), bx)
        by = where(same, _bilinear(new, BY, j, i, weights), by)
        axx = where(same, _bilinear(new, AXX, j, i, weights), axx)
        ayy = where(same, _bilinear(new, AYY, j, i, weights), ayy)
        axy = where(same, _bilinear(new, AXY, j, i, weights), axy)
    return bx, by, axx, ayy, axy


@helper
def _blur_down(ring: np.ndarray, term: int, y: int, x: int, height: int) -> Any:
    total = _WINDOW[0] * load(ring, (y % _TAPS, term, x))
    for i in range(1, _RADIUS + 1):
        above = load(ring, (clamp(y - i, height) % _TAPS, term, x))
        below = load(ring, (clamp(y + i, height) % _TAPS, term, x))
        total += _WINDOW[i] * (above + below)
    return total


@kernel
def refine(
    old: np.ndarray,
    new: np.ndarray,
    flow: np.ndarray,
    gain: float,
    y_weights: np.ndarray,
    x_weights: np.ndarray,
    row: np.ndarray,
    ring: np.ndarray,
) -> None:
    """One iteration in place, starting from `gain` times `flow`.

    It is a single pass down the image: `row` holds the equations of the current row and `ring`
    those of the last 11, blurred across. A row is solved once the five below it are in the ring.
    """
    _, height, width = flow.shape
    for y in range(height + _RADIUS):
        if y < height:
            for x in range(0, width, LANES):
                u, v = gain * load(flow, (0, y, x)), gain * load(flow, (1, y, x))
                bx, by, axx, ayy, axy = _displaced(old, new, y, x, u, v)
                half = 0.5 * y_weights[y] * load(x_weights, (x,))
                p = half * (load(old, (AXX, y, x)) + axx)
                q = half * (load(old, (AYY, y, x)) + ayy)
                r = half * (load(old, (AXY, y, x)) + axy) * 0.5
                ex = half * (load(old, (BX, y, x)) - bx) + p * u + r * v
                ey = half * (load(old, (BY, y, x)) - by) + r * u + q * v
                store(row, (_GXX, 0, x), p * p + r * r)
                store(row, (_GYY, 0, x), q * q + r * r)
                store(row, (_GXY, 0, x), r * (p + q))
                store(row, (_HX, 0, x), p * ex + r * ey)
                store(row, (_HY, 0, x), r * ex + q * ey)
            repeat_ends(row, 0, width)
            for term in range(5):
                for x in range(0, width, LANES):
                    total = _WINDOW[0] * load(row, (term, 0, x))
                    for i in range(1, _RADIUS + 1):
                        total += _WINDOW[i] * (
                            load(row, (term, 0, x - i)) + load(row, (term, 0, x + i))
                        )
                    store(ring, (y % _TAPS, term, x), total)

        done = y - _RADIUS
        if done >= 0:
            for x in range(0, width, LANES):
                gxx = _blur_down(ring, _GXX, done, x, height)
                gyy = _blur_down(ring, _GYY, done, x, height)
                gxy = _blur_down(ring, _GXY, done, x, height)
                hx = _blur_down(ring, _HX, done, x, height)
                hy = _blur_down(ring, _HY, done, x, height)
                determinant = cross(gxx, gyy, gxy, gxy) + _REGULARISER
                inverse = where(determinant == 0, 0, 1 / determinant)
                store(flow, (0, done, x), cross(gyy, hx, gxy, hy) * inverse)
                store(flow, (1, done, x), cross(gxx, hy, gxy, hx) * inverse)
