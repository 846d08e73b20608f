"""The extractors that only decode, and the decoding half of those that run a network."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial

import numpy as np

from zsar.extract.extractor import Extractor, Steps, Video
from zsar.store.hdf5 import Arrays
from zsar.video.reader import Image, probe
from zsar.video.sampling import Framing, sample_clips


def probe_extractor() -> Extractor:
    """Rows of `frames`, `width`, `height` and `seconds`, from one full decode."""
    return Extractor({"kind": "decode", "version": 1}, partial(Steps, _probe))


def _probe(video: Video) -> Iterator[Arrays]:
    yield {name: np.asarray(value) for name, value in asdict(probe(video.path)).items()}


def clips(framing: Framing, video: Video) -> Iterator[Image]:
    return sample_clips(video.path, video.spans, framing)
