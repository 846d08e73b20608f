"""Agreement with the authors' programs, within the limits of equivalent implementations."""

import pytest

from tests.trajectories.reference import agreement, reference_clips
from zsar.trajectories import extract

pytestmark = pytest.mark.shared


@pytest.fixture(scope="module", params=range(4), ids=["run", "stairs", "archery", "dunk"])
def clip(request, clips):
    return clips[request.param]


@pytest.fixture(scope="module")
def clips(shared):
    return list(reference_clips(shared))


@pytest.mark.parametrize("kind", ["dt", "idt"])
def test_same_rows_given_the_same_camera_motion(clip, kind):
    frames, authors = clip
    rows = extract(frames, kind == "idt", homographies=authors[kind].get("homographies"))
    found = agreement(rows, authors[kind])
    assert found.count_error <= 0.01
    assert found.matched >= 0.95
    assert found.header_error < 0.001
    assert min(found.median.values()) >= 0.9999
    assert min(found.fifth_percentile.values()) >= 0.999


def test_close_rows_with_estimated_camera_motion(clip):
    frames, authors = clip
    found = agreement(extract(frames, improved=True), authors["idt"])
    assert found.count_error <= 0.08
    assert found.matched >= 0.90
    limits = {"shape": 0.85, "hog": 0.9999, "hof": 0.97, "mbhx": 0.99, "mbhy": 0.99}
    assert [name for name, limit in limits.items() if not found.median[name] >= limit] == []
    assert min(value for name, value in found.of_means.items() if name != "shape") >= 0.99
