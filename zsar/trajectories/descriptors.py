"""Accepted tracks of one level, waiting while their descriptors are summed frame by frame."""

import numpy as np

from zsar.trajectories.histograms import DIRECTED, add_histograms
from zsar.trajectories.jit import kernel
from zsar.trajectories.planes import clamp, planes
from zsar.trajectories.settings import BINS, HEADER, Settings
from zsar.trajectories.simd import LANES


class Descriptors:
    """A queue of tracks in order of their last frame.

    A track's record is the start of its output row, then its histograms as
    (time cell, x cell, y cell, 33), so that one step adds to one stretch of memory.
    """

    def __init__(self, width: int, settings: Settings) -> None:
        self._settings = settings
        self._start = HEADER + 2 * settings.length
        bins = np.arange(self._start, settings.columns).reshape(-1, DIRECTED + 1)
        hog, hof, mbhx, mbhy, still = np.split(bins, range(BINS, DIRECTED + 1, BINS), axis=1)
        blocks = (np.arange(self._start), hog, np.hstack([hof, still]), mbhx, mbhy)
        self._output_order = np.concatenate(blocks, axis=None)

        self._records = np.empty((0, settings.columns), np.float32)
        self._pixels = np.empty((0, settings.length, 2), np.float32)
        self._ends = np.empty(0, np.int64)
        self._head = self._tail = 0
        self._sums = planes((width + LANES) * DIRECTED).reshape(-1, DIRECTED)
        self._still = planes(width)

    def add(self, t: int, rows: np.ndarray, pixels: np.ndarray) -> None:
        """Queue tracks that end on frame t, as `Tracks.finish` returns them."""
        if self._tail + len(rows) > len(self._records):
            waiting = slice(self._head, self._tail)
            self._head, self._tail = 0, self._tail - self._head
            self._records, self._pixels, self._ends = (
                _moved_to_front(array, waiting, 2 * (self._tail + len(rows)))
                for array in (self._records, self._pixels, self._ends)
            )
        new = slice(self._tail, self._tail + len(rows))
        self._records[new, : self._start] = rows
        self._records[new, self._start :] = 0
        self._pixels[new], self._ends[new] = pixels, t
        self._tail = new.stop

    def describe(self, t: int, grey: np.ndarray, flow: np.ndarray) -> None:
        """Add the step from frame t - 1 (`grey`) to frame t. All tracks that have it are queued."""
        if self._head == self._tail:
            return
        s, waiting = self._settings, slice(self._head, self._tail)
        run, cells = s.length // s.time_cells, s.space_cells
        steps = t + s.length - 1 - self._ends[waiting]
        columns = self._start + np.arange(run * s.time_cells) // run * cells**2 * (DIRECTED + 1)
        patches, firsts, most_open = _patches(
            self._pixels[waiting], steps, columns, grey.shape, s.patch
        )
        edges = np.empty((1 << most_open.bit_length(), cells, cells + 1, DIRECTED + 1), np.float32)
        self._sums[:], self._still[:] = 0, 0
        out = self._records[waiting]
        add_histograms(
            grey,
            flow,
            patches,
            firsts,
            s.patch // cells,
            1 / run,
            out,
            self._sums,
            self._still,
            edges,
        )

    def pop(self, t: int) -> np.ndarray:
        """Remove the tracks that end on frame t and return their rows."""
        count = int(self._ends[self._head : self._tail].searchsorted(t, "right"))
        self._head += count
        return self._records[self._head - count : self._head].take(self._output_order, axis=1)


def _moved_to_front(array: np.ndarray, part: slice, capacity: int) -> np.ndarray:
    out = array if len(array) >= capacity else np.empty((capacity, *array.shape[1:]), array.dtype)
    out[: part.stop - part.start] = array[part]
    return out


@kernel
def _patches(
    pixels: np.ndarray, steps: np.ndarray, columns: np.ndarray, shape: tuple[int, int], patch: int
) -> tuple[np.ndarray, np.ndarray, int]:
    """Each track's patch at its step, sorted for `add_histograms`, and the most on one row.

    Patches slide inward at the image's edges. Steps beyond `columns` fit no time cell.
    """
    height, width = shape
    tops = np.empty(len(steps), np.int64)
    firsts = np.zeros(height + 3, np.int64)
    for n, step in enumerate(steps):
        if step < len(columns):
            tops[n] = clamp(int(pixels[n, step, 1]) - patch // 2, height - patch + 1)
            firsts[tops[n] + 2] += 1
    for y in range(1, len(firsts)):
        firsts[y] += firsts[y - 1]
    patches = np.empty((firsts[-1], 3), np.int64)
    for n, step in enumerate(steps):
        if step < len(columns):
            i = firsts[tops[n] + 1]
            firsts[tops[n] + 1] += 1
            patches[i, 0] = clamp(int(pixels[n, step, 0]) - patch // 2, width - patch + 1)
            patches[i, 1], patches[i, 2] = n, columns[step]
    most_open = 0
    for y in range(height):
        most_open = max(most_open, firsts[y + 1] - firsts[max(y - patch, 0)])
    return patches, firsts, most_open
