"""Where zsar keeps what outlives a project."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """`$ZSAR_CACHE`, or the user's cache folder. Projects and `zsar predict` share it."""
    return Path(os.environ.get("ZSAR_CACHE") or platformdirs.user_cache_dir("zsar")).absolute()
