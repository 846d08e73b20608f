"""The order of operations for each frame."""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import numpy as np

from zsar.trajectories.camera import Camera, warp_back
from zsar.trajectories.corners import Corners
from zsar.trajectories.descriptors import Descriptors
from zsar.trajectories.flow import Flow
from zsar.trajectories.pyramid import Pyramid
from zsar.trajectories.settings import Settings
from zsar.trajectories.tracks import Tracks


class Extractor:
    """Takes a video's frames in order and gives out blocks of rows.

    Most tracks are rejected when they finish. Descriptors therefore run `length` - 1 frames
    behind tracking, when it is known which tracks through a frame were accepted, and cover only
    those. A ring keeps the grey levels and flows of the frames in between.
    """

    def __init__(self, shape: tuple[int, ...], settings: Settings, camera: Camera | None) -> None:
        self.shape, self._settings, self._camera = shape, settings, camera
        self._t = settings.first_frame - 1  # the latest frame
        self._pyramid = pyramid = Pyramid(shape, settings)
        self._flow = Flow(pyramid)
        self._old, self._new = pyramid.allocate(5), pyramid.allocate(5)
        self._greys = [pyramid.allocate(dtype=np.uint8) for _ in range(settings.length + 1)]
        self._motions = [pyramid.allocate(2) for _ in range(settings.length)]
        if camera is not None:
            self._raw_flows, self._warped = pyramid.allocate(2), pyramid.allocate(5)
        self._corners = [Corners(level) for level in pyramid.shapes]
        self._tracks = [
            Tracks(level, float(scale), settings, improved=camera is not None)
            for level, scale in zip(pyramid.shapes, pyramid.scales, strict=True)
        ]
        self._descriptors = [Descriptors(width, settings) for _, width in pyramid.shapes]

    def add(self, frame: np.ndarray) -> Iterator[np.ndarray]:
        """Take the next frame, and yield the rows that it completes, if any."""
        self._t += 1
        t, elapsed = self._t, self._t - self._settings.first_frame
        greys = self._grey(t)
        with _one_opencv_thread():
            self._pyramid.shrink(frame, greys)
            self._old, self._new = self._new, self._old
            self._pyramid.expand(greys[0], self._new)
            if elapsed > 0:
                self._track(t)
        for tracks, corners, grey in zip(self._tracks, self._corners, greys, strict=True):
            corners.measure(grey)
            if elapsed % self._settings.interval == 0:
                tracks.sample(t, corners)
        yield from self._describe(t - self._settings.length + 1)

    def finish(self) -> Iterator[np.ndarray]:
        """Yield the rows still owed after the last frame."""
        for t in range(self._t - self._settings.length + 2, self._t + 1):
            yield from self._describe(t)

    def _grey(self, t: int) -> list[np.ndarray]:
        return self._greys[t % len(self._greys)]

    def _motion(self, t: int) -> list[np.ndarray]:
        """The flow into frame t that descriptors use: for improved tracks, the residual flow."""
        return self._motions[t % len(self._motions)]

    def _track(self, t: int) -> None:
        motions = self._motion(t)
        flows = motions if self._camera is None else self._raw_flows
        self._flow.compute(self._old, self._new, flows)
        if self._camera is not None:
            homography = self._camera.homography(t, self._corners[0], flows[0])
            warped = warp_back(self._grey(t - 1)[0], self._grey(t)[0], homography)
            self._pyramid.expand(warped, self._warped)
            self._flow.compute(self._old, self._warped, motions)
        for k, tracks in enumerate(self._tracks):
            tracks.advance(t, flows[k], motions[k])
            self._descriptors[k].add(t, *tracks.finish(t, self.shape))

    def _describe(self, t: int) -> Iterator[np.ndarray]:
        """Describe the step into frame t, and yield the tracks for which it was the last."""
        for k, descriptors in enumerate(self._descriptors):
            descriptors.describe(t, self._grey(t - 1)[k], self._motion(t)[k])
        rows = np.concatenate([descriptors.pop(t) for descriptors in self._descriptors])
        rows[:, 0] = t
        if len(rows):
            yield rows


@contextmanager
def _one_opencv_thread() -> Iterator[None]:
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(threads)
