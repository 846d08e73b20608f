import os
from pathlib import Path

import pytest
from hypothesis import settings

SHARED = Path(__file__).parents[2] / "shared" / "data"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("shared") and not SHARED.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("the third-party data in ../shared/data is absent")
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("no GPU: the GPU path is unmeasured on this machine")


@pytest.fixture(scope="session")
def shared():
    return SHARED


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    """Every test starts with an empty feature cache of its own."""
    monkeypatch.setenv("ZSAR_CACHE", str(tmp_path / "zsar-cache"))
    return tmp_path / "zsar-cache"
