"""Sampling points on one pyramid level, following them and judging the finished tracks."""

import math

import numpy as np

from zsar.trajectories.corners import Corners
from zsar.trajectories.jit import helper, kernel
from zsar.trajectories.planes import clamp
from zsar.trajectories.settings import HEADER, LAST_POSITION, Settings

# Limits in full-size pixels.
_STATIC_SPREAD = math.sqrt(3)
_ERRATIC_SPREAD = 50
_JUMP = 20
_JUMP_SHARE = 0.7
_CAMERA_STEP = 1
_LOST = -1  # the x of a track that has left the image


class Tracks:
    """The live tracks of one level, in cohorts: the tracks that started on the same frame.

    The cohort that starts on frame t is in slot t % length until it finishes. Each slot has
    room for a track in every square, but most cohorts are small and never touch the rest.
    """

    def __init__(
        self, shape: tuple[int, ...], scale: float, settings: Settings, improved: bool
    ) -> None:
        self._scale, self._stride, self._improved = scale, settings.stride, improved
        self._taken = np.zeros([side // settings.stride for side in shape], np.bool_)
        length, most = settings.length, self._taken.size
        self._counts = np.zeros(length, np.int64)
        self._points = np.empty((length, most, length + 1, 2), np.float32)  # slot, track, age, xy
        self._residuals = np.empty((length, most if improved else 0, length, 2), np.float32)

    def advance(self, t: int, flow: np.ndarray, residual: np.ndarray) -> None:
        """Move every track from frame t - 1 to frame t."""
        _advance(
            self._points,
            self._residuals,
            self._counts,
            t,
            flow,
            residual,
            self._taken,
            self._stride,
        )

    def finish(self, t: int, frame_shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        """End the cohort that frame t completes, and return its accepted tracks.

        The results are their rows up to the shape descriptor, (n, 10 + 2 length), with the two
        time columns left at zero, and the pixel where each step starts, (n, length, 2).
        """
        length = len(self._counts)
        slot = t % length
        count, self._counts[slot] = self._counts[slot], 0
        rows = np.zeros((count, HEADER + 2 * length), np.float32)
        pixels = np.empty((count, length, 2), np.float32)
        points, residuals = self._points[slot], self._residuals[slot]
        kept = _prune(points, residuals, self._improved, self._scale, frame_shape, rows, pixels)
        return rows[:kept], pixels[:kept]

    def sample(self, t: int, corners: Corners) -> None:
        """Start a track in every free square of frame t that has texture."""
        slot = t % len(self._counts)
        self._counts[slot] = _sample(
            corners.strength, corners.threshold, self._taken, self._stride, self._points[slot]
        )


@kernel
def _sample(
    strength: np.ndarray, threshold: float, taken: np.ndarray, stride: int, out: np.ndarray
) -> int:
    count = 0
    for j in range(taken.shape[0]):
        for i in range(taken.shape[1]):
            x, y = i * stride + stride // 2, j * stride + stride // 2
            out[count, 0, 0], out[count, 0, 1] = x, y
            count += (not taken[j, i]) & (strength[y, x] > threshold)
    return count


@kernel
def _advance(
    points: np.ndarray,
    residuals: np.ndarray,
    counts: np.ndarray,
    t: int,
    flow: np.ndarray,
    residual: np.ndarray,
    taken: np.ndarray,
    stride: int,
) -> None:
    """Append a point to each track, and mark the squares of those that stay alive as taken."""
    _, height, width = flow.shape
    length = len(counts)
    taken[:] = False
    for slot in range(length):
        age = (t - 1 - slot) % length
        for n in range(counts[slot]):
            x, y = points[slot, n, age, 0], points[slot, n, age, 1]
            points[slot, n, age + 1, 0] = _LOST
            if x == _LOST:
                continue
            i, j = clamp(int(np.rint(x)), width), clamp(int(np.rint(y)), height)
            x, y = x + flow[0, j, i], y + flow[1, j, i]
            if not (0 < x < width and 0 < y < height):
                continue
            points[slot, n, age + 1, 0], points[slot, n, age + 1, 1] = x, y
            if residuals.size:
                residuals[slot, n, age, 0] = residual[0, j, i]
                residuals[slot, n, age, 1] = residual[1, j, i]
            column, row = int(x / stride), int(y / stride)
            if age + 1 < length and row < taken.shape[0] and column < taken.shape[1]:
                taken[row, column] = True


@helper
def _mean_and_spread(path: np.ndarray, axis: int) -> tuple[float, float]:
    total = squares = 0.0
    for i in range(len(path)):
        total += path[i, axis]
    mean = total / len(path)
    for i in range(len(path)):
        squares += (path[i, axis] - mean) ** 2
    return mean, math.sqrt(squares / len(path))


@helper
def _total_and_longest(steps: np.ndarray) -> tuple[float, float]:
    total = longest = 0.0
    for i in range(len(steps)):
        size = math.sqrt(steps[i, 0] ** 2 + steps[i, 1] ** 2)
        total, longest = total + size, max(longest, size)
    return total, longest


@kernel
def _prune(
    points: np.ndarray,
    residuals: np.ndarray,
    improved: bool,
    scale: float,
    frame_shape: tuple[int, ...],
    rows: np.ndarray,
    pixels: np.ndarray,
) -> int:
    """Write out the tracks that are not static, erratic, jumps or camera motion; count them."""
    length = points.shape[1] - 1
    path, steps = np.empty((length + 1, 2), np.float32), np.empty((length, 2), np.float32)
    kept = 0
    for n in range(len(rows)):
        if points[n, length, 0] == _LOST:
            continue
        for i in range(length + 1):
            path[i, 0], path[i, 1] = points[n, i, 0] * scale, points[n, i, 1] * scale
        mean_x, spread_x = _mean_and_spread(path, 0)
        mean_y, spread_y = _mean_and_spread(path, 1)
        if not _STATIC_SPREAD <= max(spread_x, spread_y) <= _ERRATIC_SPREAD:
            continue
        for i in range(length):
            steps[i, 0], steps[i, 1] = path[i + 1, 0] - path[i, 0], path[i + 1, 1] - path[i, 1]
        distance, longest = _total_and_longest(steps)
        if longest > _JUMP and longest > _JUMP_SHARE * distance:
            continue
        total = distance
        if improved:
            for i in range(length):
                steps[i, 0], steps[i, 1] = residuals[n, i, 0] * scale, residuals[n, i, 1] * scale
            total, longest = _total_and_longest(steps)
            if longest <= _CAMERA_STEP:
                continue

        x = min(mean_x / frame_shape[1], LAST_POSITION)
        y = min(mean_y / frame_shape[0], LAST_POSITION)
        for i, value in enumerate((mean_x, mean_y, spread_x, spread_y, distance, scale, x, y)):
            rows[kept, 1 + i] = value
        for i in range(length):
            for axis in range(2):
                rows[kept, HEADER + 2 * i + axis] = steps[i, axis] / total
                pixels[kept, i, axis] = np.rint(points[n, i, axis])
        kept += 1
    return kept
