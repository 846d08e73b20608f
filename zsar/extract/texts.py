"""Cached work on text: prompts for the image-text models, and the Kinetics directions."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from zsar.extract.networks import Model
from zsar.store.cache import KEYS, Cache
from zsar.store.hashes import digest
from zsar.store.hdf5 import write_arrays


def text_vectors(model: Model, texts: Sequence[str]) -> np.ndarray:
    """Unit vectors, (texts, dimensions). The model loads only for texts that are new."""
    cache, keys = Cache(model.producer("texts")), [digest(text) for text in texts]
    if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in cache}:
        from zsar.models.image_text import embed_texts

        vectors = embed_texts(model.source, list(new.values()), model.runtime())
        cache.add({key: {"vectors": vector} for key, vector in zip(new, vectors, strict=True)})
    return cache.gather(keys)["vectors"]


def write_kinetics_directions(path: Path, model: Model) -> None:
    """One row: the (400, dimensions) `directions` of the video encoder."""
    cache, key = Cache(model.producer("kinetics")), "kinetics-400"
    cache.adopt(path)
    if key not in cache:
        from zsar.models.kinetics import kinetics_names
        from zsar.models.video import family

        directions = family(model.source).directions(
            model.source, kinetics_names(), model.runtime()
        )
        cache.add({key: {"directions": directions}})
    write_arrays(path, {KEYS: [key], **cache.gather([key])}, cache.producer)
