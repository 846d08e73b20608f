"""What every benchmark case uses: a stopwatch and one way to report a ratio."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

SHARED = Path(__file__).parents[2] / "shared" / "data"
T = TypeVar("T")


@dataclass(frozen=True)
class Row:
    """zsar beside a peer. `note` says what was scaled and how well the outputs agree."""

    work: str
    peer: str
    seconds: float
    peer_seconds: float
    note: str = ""


def timed(work: Callable[[], T]) -> tuple[T, float]:
    """The result of `work` and the wall-clock seconds that it took."""
    start = time.perf_counter()
    result = work()
    return result, time.perf_counter() - start


def sample_clips(count: int) -> list[Path]:
    """Real clips, spread evenly over the classes of both sample sets."""
    clips = sorted((SHARED / "clips").glob("*/*/*.mp4"))
    return [clips[number * len(clips) // count] for number in range(count)]
