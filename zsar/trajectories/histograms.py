"""HOG, HOF and MBH of many patches of one frame, in a single pass down the image.

Each pixel column keeps running sums of its votes: 8 directions for each of HOG, HOF, MBHx and
MBHy, which makes two vectors, and a count of motionless pixels. A cell's histogram is the sum
over its columns as the pass leaves it, minus the same sum as the pass entered it. Columns that no
patch covers at the current row are skipped.
"""

import math
from typing import Any

import numpy as np

from zsar.trajectories.jit import helper, kernel
from zsar.trajectories.planes import mirror
from zsar.trajectories.settings import BINS
from zsar.trajectories.simd import (
    LANES,
    absolute,
    half_sums,
    lane,
    load,
    maximum,
    minimum,
    ramp,
    splat,
    sqrt,
    store,
    total,
    where,
)

DIRECTED = 4 * BINS  # values per cell, apart from HOF's "no motion" bin
_MOTIONLESS = 0.4  # pixels
_PRIOR = 0.05  # added to every bin
# OpenCV's fastAtan2, rescaled from radians to bins.
_ATAN = np.array([0.99978784, -0.32580840, 0.15557865, -0.04432656]) * BINS / (2 * math.pi)


@helper
def _polar(a: Any, b: Any) -> Any:
    """Magnitude, and direction in bins from 0 to 8."""
    across, down = absolute(a), absolute(b)
    c = minimum(across, down) / (maximum(across, down) + 2.2e-16)
    c2 = c * c
    angle = (((_ATAN[3] * c2 + _ATAN[2]) * c2 + _ATAN[1]) * c2 + _ATAN[0]) * c
    angle = where(down > across, BINS / 4 - angle, angle)
    angle = where(a < 0, BINS / 2 - angle, angle)
    return sqrt(a * a + b * b), where(b < 0, BINS - angle, angle)


@helper
def _gradient(images: np.ndarray, channel: Any, y: int, x: int) -> Any:
    height, width = images.shape[-2:]
    dx = load(images, (*channel, y, x + 1)) - load(images, (*channel, y, x - 1))
    above = load(images, (*channel, mirror(y - 1, height), x))
    below = load(images, (*channel, mirror(y + 1, height), x))
    return _polar(where((ramp(x) > 0) & (ramp(x) < width - 1), dx, 0), below - above)


@helper
def _vote(
    grey: np.ndarray,
    flow: np.ndarray,
    y: int,
    x: int,
    sums: np.ndarray,
    still: np.ndarray,
    polar: np.ndarray,
) -> None:
    """Add the votes of pixels x to x + 15 of row y to their columns' sums."""
    speed, heading = _polar(load(flow, (0, y, x)), load(flow, (1, y, x)))
    store(still, (x,), load(still, (x,)) + where(speed > _MOTIONLESS, 0, 1))
    hof = where(speed > _MOTIONLESS, speed, 0), heading
    fields = (
        _gradient(grey, (), y, x),
        hof,
        _gradient(flow, (0,), y, x),
        _gradient(flow, (1,), y, x),
    )
    for field in range(4):
        store(polar, (field, 0, 0), fields[field][0])
        store(polar, (field, 1, 0), fields[field][1])

    low = ramp(0) < BINS
    centres = where(low, ramp(0), ramp(-BINS))
    for i in range(LANES):
        for pair in range(2):
            size = where(low, polar[2 * pair, 0, i], polar[2 * pair + 1, 0, i])
            angle = where(low, polar[2 * pair, 1, i], polar[2 * pair + 1, 1, i])
            # 1 at a bin's centre, falling to 0 at its neighbours' centres, around the circle.
            share = maximum(absolute(absolute(angle - centres) - BINS / 2) - (BINS / 2 - 1), 0)
            index = (x + i, pair * LANES)
            store(sums, index, load(sums, index) + size * share)


@helper
def _read_edge(
    sums: np.ndarray,
    still: np.ndarray,
    left: int,
    side: int,
    edges: np.ndarray,
    slot: int,
    edge: int,
) -> None:
    """Sum the columns of each cell along one horizontal edge of a patch's grid."""
    for column in range(edges.shape[1]):
        first = second = motionless = splat(0)
        start = left + column * side
        for x in range(start, start + side):
            first += load(sums, (x, 0))
            second += load(sums, (x, LANES))
        for x in range(0, side, LANES):
            motionless += where(ramp(x) < side, load(still, (start + x,)), 0)
        store(edges, (slot, column, edge, 0), first)
        store(edges, (slot, column, edge, LANES), second)
        edges[slot, column, edge, DIRECTED] = total(motionless)


@helper
def _cell(edges: np.ndarray, slot: int, column: int, row: int) -> Any:
    below, above = (slot, column, row + 1), (slot, column, row)
    return (
        load(edges, (*below, 0)) - load(edges, (*above, 0)) + _PRIOR,
        load(edges, (*below, LANES)) - load(edges, (*above, LANES)) + _PRIOR,
        edges[(*below, DIRECTED)] - edges[(*above, DIRECTED)] + _PRIOR,
    )


@helper
def _add_root_sift(
    edges: np.ndarray, slot: int, weight: float, out: np.ndarray, track: int, start: int
) -> None:
    """Normalise a patch's four descriptors and add `weight` times them to out[track, start:]."""
    cells = edges.shape[1]
    first_total = second_total = splat(0)
    still_total = 0.0
    for column in range(cells):
        for row in range(cells):
            first, second, still = _cell(edges, slot, column, row)
            first_total += first
            second_total += second
            still_total += still
    first_scale = weight**2 / (half_sums(first_total) + where(ramp(0) < BINS, 0, still_total))
    second_scale = weight**2 / half_sums(second_total)
    for column in range(cells):
        for row in range(cells):
            first, second, still = _cell(edges, slot, column, row)
            i = start + (column * cells + row) * (DIRECTED + 1)
            store(out, (track, i), load(out, (track, i)) + sqrt(first * first_scale))
            i += LANES
            store(out, (track, i), load(out, (track, i)) + sqrt(second * second_scale))
            out[track, i + LANES] += math.sqrt(np.float32(still) * lane(first_scale, BINS))


@kernel
def add_histograms(
    grey: np.ndarray,
    flow: np.ndarray,
    patches: np.ndarray,
    firsts: np.ndarray,
    side: int,
    weight: float,
    out: np.ndarray,
    sums: np.ndarray,
    still: np.ndarray,
    edges: np.ndarray,
) -> None:
    """Add `weight` times the descriptors of square patches to rows of `out`.

    `patches` is (n, 3): left edge, row of `out` and first column in it, sorted by top edge, and
    those from firsts[y] to firsts[y + 1] have their top at y. A patch's values go out as
    (x cell, y cell, 33): HOG, HOF, MBHx, MBHy, no motion. Cells are `side` pixels wide.

    Working memory: `sums` (width, 32) and `still` (width,), zeroed, with room for 15 more
    columns; `edges` (slots, cells, cells + 1, 33), a power of two of slots for the open patches.
    """
    height, width = grey.shape
    cells, slots = edges.shape[1], len(edges)
    covered_until = np.zeros(width // LANES + 1, np.int64)
    polar = np.empty((4, 2, LANES), np.float32)
    for y in range(height + 1):
        for edge in range(min(cells, y // side) + 1):
            top = y - edge * side
            for n in range(firsts[top], firsts[top + 1]):
                left, slot = patches[n, 0], n & (slots - 1)
                _read_edge(sums, still, left, side, edges, slot, edge)
                if edge == 0:
                    for block in range(left // LANES, (left + cells * side - 1) // LANES + 1):
                        covered_until[block] = y + cells * side
                elif edge == cells:
                    _add_root_sift(edges, slot, weight, out, patches[n, 1], patches[n, 2])
        for block in range(len(covered_until)):
            if y < covered_until[block]:
                _vote(grey, flow, y, block * LANES, sums, still, polar)
