import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage

from tests.trajectories.plain import moving_texture
from zsar.trajectories import Settings
from zsar.trajectories.corners import Corners
from zsar.trajectories.median import median_filter
from zsar.trajectories.planes import planes
from zsar.trajectories.pyramid import Pyramid
from zsar.trajectories.text import format_rows

SHAPES = st.tuples(st.integers(2, 21), st.integers(2, 50))


def with_margins(array):
    copy = planes(*array.shape, dtype=array.dtype)
    copy[:] = array
    return copy


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ((240, 320), [(240, 320), (170, 226), (120, 160), (85, 113), (60, 80), (42, 57)]),
        ((32, 100), [(32, 100)]),
        ((46, 46), [(46, 46), (33, 33)]),
    ],
)
def test_pyramid_sizes(shape, expected):
    assert Pyramid(shape, Settings()).shapes == expected


@given(shape=SHAPES, seed=st.integers(0, 99))
def test_median_matches_scipy(shape, seed):
    images = np.random.default_rng(seed).integers(-20, 20, (2, *shape)).astype(np.float32)
    out = planes(2, *shape)
    median_filter(with_margins(images), out)
    np.testing.assert_array_equal(out, ndimage.median_filter(images, (1, 5, 5), mode="nearest"))


@given(shape=SHAPES, seed=st.integers(0, 99))
def test_corner_strength_matches_opencv(shape, seed):
    grey = np.random.default_rng(seed).integers(0, 256, shape, np.uint8)
    corners, expected = Corners(shape), cv2.cornerMinEigenVal(grey, 3)
    corners.measure(with_margins(grey))
    unit = (255 * 4 * 3) ** 2
    np.testing.assert_allclose(corners.strength / unit, expected, atol=1e-6)
    assert corners.threshold / unit == pytest.approx(0.001 * expected.max(), abs=1e-9)


@pytest.mark.parametrize("hidden_columns", [0, 40, 230])
def test_strongest_corners_match_opencv(hidden_columns):
    grey = np.random.default_rng(0).integers(0, 256, (150, 230), np.uint8)
    grey[:, 100:] = moving_texture(1, 150, 130)[0]
    excluded = np.broadcast_to(np.arange(230) < hidden_columns, grey.shape)
    corners = Corners(grey.shape)
    corners.measure(with_margins(grey))
    expected = cv2.goodFeaturesToTrack(grey, 1000, 0.001, 3, mask=np.uint8(~excluded))
    expected = [] if expected is None else expected.reshape(-1, 2).tolist()
    assert sorted(corners.strongest(excluded).T.tolist()) == sorted(expected)


@given(arrays(np.float32, (2, 436), elements=st.floats(-(2**30), 2**30, width=32)))
def test_text_matches_printf(rows):
    rows[1, 38:44] = 1 / 128, -1e-9, 1 / 256, 3 / 256, 0.99999996, -0.0  # ties, signs and carries
    line = "%.0f\t" + "%f\t" * 39 + "%.7f\t" * 396 + "\n"
    assert format_rows(rows, Settings()).decode() == "".join(line % tuple(row) for row in rows)
