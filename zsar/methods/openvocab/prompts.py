"""From class names to the texts that each model embeds, and back to one vector a class."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from zsar.params.openvocab import OpenvocabParams

Descriptions = Sequence[Sequence[str]] | None
"""A user's own sentences about each class. Any class may have none."""


@dataclass(frozen=True)
class Vocabulary:
    """The classes as one model reads them."""

    classes: np.ndarray


def texts_for(
    phrases: Sequence[str], descriptions: Descriptions, params: OpenvocabParams
) -> dict[str, list[str]]:
    """Every text that the `frames` model and the `video` model must embed."""
    texts = [prompt.replace("{}", phrase) for phrase in phrases for prompt in params.prompts]
    return {"frames": texts, "video": texts}


def vocabularies(
    phrases: Sequence[str],
    descriptions: Descriptions,
    embedded: Mapping[str, np.ndarray],
    params: OpenvocabParams,
) -> dict[str, Vocabulary]:
    """`embedded` has the vectors of `texts_for`, in order, for each model that is present."""
    return {
        model: Vocabulary(vectors.reshape(len(phrases), len(params.prompts), -1).mean(1))
        for model, vectors in embedded.items()
    }
