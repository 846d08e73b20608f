"""Camera motion between two frames, and its removal."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from zsar.trajectories.corners import QUALITY
from zsar.trajectories.jit import kernel

_MOST_CORNERS = 1000
_FEWEST_MATCHES = 51
_FEWEST_INLIERS = 26
_RIM = 5  # pixels at the frame's edge that are never warped
_SUBPIXELS = 32


class Camera:
    """Gives the homography of each frame pair: the caller's, or an estimate from the flow."""

    def __init__(
        self,
        boxes: Sequence[ArrayLike] | np.ndarray | None,
        homographies: Sequence[ArrayLike] | np.ndarray | None,
    ) -> None:
        self._boxes, self._homographies = boxes, homographies

    def homography(self, t: int, grey: np.ndarray, flow: np.ndarray) -> np.ndarray:
        """The 3x3 map from frame t - 1 to frame t, given the former's corners and their flow."""
        if self._homographies is not None:
            return np.array(self._homographies[t - 1], np.float64)
        corners = cv2.goodFeaturesToTrack(grey, _MOST_CORNERS, QUALITY, 3)
        if corners is None or len(corners) < _FEWEST_MATCHES:
            return np.eye(3)
        corners = corners.reshape(-1, 2)
        x, y = corners.astype(int).T
        homography, inliers = cv2.findHomography(corners, corners + flow[:, y, x].T, cv2.RANSAC, 1)
        return (
            homography if homography is not None and inliers.sum() >= _FEWEST_INLIERS else np.eye(3)
        )


@kernel
def warp_back(old: np.ndarray, new: np.ndarray, h: np.ndarray) -> np.ndarray:
    """The new frame as the old frame's camera would see it; `old` where `new` does not reach."""
    height, width = old.shape
    out = np.empty((height, width), np.uint8)
    for y in range(height):
        for x in range(width):
            inverse = 1 / (h[2, 0] * x + h[2, 1] * y + h[2, 2])
            to_x = (h[0, 0] * x + h[0, 1] * y + h[0, 2]) * inverse
            to_y = (h[1, 0] * x + h[1, 1] * y + h[1, 2]) * inverse
            if _RIM < to_x < width - 1 - _RIM and _RIM < to_y < height - 1 - _RIM:
                i, a = divmod(int(np.rint(to_x * _SUBPIXELS)), _SUBPIXELS)
                j, b = divmod(int(np.rint(to_y * _SUBPIXELS)), _SUBPIXELS)
                upper = (_SUBPIXELS - a) * new[j, i] + a * new[j, i + 1]
                lower = (_SUBPIXELS - a) * new[j + 1, i] + a * new[j + 1, i + 1]
                out[y, x] = (
                    (_SUBPIXELS - b) * upper + b * lower + _SUBPIXELS**2 // 2
                ) // _SUBPIXELS**2
            else:
                out[y, x] = old[y, x]
    return out
