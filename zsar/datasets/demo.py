"""Draw the demo: four shapes in four motions, so that unseen classes share words with seen ones."""

import csv
import itertools
import math
from collections.abc import Callable
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw

WIDTH, HEIGHT, FRAMES, FPS = 160, 120, 24, 12
CLIPS_PER_CLASS = 3
OVERSAMPLE = 3

Points = list[tuple[float, float]]
Pose = tuple[float, float, float, float]
"""Centre x and y as shares of the frame, turn in radians, and size."""


def _ring(corners: int, radius: Callable[[int], float] = lambda _: 1) -> Points:
    angles = (2 * math.pi * i / corners for i in range(corners))
    return [(radius(i) * math.sin(a), -radius(i) * math.cos(a)) for i, a in enumerate(angles)]


def _heart() -> Points:
    t = np.linspace(0, 2 * math.pi, 48)
    y = 13 * np.cos(t) - 5 * np.cos(2 * t) - 2 * np.cos(3 * t) - np.cos(4 * t)
    return list(zip(np.sin(t) ** 3, -y / 16, strict=True))


SHAPES: dict[str, tuple[Points, str, set[str]]] = {
    "ball": (_ring(40), "#e8761a", {"curved", "convex"}),
    "box": (
        [(-0.8, -0.8), (0.8, -0.8), (0.8, 0.8), (-0.8, 0.8)],
        "#8a5a2b",
        {"cornered", "convex"},
    ),
    "star": (_ring(10, lambda i: 0.5 if i % 2 else 1.2), "#f2c500", {"cornered", "pointed"}),
    "heart": (_heart(), "#d81b3c", {"curved", "pointed"}),
}
MOTIONS: dict[str, tuple[Callable[[float], Pose], set[str]]] = {
    "bouncing": (
        lambda t: (0.5, 0.75 - 0.5 * abs(math.sin(2 * math.pi * t)), 0, 1),
        {"travels", "repeats"},
    ),
    "sliding": (lambda t: (0.2 + 0.6 * t, 0.7, 0, 1), {"travels", "steady"}),
    "spinning": (lambda t: (0.5, 0.5, 2 * math.pi * t, 1.2), {"in place", "repeats"}),
    "growing": (lambda t: (0.5, 0.5, 0, 0.5 + 1.4 * t), {"in place", "steady"}),
}


def draw_demo(folder: Path, seed: int = 0) -> None:
    """Write `videos/<shape>_<motion>/*.mp4` and `attributes.csv` under `folder`."""
    random = np.random.default_rng(seed)
    attributes = {}
    for shape, motion in itertools.product(SHAPES, MOTIONS):
        name = f"{shape}_{motion}"
        attributes[name] = SHAPES[shape][2] | MOTIONS[motion][1]
        (folder / "videos" / name).mkdir(parents=True, exist_ok=True)
        for take in range(CLIPS_PER_CLASS):
            _write(folder / "videos" / name / f"take{take}.mp4", _draw(shape, motion, random))
    columns = sorted(set().union(*attributes.values()))
    with (folder / "attributes.csv").open("w", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["class", *columns])
        table.writerows(
            [name, *(int(c in has) for c in columns)] for name, has in attributes.items()
        )


def _draw(shape: str, motion: str, random: np.random.Generator) -> list[Image.Image]:
    outline, colour, _ = SHAPES[shape]
    size = (WIDTH * OVERSAMPLE, HEIGHT * OVERSAMPLE)
    # A mottled backdrop gives the camera-motion estimate something to hold on to.
    mottle = random.integers(205, 235, 3) + random.integers(-12, 12, (HEIGHT // 6, WIDTH // 6, 1))
    backdrop = Image.fromarray(mottle.astype(np.uint8)).resize(size, Image.Resampling.BICUBIC)
    radius = random.uniform(0.17, 0.21) * size[1]
    shift = random.uniform(-0.05, 0.05, 2)
    frames = []
    for number in range(FRAMES):
        x, y, turn, scale = MOTIONS[motion][0](number / (FRAMES - 1))
        rotation = np.array([[math.cos(turn), math.sin(turn)], [-math.sin(turn), math.cos(turn)]])
        centre = (np.array([x, y]) + shift) * size
        points = [tuple(p) for p in np.array(outline) @ rotation * radius * scale + centre]
        frame = backdrop.copy()
        pen = ImageDraw.Draw(frame)
        pen.polygon(points, fill=colour)
        pen.line([*points, points[0]], fill="#222222", width=OVERSAMPLE + 1)
        # Seams show the turning of a shape that is round.
        for seam in (0, len(points) // 4):
            ends = [points[seam], points[seam + len(points) // 2]]
            pen.line(ends, fill="#222222", width=OVERSAMPLE)
        frames.append(frame.reduce(OVERSAMPLE))
    return frames


def _write(path: Path, frames: list[Image.Image]) -> None:
    with av.open(str(path), "w", options={"fflags": "+bitexact"}) as container:
        options = {"crf": "18", "threads": "1", "x264-params": "asm=0"}
        stream = container.add_stream("libx264", FPS, options, width=WIDTH, height=HEIGHT)
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_image(frame)))
        container.mux(stream.encode())
