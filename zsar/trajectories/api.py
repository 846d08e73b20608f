"""The public calls. numba and OpenCV load when the first frame is asked for."""

from collections.abc import Iterable, Iterator
from itertools import count, islice

import numpy as np

from zsar.errors import ZsarError
from zsar.trajectories.settings import DEFAULTS, LAST_POSITION, TIME, PerFrame, Settings


def extract(
    grey_frames: Iterable[np.ndarray],
    improved: bool = False,
    *,
    settings: Settings = DEFAULTS,
    boxes: PerFrame | None = None,
    homographies: PerFrame | None = None,
) -> np.ndarray:
    """One float32 row per trajectory: (N, 436) with the default settings.

    `grey_frames` is a (T, height, width) uint8 array or any iterable of such frames.
    `improved` removes camera motion. It then takes either `boxes`, for each frame an (n, 4)
    array of left, top, right, bottom around people, whom the camera estimate ignores, or
    `homographies`, (T - 1, 3, 3), where entry t maps frame t to frame t + 1.
    """
    counter = count()
    counted = (frame for frame, _ in zip(grey_frames, counter, strict=False))
    blocks = _untimed_blocks(counted, improved, settings, boxes, homographies)
    rows = np.concatenate([np.empty((0, settings.columns), np.float32), *blocks])
    return _with_time(rows, settings, frame_count=next(counter))


def stream(
    grey_frames: Iterable[np.ndarray],
    improved: bool = False,
    *,
    frame_count: int,
    settings: Settings = DEFAULTS,
    boxes: PerFrame | None = None,
    homographies: PerFrame | None = None,
) -> Iterator[np.ndarray]:
    """The rows of `extract` in non-empty blocks, with memory independent of video length.

    `frame_count` is the length of the whole video. It only scales column 9.
    """
    for rows in _untimed_blocks(grey_frames, improved, settings, boxes, homographies):
        yield _with_time(rows, settings, frame_count)


def _untimed_blocks(
    grey_frames: Iterable[np.ndarray],
    improved: bool,
    settings: Settings,
    boxes: PerFrame | None,
    homographies: PerFrame | None,
) -> Iterator[np.ndarray]:
    from zsar.trajectories.camera import Camera
    from zsar.trajectories.extractor import Extractor

    if not improved and (boxes is not None or homographies is not None):
        raise ZsarError(
            "Person boxes and homographies only affect improved trajectories: "
            "ask for those or leave them out."
        )
    if boxes is not None and homographies is not None:
        raise ZsarError("Person boxes only help to estimate homographies: give one of the two.")

    stop = None if settings.last_frame is None else settings.last_frame + 1
    extractor = None
    for index, item in islice(enumerate(grey_frames), settings.first_frame, stop):
        frame = np.asarray(item)
        _check_frame(frame, index, settings, extractor.shape if extractor else frame.shape)
        if extractor is None:
            camera = Camera(boxes, homographies) if improved else None
            try:
                extractor = Extractor(frame.shape, settings, camera)
            except MemoryError as error:
                raise ZsarError(
                    f"Not enough memory for tracks of length {settings.length} in frames of "
                    f"{frame.shape[1]}x{frame.shape[0]}: shorten them or scale the video down."
                ) from error
        yield from extractor.add(frame)
    if extractor is not None:
        yield from extractor.finish()


def _check_frame(frame: np.ndarray, index: int, settings: Settings, shape: tuple[int, ...]) -> None:
    if frame.ndim != 2 or frame.dtype != np.uint8:
        raise ZsarError(
            f"Frame {index} is {frame.dtype} with shape {frame.shape}: "
            "give grey uint8 frames of shape (height, width)."
        )
    size = f"{frame.shape[1]}x{frame.shape[0]}"
    if frame.shape != shape:
        raise ZsarError(
            f"Frame {index} is {size} but earlier frames are {shape[1]}x{shape[0]}: "
            "scale all frames to one size."
        )
    if min(shape) < settings.patch:
        raise ZsarError(
            f"Frames of {size} are smaller than the {settings.patch}-pixel descriptor patch: "
            "enlarge the video or choose a smaller patch."
        )


def _with_time(rows: np.ndarray, settings: Settings, frame_count: int) -> np.ndarray:
    """Fill in the time of each track's middle, as a share of the frames asked for."""
    stop = frame_count if settings.last_frame is None else settings.last_frame + 1
    middle = rows[:, 0] - settings.length / 2 - settings.first_frame
    rows[:, TIME] = np.clip(middle / max(stop - settings.first_frame, 1), 0, LAST_POSITION)
    return rows
