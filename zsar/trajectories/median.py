"""A 5x5 median filter made of minima and maxima."""

from typing import Any

import numpy as np

from zsar.trajectories.jit import helper, kernel
from zsar.trajectories.planes import clamp, repeat_ends
from zsar.trajectories.simd import LANES, load, merged, store


@helper
def _sorted_row(images: np.ndarray, c: int, y: int, x: int) -> Any:
    """The five pixels around x, in rising order."""
    y = clamp(y, images.shape[1])
    left = merged((load(images, (c, y, x - 2)),), (load(images, (c, y, x - 1)),))
    right = merged((load(images, (c, y, x + 1)),), (load(images, (c, y, x + 2)),))
    return merged(merged(left, (load(images, (c, y, x)),)), right)


@kernel
def median_filter(images: np.ndarray, out: np.ndarray) -> None:
    """`cv2.medianBlur(image, 5)` of each of (channels, height, width) images.

    The windows of rows y and y + 1 share four rows. Of those 20 values only the middle six can
    be a median, and the sorted lower two rows serve again as the next step's upper two.
    """
    channels, height, width = images.shape
    for y in range(height):
        repeat_ends(images, y, width)
    for c in range(channels):
        for x in range(0, width, LANES):
            top = centre = _sorted_row(images, c, 0, x)
            upper = merged(top, centre)
            below = _sorted_row(images, c, 1, x)
            for y in range(0, height, 2):
                lowest, bottom = _sorted_row(images, c, y + 2, x), _sorted_row(images, c, y + 3, x)
                lower = merged(below, lowest)
                middle = merged(upper, lower)[7:13]
                store(out, (c, y, x), merged(middle, top)[5])
                if y + 1 < height:
                    store(out, (c, y + 1, x), merged(middle, bottom)[5])
                top, centre, below, upper = centre, lowest, bottom, lower
