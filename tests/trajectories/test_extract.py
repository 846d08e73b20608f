import subprocess
import sys
import tracemalloc
from itertools import cycle, islice

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.trajectories.plain import dense_trajectories, moving_texture, two_motions
from zsar.errors import ZsarError
from zsar.trajectories import BLOCKS, Settings, extract, stream

VIDEO = two_motions(20, 50, 67)


@pytest.mark.parametrize(
    "settings",
    [
        Settings(),
        Settings(length=7, time_cells=2, patch=23, space_cells=3, stride=6),  # leftovers
        Settings(length=5, time_cells=1, patch=50, space_cells=1, stride=4),  # one wide cell
        Settings(length=4, time_cells=4, patch=8, stride=3, levels=3, interval=3),
    ],
)
def test_matches_a_plain_implementation(settings):
    frames = VIDEO[: settings.length + 4]
    rows, expected = extract(frames, settings=settings), dense_trajectories(frames, settings)
    assert rows.dtype == np.float32
    assert rows.shape == expected.shape == (len(rows), settings.columns)
    assert len(rows) > 20
    np.testing.assert_allclose(rows, expected, atol=0.005)


def test_blocks_of_a_default_row():
    bounds = {name: (block.start, block.stop) for name, block in BLOCKS.items()}
    assert bounds == {"shape": (10, 40), "hog": (40, 136), "hof": (136, 244), "mbh": (244, 436)}


@pytest.mark.parametrize("improved", [False, True])
def test_every_way_to_pass_frames_gives_the_same_rows(improved):
    rows = extract(VIDEO, improved)
    assert len(rows) > 0
    extract(moving_texture(17, 40, 40, seed=1), improved)  # must leave no trace

    def one_reused_buffer():
        buffer = np.empty(VIDEO.shape[1:], np.uint8, order="F")
        for frame in VIDEO:
            buffer[:] = frame
            yield buffer

    np.testing.assert_array_equal(extract(one_reused_buffer(), improved), rows)
    blocks = list(stream(list(VIDEO), improved, frame_count=len(VIDEO)))
    assert all(len(np.unique(block[:, 0])) == 1 for block in blocks)
    np.testing.assert_array_equal(np.concatenate(blocks), rows)


@pytest.mark.parametrize(("last", "span"), [(None, 18), (18, 17), (101, 100)])
def test_frame_range(last, span):
    rows = extract(VIDEO, settings=Settings(first_frame=2, last_frame=last))
    expected = extract(VIDEO[2 : 2 + span])
    expected[:, 9] = (expected[:, 0] - 7.5) / span
    expected[:, 0] += 2
    np.testing.assert_array_equal(rows, expected)


@pytest.mark.parametrize("improved", [False, True])
@pytest.mark.parametrize(
    "frames",
    [[], VIDEO[:1], VIDEO[:15], VIDEO[[0] * 18], np.zeros((18, 32, 32), np.uint8)],
    ids=["empty", "one frame", "short", "still", "black"],
)
def test_no_rows(frames, improved):
    assert extract(frames, improved).shape == (0, 436)


@given(
    shape=st.tuples(st.integers(6, 40), st.integers(6, 50)),
    patch=st.integers(2, 6),
    stride=st.integers(1, 9),
    length=st.integers(1, 4),
    improved=st.booleans(),
    stripes=st.booleans(),
)
def test_harsh_frames_give_finite_rows(shape, patch, stride, length, improved, stripes):
    t, y, x = np.indices((7, *shape))
    bright = (x + y + 2 * t) % 8 < 4 if stripes else np.random.default_rng(0).random(t.shape) < 0.5
    settings = Settings(length=length, patch=patch, stride=stride, time_cells=1)
    rows = extract(bright * np.uint8(255), improved, settings=settings)
    assert np.isfinite(rows).all()
    norms = np.linalg.norm(rows[:, settings.blocks["hof"]], axis=1)  # of a mean of unit vectors
    assert ((norms > 0.999 / length**0.5) & (norms < 1.001)).all()


def test_memory_does_not_grow_with_length():
    def peak(count):
        frames = islice(cycle([*VIDEO, *VIDEO[::-1]]), count)
        tracemalloc.start()
        rows = sum(len(block) for block in stream(frames, frame_count=count))
        _, size = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return rows, size

    extract(VIDEO)  # compiling allocates too
    (few, small), (many, large) = peak(100), peak(500)
    assert many > 4 * few
    assert large < 1.2 * small


def test_opencv_threads_are_left_as_they_were():
    before = cv2.getNumThreads()
    cv2.setNumThreads(3)
    extract(VIDEO[:2])
    after = cv2.getNumThreads()
    cv2.setNumThreads(before)
    assert after == 3


def test_a_second_process_loads_compiled_code_and_no_torch():
    extract(VIDEO, improved=True)
    script = """
import sys, numpy, zsar.trajectories as t
assert not {"numba", "cv2"} & set(sys.modules)
from numba.core import event
with event.install_recorder("numba:compile") as compiled:
    t.extract(numpy.random.default_rng(0).integers(0, 256, (17, 50, 50), numpy.uint8), True)
print(len(compiled.buffer), "torch" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"0", b"False"]


@pytest.mark.parametrize(
    ("frames", "options", "message"),
    [
        (VIDEO[:, :31], {}, "67x31 are smaller than the 32-pixel"),
        (VIDEO / 255, {}, "float64"),
        (VIDEO[..., None], {}, r"shape \(50, 67, 1\)"),
        ([VIDEO[0], VIDEO[1, :40]], {}, "Frame 1 is 67x40"),
        (VIDEO, {"boxes": [[]] * 20}, "only affect improved"),
        (VIDEO, {"improved": True, "boxes": [], "homographies": []}, "one of the two"),
        (VIDEO, {"improved": True, "boxes": [[]] * 3}, "boxes end after 3"),
        (VIDEO, {"improved": True, "boxes": [[[1, 2, 3]]] * 20}, "left, top, right, bottom"),
        (VIDEO, {"improved": True, "homographies": np.ones((19, 2, 3))}, "3x3"),
        (VIDEO, {"improved": True, "homographies": np.full((19, 3, 3), np.nan)}, "NaN"),
    ],
)
def test_bad_input(frames, options, message):
    with pytest.raises(ZsarError, match=message):
        extract(frames, **options)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"stride": 0}, "stride is 0"),
        ({"length": 7.5}, "length is 7.5"),
        ({"first_frame": -1}, "first_frame is -1"),
        ({"first_frame": 5, "last_frame": 4}, "last_frame is 4.*at least 5"),
        ({"length": 2}, "time_cells is 3, more than length"),
        ({"space_cells": 33}, "space_cells is 33, more than patch"),
    ],
)
def test_bad_settings(values, message):
    with pytest.raises(ZsarError, match=message):
        Settings(**values)
