"""Dense trajectories beside a yardstick: OpenCV's optical flow alone, on the same frames.

The authors' programs need an OpenCV from 2013 and are not run. Their cost in yardsticks is quoted.
"""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import pairwise
from multiprocessing.synchronize import Barrier
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.measure import SHARED, Row, timed
from tests.trajectories.reference import agreement, reference_clips
from zsar.trajectories import extract, stream
from zsar.video.reader import grey_frames

YARDSTICK = "yardstick: OpenCV's Farnebäck flow alone"
KINDS = {"dt": "dense trajectories", "idt": "improved dense trajectories"}
AUTHORS_COST = {"dt": 3.7, "idt": 7.6}  # yardsticks on the reference clips; quoted


def yardstick(frames: np.ndarray) -> None:
    for a, b in pairwise(frames):
        cv2.calcOpticalFlowFarneback(
            a, b, None, 0.5**0.5, 5, 11, 2, 7, 1.5, cv2.OPTFLOW_FARNEBACK_GAUSSIAN
        )


def compare(name: str, clips: list[np.ndarray], authors: list[dict] | None) -> Iterator[Row]:
    """Each clip goes through the yardstick and both extractors in turn. Decoding is not timed."""
    peer, seconds, found = 0.0, dict.fromkeys(KINDS, 0.0), {kind: [] for kind in KINDS}
    for i, frames in enumerate(clips):
        peer += timed(partial(yardstick, frames))[1]
        for kind in KINDS:
            rows, taken = timed(partial(extract, frames, improved=kind == "idt"))
            seconds[kind] += taken
            if authors:
                found[kind].append(agreement(rows, authors[i][kind]).matched)
    for kind, work in KINDS.items():
        note = (
            f"{seconds[kind] / peer:.2f} yardsticks, {sum(map(len, clips)) / seconds[kind]:.0f} "
            f"frames/s on one core; the authors' C++ costs {AUTHORS_COST[kind]} on the reference "
            "clips (quoted, not run here)"
        )
        if authors:
            if min(found[kind]) < 0.9:
                raise RuntimeError(f"{work} no longer match the authors' rows")
            note += f"; at least {min(found[kind]):.1%} of their rows matched in each clip"
        yield Row(f"{work}, {len(clips)} {name}", YARDSTICK, seconds[kind], peer, note)


def warm_up(ready: Barrier | None = None) -> None:
    cv2.setNumThreads(1)
    threadpool_limits(1)
    frames = np.random.default_rng(0).integers(0, 256, (17, 240, 320), np.uint8)
    extract(frames, improved=True)
    yardstick(frames[:2])
    if ready:
        ready.wait()


def checksum(path: Path) -> float:
    frames = list(grey_frames(path))
    blocks = stream(frames, improved=True, frame_count=len(frames))
    return sum(float(rows.sum()) for rows in blocks)


def across_videos(paths: list[Path], workers: int) -> tuple[list[float], float]:
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(workers, context, warm_up, (context.Barrier(workers),)) as pool:
        list(pool.map(checksum, paths[:workers]))  # starts the workers
        return timed(lambda: list(pool.map(checksum, paths)))


def run() -> Iterator[Row]:
    warm_up()
    clips, authors = zip(*reference_clips(SHARED), strict=True)
    yield from compare("reference clips", list(clips), list(authors))

    paths = [min(folder.iterdir()) for folder in sorted((SHARED / "clips").glob("*/*/"))]
    clips = [np.stack(list(grey_frames(path))) for path in paths[::2]]
    yield from compare("clips not tuned on", clips, None)

    (one, one_seconds), (two, two_seconds) = (across_videos(paths, n) for n in (1, 2))
    if one != two:
        raise RuntimeError("the rows depend on the number of processes")
    work = f"decoding and improved dense trajectories, {len(paths)} clips, two processes"
    yield Row(work, "one process", two_seconds, one_seconds, "warm workers; equal checksums")
