"""The authors' output for four clips, and how closely other rows agree with it."""

import hashlib
import json
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.spatial import KDTree

from zsar.video.reader import grey_frames

PARTS = {
    "shape": (0, 30),
    "hog": (30, 126),
    "hof": (126, 234),
    "mbhx": (234, 330),
    "mbhy": (330, 426),
}


def reference_clips(shared):
    """For each clip: its grey frames, and the authors' arrays under "dt" and "idt"."""
    folder = shared / "trajectories"
    for entry in json.loads((folder / "golden.json").read_text()):
        path = folder / "clips" / entry["clip"]
        frames = np.stack(list(islice(grey_frames(path), entry["frames_used"])))
        if hashlib.sha256(frames.tobytes()).hexdigest() != entry["grey_sha256"]:
            raise ValueError(f"{path.name} decodes to other frames than the authors' program saw")
        yield (
            frames,
            {kind: dict(np.load(folder / f"{path.stem}.{kind}.npz")) for kind in ("dt", "idt")},
        )


@dataclass
class Agreement:
    count_error: float  # share of the authors' row count
    matched: float  # share of the authors' rows
    header_error: float  # median over matched rows of the largest difference in columns 0-9
    median: dict  # cosine, by descriptor
    fifth_percentile: dict
    of_means: dict


def cosine(a, b):
    return (a * b).sum(-1) / np.sqrt((a * a).sum(-1) * (b * b).sum(-1))


def agreement(rows, reference):
    """Rows match when they share frame and level, are within half a pixel and mutual nearest."""

    def places(header):
        frame, x, y, scale = header[:, [0, 1, 2, 6]].astype(float).T
        return np.stack([10 * frame, 10 * scale, x / scale, y / scale], axis=1)

    header = reference["header"]
    ours, theirs = places(rows), places(header)
    distance, partner = KDTree(ours).query(theirs)
    matched = (distance <= 0.5) & (KDTree(theirs).query(ours)[1][partner] == np.arange(len(theirs)))
    sampled = matched[reference["sample_index"]]
    a = rows[partner[reference["sample_index"][sampled]], 10:].astype(float)
    b = reference["sample_desc"][sampled].astype(float)
    parts = {name: slice(*bounds) for name, bounds in PARTS.items()}
    cosines = {name: cosine(a[:, part], b[:, part]) for name, part in parts.items()}
    mean = rows[:, 10:].mean(axis=0, dtype=float)
    return Agreement(
        count_error=abs(len(rows) / len(header) - 1),
        matched=matched.mean(),
        header_error=np.median(np.abs(rows[partner, :10] - header)[matched].max(axis=1)),
        median={name: np.median(values) for name, values in cosines.items()},
        fifth_percentile={name: np.percentile(values, 5) for name, values in cosines.items()},
        of_means={
            name: cosine(mean[part], reference["mean_desc"][part]) for name, part in parts.items()
        },
    )
