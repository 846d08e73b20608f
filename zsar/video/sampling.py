"""Pick frames uniformly in time and fit them to a network's input."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import PIL.Image

from zsar.errors import ZsarError
from zsar.video.reader import Image, read_frames

MAX_ASPECT = 20


@dataclass(frozen=True)
class Framing:
    """How a model wants to see a video."""

    frames: int
    size: int
    """Side of the square that the network sees."""
    short_side: int | None
    """Scale the short side to this and crop the centre; None squeezes the whole frame."""
    resample: int = PIL.Image.Resampling.BILINEAR

    def fit(self, rgb: Image) -> Image:
        image = PIL.Image.fromarray(rgb)
        if self.short_side is None:
            return np.asarray(image.resize((self.size, self.size), self.resample))
        # Scaling up a mere strip would take any amount of memory, so its far ends go first.
        image = _centre(image, *(min(side, MAX_ASPECT * min(image.size)) for side in image.size))
        width, height = (self.short_side * side // min(image.size) for side in image.size)
        scaled = image.resize((width, height), self.resample)
        return np.asarray(_centre(scaled, self.size, self.size))


def _centre(image: PIL.Image.Image, width: int, height: int) -> PIL.Image.Image:
    left, top = round((image.width - width) / 2), round((image.height - height) / 2)
    return image.crop((left, top, left + width, top + height))


def uniform_frames(span: range, count: int) -> list[int]:
    """The middle frame of each of `count` equal parts. A short span repeats frames evenly."""
    return [span[(2 * part + 1) * len(span) // (2 * count)] for part in range(count)]


def sample_clips(path: Path, spans: Sequence[range], framing: Framing) -> Iterator[Image]:
    """One (frames, size, size, 3) clip per span, in one pass. Spans are in order and apart."""
    frames = enumerate(read_frames(path))
    for span in spans:
        wanted = Counter(uniform_frames(span, framing.frames))
        clip: list[Image] = []
        for number, frame in frames:
            if number in wanted:
                clip += [framing.fit(frame.rgb())] * wanted[number]
            if len(clip) == framing.frames:
                break
        else:
            raise ZsarError("it has fewer frames than when it was first read")
        yield np.stack(clip)


def time_windows(path: Path, seconds: float) -> dict[int, range]:
    """The frames of each stretch of `seconds` that has any, by the stretch's number."""
    windows: dict[int, range] = {}
    for number, frame in enumerate(read_frames(path)):
        window = int(frame.seconds / seconds + 1e-6)
        windows[window] = range(windows[window].start if window in windows else number, number + 1)
    return windows
