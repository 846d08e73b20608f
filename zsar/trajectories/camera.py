"""Camera motion between two frames, and its removal."""

import numpy as np

from zsar.errors import ZsarError
from zsar.trajectories.corners import Corners
from zsar.trajectories.homography import fit_homography
from zsar.trajectories.jit import kernel
from zsar.trajectories.settings import PerFrame

_RIM = 5  # pixels at the frame's edge that are never warped
_BITS = 5  # positions are rounded to 1/32 pixel
_ONE = 1 << _BITS


class Camera:
    """Gives the homography of each frame pair: the caller's, or an estimate from the flow."""

    def __init__(self, boxes: PerFrame | None, homographies: PerFrame | None) -> None:
        self._boxes, self._homographies = boxes, homographies

    def homography(self, t: int, corners: Corners, flow: np.ndarray) -> np.ndarray:
        """The 3x3 map from frame t - 1 to frame t, given the former's corners and their flow."""
        if self._homographies is not None:
            given = _entry(self._homographies, t - 1, "homographies")
            if given.shape != (3, 3):
                raise ZsarError(f"Homography {t - 1} has shape {given.shape}: give a 3x3 matrix.")
            return given
        x, y = source = corners.strongest(self._people(t, flow.shape[1:]))
        return fit_homography(source, source + flow[:, y, x])

    def _people(self, t: int, shape: tuple[int, ...]) -> np.ndarray:
        """Which pixels lie in a box of frame t."""
        mask = np.zeros(shape, np.bool_)
        if self._boxes is None:
            return mask
        boxes = _entry(self._boxes, t, "person boxes")
        if boxes.size and boxes.shape[1:] != (4,):
            raise ZsarError(
                f"The boxes of frame {t} have shape {boxes.shape}: "
                "give one row of left, top, right, bottom per box."
            )
        for box in boxes.reshape(-1, 4):
            bounds = np.r_[np.ceil(box[:2]), np.floor(box[2:]) + 1]
            left, top, right, bottom = bounds.clip(0, max(shape)).astype(int)
            mask[top:bottom, left:right] = True
        return mask


def _entry(per_frame: PerFrame, index: int, name: str) -> np.ndarray:
    if index >= len(per_frame):
        raise ZsarError(
            f"The {name} end after {len(per_frame)} entries, before the video does: "
            "give them for the whole video, from its first frame."
        )
    entry = np.array(per_frame[index], np.float64, order="C")
    if not np.isfinite(entry).all():
        raise ZsarError(f"Entry {index} of the {name} holds NaN or infinity: give finite numbers.")
    return entry


@kernel
def warp_back(old: np.ndarray, new: np.ndarray, h: np.ndarray) -> np.ndarray:
    """The new frame as the old frame's camera would see it; `old` where `new` does not reach."""
    height, width = old.shape
    out = np.empty((height, width), np.uint8)
    xs, ys = np.empty(width, np.uint32), np.empty(width, np.uint32)  # fixed point; 0 is outside
    for y in range(height):
        x0, y0, w0 = h[0, 1] * y + h[0, 2], h[1, 1] * y + h[1, 2], h[2, 1] * y + h[2, 2]
        x1, y1, w1 = h[0, 0], h[1, 0], h[2, 0]
        for x in range(width):  # apart from the loop below, so that it is vectorised
            inverse = 1 / (w0 + w1 * x)
            to_x, to_y = (x0 + x1 * x) * inverse, (y0 + y1 * x) * inverse
            inside = (to_x > _RIM) & (to_x < width - 1 - _RIM)
            inside &= (to_y > _RIM) & (to_y < height - 1 - _RIM)
            xs[x] = np.int32(np.rint(to_x * _ONE) if inside else 0.0)
            ys[x] = np.int32(np.rint(to_y * _ONE) if inside else 0.0)
        for x in range(width):
            if xs[x] == 0:
                out[y, x] = old[y, x]
                continue
            i, j, a, b = xs[x] >> _BITS, ys[x] >> _BITS, xs[x] % _ONE, ys[x] % _ONE
            upper = (_ONE - a) * new[j, i] + a * new[j, i + 1]
            lower = (_ONE - a) * new[j + 1, i] + a * new[j + 1, i + 1]
            out[y, x] = ((_ONE - b) * upper + b * lower + _ONE**2 // 2) >> 2 * _BITS
    return out
