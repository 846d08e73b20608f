"""Images with margins, so that vector loops need no special case at the ends of a row."""

import math

import numpy as np
from numpy.typing import DTypeLike

from zsar.trajectories.jit import helper
from zsar.trajectories.simd import LANES, splat, store


def planes(*shape: int, dtype: DTypeLike = np.float32) -> np.ndarray:
    """Zeros whose rows start on a vector boundary and have a vector of room on either side.

    Every array that a kernel passes to `load` or `store` past a row's end must come from here.
    """
    *rows, width = shape
    pitch = LANES * (-(-width // LANES) + 2)
    size = math.prod(rows) * pitch
    memory = np.zeros(size + LANES, dtype)
    start = -(memory.ctypes.data // memory.itemsize) % LANES
    return memory[start : start + size].reshape(*rows, pitch)[..., LANES : LANES + width]


@helper
def clamp(index: int, size: int) -> int:
    """The index to read when the border repeats the edge pixel."""
    return min(max(index, 0), size - 1)


@helper
def mirror(index: int, size: int) -> int:
    """The index to read when the border reflects about the edge pixel (less than `size` away)."""
    return size - 1 - abs(size - 1 - abs(index))


@helper
def repeat_ends(rows: np.ndarray, y: int, width: int) -> None:
    """Fill the margins of rows[:, y] with the edge pixels."""
    for c in range(len(rows)):
        store(rows, (c, y, -LANES), splat(rows[c, y, 0]))
        store(rows, (c, y, width), splat(rows[c, y, width - 1]))
