import cv2
import numpy as np
import pytest
from scipy import ndimage

from tests.trajectories.plain import moving_texture
from zsar.trajectories import BLOCKS, extract
from zsar.trajectories.camera import warp_back
from zsar.trajectories.homography import fit_homography
from zsar.trajectories.planes import planes

TRUE = np.array([[1.02, 0.03, -4], [-0.02, 0.99, 2.5], [1e-4, -5e-5, 1]])


def project(homography, points):
    return cv2.perspectiveTransform(points.T[None].astype(float), homography)[0].T


@pytest.mark.parametrize("size", [300, 4000])
@pytest.mark.parametrize("outliers", [0, 300, 600])
def test_homography_is_recovered_among_outliers(size, outliers):
    rng = np.random.default_rng(0)
    source = rng.integers(0, size, (2, 1000))
    exact = project(TRUE, source)
    target = exact + rng.normal(0, 0.1, exact.shape)
    target[:, :outliers] += rng.uniform(-30, 30, (2, outliers))
    assert np.abs(project(fit_homography(source, target), source) - exact).max() < 0.3


@pytest.mark.parametrize(
    ("count", "in_line", "noise"),
    [(50, 0, 0), (200, 200, 0), (200, 0, 40), (200, 100, 40)],
    ids=["few matches", "one line", "scene cut", "scene cut with a line of corners"],
)
def test_identity_without_enough_evidence(count, in_line, noise):
    rng = np.random.default_rng(0)
    source = rng.integers(0, 300, (2, count))
    source[0, :in_line] = 3
    target = project(TRUE, source) + rng.uniform(-noise, noise, source.shape)
    np.testing.assert_array_equal(fit_homography(source, target), np.eye(3))


@pytest.mark.parametrize("homography", [np.eye(3), TRUE, TRUE * [[-1], [1], [1]]])
def test_warp_matches_scipy(homography):
    old, new = frames = planes(2, 41, 53, dtype=np.uint8)
    frames[:] = np.random.default_rng(0).integers(0, 256, frames.shape)
    x, y = project(homography, np.mgrid[:41, :53][::-1].reshape(2, -1)).reshape(2, 41, 53)
    sampled = ndimage.map_coordinates(new, np.rint([y * 32, x * 32]) / 32, float, order=1)
    expected = np.where((x > 5) & (x < 47) & (y > 5) & (y < 35), np.floor(sampled + 0.5), old)
    np.testing.assert_array_equal(warp_back(old, new, homography), expected)


def test_camera_motion_alone_leaves_no_tracks_away_from_the_rim():
    frames = moving_texture(16, 140, 140)
    plain, improved = (
        ((rows[:, 6] == 1) & (np.abs(rows[:, 1:3] - 70).max(axis=1) < 30)).sum()
        for rows in (extract(frames), extract(frames, improved=True))
    )
    assert plain > 100
    assert improved == 0


def test_person_boxes_keep_a_large_mover_from_passing_for_the_camera():
    frames = moving_texture(1, 150, 200, seed=1).repeat(16, axis=0)
    person = moving_texture(1, 150, 200, seed=2)[0]
    for t, frame in enumerate(frames):
        frame[:, :130] = np.roll(person, 2 * t, axis=0)[:, :130]

    def on_person(**options):
        rows = extract(frames, improved=True, **options)
        return rows[(rows[:, 6] == 1) & (np.abs(rows[:, 1:3] - 70).max(axis=1) < 30)]

    assert len(on_person()) == 0
    steps = on_person(boxes=[[[-20.5, -9, 134.5, 1e6]]] * 16)[:, BLOCKS["shape"]].reshape(-1, 2)
    assert len(steps) > 1000
    np.testing.assert_allclose(np.median(steps, axis=0), [0, 1 / 15], atol=0.002)
