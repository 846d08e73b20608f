"""The two pyramids of a frame: grey levels, and the polynomials that optical flow compares."""

from itertools import pairwise

import cv2
import numpy as np

from zsar.trajectories.jit import kernel
from zsar.trajectories.planes import clamp, planes, repeat_ends
from zsar.trajectories.settings import Settings
from zsar.trajectories.simd import LANES, load, splat, store

RATIO = np.float32(np.sqrt(2))
BX, BY, AXX, AYY, AXY = range(5)  # planes of a polynomial expansion

_RADIUS = 7
_G = cv2.getGaussianKernel(2 * _RADIUS + 1, 1.5).ravel()[_RADIUS:]  # g(0) … g(7)
_G0, _G1, _G2 = (_G * np.arange(_RADIUS + 1) ** power for power in range(3))
_M2, _M4 = (2 * float(_G @ np.arange(_RADIUS + 1) ** power) for power in (2, 4))


class Pyramid:
    """The scales and sizes of a video's levels, and the means to fill them."""

    def __init__(self, shape: tuple[int, ...], settings: Settings) -> None:
        # Scales accumulate in float32, as the authors' do: level 4 is 3.9999995, not 4.
        self.scales = [np.float32(1)]
        side = np.float32(min(shape)) / RATIO
        while len(self.scales) < settings.levels and side >= settings.patch:
            self.scales.append(self.scales[-1] * RATIO)
            side /= RATIO
        self.shapes = [tuple(round(np.float32(n) / s) for n in shape) for s in self.scales]
        self._blurred = np.empty(shape, np.float32)
        self._inputs = self.allocate()
        self._row = planes(3, 1, shape[1])

    def allocate(self, *channels: int, dtype: type = np.float32) -> list[np.ndarray]:
        """One (*channels, height, width) array per level."""
        return [planes(*channels, *shape, dtype=dtype) for shape in self.shapes]

    def shrink(self, frame: np.ndarray, greys: list[np.ndarray]) -> None:
        """Fill the 8-bit levels, each from the one before and without blur."""
        greys[0][:] = frame
        for larger, smaller in pairwise(greys):
            cv2.resize(larger, smaller.shape[::-1], smaller)

    def expand(self, frame: np.ndarray, expansions: list[np.ndarray]) -> None:
        """Fill the (5, height, width) expansions, each from the blurred full-size frame."""
        image = frame.astype(np.float32)
        for scale, level, expansion in zip(self.scales, self._inputs, expansions, strict=True):
            sigma = (float(scale) - 1) / 2
            taps = max(round(5 * sigma) | 1, 3)
            cv2.GaussianBlur(image, (taps, taps), sigma, self._blurred)
            cv2.resize(self._blurred, level.shape[::-1], level)
            fit_polynomials(level, expansion, self._row)


@kernel
def fit_polynomials(image: np.ndarray, out: np.ndarray, row: np.ndarray) -> None:
    """Farnebäck's expansion. s_pq is the Gaussian-weighted local sum of x^p y^q times the image."""
    height, width = image.shape
    for y in range(height):
        for x in range(0, width, LANES):
            s0, s1, s2 = _G0[0] * load(image, (y, x)), splat(0), splat(0)
            for i in range(1, _RADIUS + 1):
                above = load(image, (clamp(y - i, height), x))
                below = load(image, (clamp(y + i, height), x))
                s0 += _G0[i] * (below + above)
                s1 += _G1[i] * (below - above)
                s2 += _G2[i] * (below + above)
            store(row, (0, 0, x), s0)
            store(row, (1, 0, x), s1)
            store(row, (2, 0, x), s2)
        repeat_ends(row, 0, width)
        for x in range(0, width, LANES):
            s00 = _G0[0] * load(row, (0, 0, x))
            s01 = _G0[0] * load(row, (1, 0, x))
            s02 = _G0[0] * load(row, (2, 0, x))
            s10 = s20 = s11 = splat(0)
            for i in range(1, _RADIUS + 1):
                left, right = load(row, (0, 0, x - i)), load(row, (0, 0, x + i))
                s00 += _G0[i] * (right + left)
                s10 += _G1[i] * (right - left)
                s20 += _G2[i] * (right + left)
                left, right = load(row, (1, 0, x - i)), load(row, (1, 0, x + i))
                s01 += _G0[i] * (right + left)
                s11 += _G1[i] * (right - left)
                s02 += _G0[i] * (load(row, (2, 0, x + i)) + load(row, (2, 0, x - i)))
            store(out, (BX, y, x), s10 * (1 / _M2))
            store(out, (BY, y, x), s01 * (1 / _M2))
            store(out, (AXX, y, x), (s20 - _M2 * s00) * (1 / (_M4 - _M2**2)))
            store(out, (AYY, y, x), (s02 - _M2 * s00) * (1 / (_M4 - _M2**2)))
            store(out, (AXY, y, x), s11 * (1 / _M2**2))
