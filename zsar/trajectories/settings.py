"""The extractor's parameters and the layout of a row."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import accumulate, pairwise
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from zsar.errors import ZsarError

PerFrame = Sequence[ArrayLike] | np.ndarray  # one entry per frame, from the start of the video

HEADER = 10  # columns before the descriptors
TIME = 9  # the column that places a track in the video, from 0 to 1
LAST_POSITION = 0.999  # upper limit of the normalised x, y and time
BINS = 8  # directions in a histogram; HOF has one more bin, for no motion


@dataclass(frozen=True)
class Settings:
    """The authors' parameters and defaults. Comments give their command-line options."""

    first_frame: int = 0  # -S
    last_frame: int | None = None  # -E, inclusive
    length: int = 15  # -L, steps per track
    stride: int = 5  # -W, pixels between sampled points
    patch: int = 32  # -N, side of the square that descriptors cover
    space_cells: int = 2  # -s, per axis
    time_cells: int = 3  # -t
    levels: int = 8  # -A, most pyramid levels
    interval: int = 1  # -I, frames between samplings of new points

    def __post_init__(self) -> None:
        lowest = {"first_frame": 0, "last_frame": self.first_frame, "patch": 2}
        for name, value in asdict(self).items():
            least = lowest.get(name, 1)
            if name == "last_frame" and value is None:
                continue
            if not isinstance(value, Integral) or int(value) < least:
                raise ZsarError(f"{name} is {value!r}: give a whole number of at least {least}.")
        for cells, whole in (("space_cells", "patch"), ("time_cells", "length")):
            if getattr(self, cells) > getattr(self, whole):
                raise ZsarError(
                    f"{cells} is {getattr(self, cells)}, more than {whole} "
                    f"({getattr(self, whole)}): lower {cells} or raise {whole}."
                )

    @property
    def blocks(self) -> dict[str, slice]:
        """The columns of each descriptor. "mbh" is MBHx followed by MBHy."""
        cells = self.time_cells * self.space_cells**2
        sizes = {
            "shape": 2 * self.length,
            "hog": cells * BINS,
            "hof": cells * (BINS + 1),
            "mbh": 2 * cells * BINS,
        }
        bounds = pairwise(accumulate(sizes.values(), initial=HEADER))
        return {name: slice(*bound) for name, bound in zip(sizes, bounds, strict=True)}

    @property
    def columns(self) -> int:
        """The number of values in a row."""
        return self.blocks["mbh"].stop


DEFAULTS = Settings()
BLOCKS = DEFAULTS.blocks
