import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.metrics.pairwise import additive_chi2_kernel
from sklearn.preprocessing import normalize

from zsar.errors import ZsarError
from zsar.methods.svr import distances
from zsar.methods.svr.distances import chi2_distances


def histograms(videos, bins, filled, seed=0):
    rng = np.random.default_rng(seed)
    counts = rng.random((videos, bins)) * (rng.random((videos, bins)) < filled)
    return normalize(counts, norm="l1").astype(np.float32)


def reference(a, b):
    return -additive_chi2_kernel(a.astype(float), b.astype(float))


@pytest.mark.parametrize(
    ("videos", "bins", "filled"), [(1, 1, 1), (9, 4000, 1), (257, 33, 0.5), (600, 70, 0.03)]
)
def test_agrees_with_scikit_learn(videos, bins, filled):
    a, b = histograms(videos, bins, filled), histograms(270, bins, filled, seed=1)
    assert chi2_distances(a).dtype == np.float32
    np.testing.assert_allclose(chi2_distances(a), reference(a, a), atol=1e-5)
    np.testing.assert_allclose(chi2_distances(a, b), reference(a, b), atol=1e-5)


@given(arrays(float, (4, 7), elements=st.sampled_from([0, 1e-40, 1e-20, 1e-9, 1e-3, 1, 50])))
def test_any_range_of_values(counts):
    a = normalize(counts, norm="l1").astype(np.float32)
    np.testing.assert_allclose(chi2_distances(a), reference(a, a), atol=2e-6)


@pytest.mark.parametrize("filled", [1, 0.1])
def test_a_pair_does_not_depend_on_other_rows(filled):
    a = histograms(530, 90, filled)
    a[7], a[400] = 0, a[3]
    whole = chi2_distances(a)
    rows = np.array([529, 3, 400, 7, 256])
    np.testing.assert_array_equal(chi2_distances(a[rows]), whole[np.ix_(rows, rows)])
    np.testing.assert_array_equal(chi2_distances(a[rows], a), whole[rows])
    np.testing.assert_array_equal(whole, whole.T)
    assert whole[3, 400] == 0
    assert not whole.diagonal().any()


def test_torch_path_on_the_cpu(monkeypatch):
    monkeypatch.setattr(distances, "_harmonic_numba", distances._harmonic_torch)
    monkeypatch.setattr(distances, "_DEVICE_BINS", 24)
    a = histograms(260, 50, 0.1)
    np.testing.assert_allclose(chi2_distances(a), reference(a, a), atol=1e-5)


@pytest.mark.gpu
def test_gpu():
    a = histograms(300, 1500, 0.3)
    np.testing.assert_allclose(chi2_distances(a, device="cuda"), reference(a, a), atol=1e-5)


def test_no_videos():
    assert chi2_distances(np.empty((0, 5)), histograms(3, 5, 1)).shape == (0, 3)


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        ([[1, 0], [2, -1]], [[1, 0]], "Histogram 1 holds a negative"),
        ([[1, 0]], [[np.nan, 0]], "Histogram 0 holds"),
        ([[np.inf, 0]], [[1, 0]], "Histogram 0 holds"),
        ([[1, 0]], [[1, 0, 0]], "one codebook"),
        ([1, 0], [1, 0], "must have shape"),
    ],
)
def test_bad_histograms(a, b, message):
    with pytest.raises(ZsarError, match=message):
        chi2_distances(np.array(a), np.array(b))
