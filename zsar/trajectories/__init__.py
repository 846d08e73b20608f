"""Wang et al.'s dense trajectories and improved dense trajectories: frames in, rows out."""

from zsar.trajectories.api import extract, stream
from zsar.trajectories.settings import BLOCKS, Settings

__all__ = ["BLOCKS", "Settings", "extract", "stream"]
