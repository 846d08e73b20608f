"""Embed class names as the `openvocab` method asks for them."""

from collections.abc import Mapping, Sequence

from zsar.extract.networks import Model
from zsar.extract.texts import text_vectors
from zsar.methods.openvocab.prompts import Descriptions, texts_for
from zsar.params.project import Params
from zsar.store.hdf5 import Arrays


def models_with_text(params: Params) -> dict[str, Model]:
    """The `frames` model, and the `video` model unless it has no text side, as R(2+1)D."""
    models = {section: Model.of(params, section) for section in ("frames", "video")}
    if models["video"].source.is_single_file:
        del models["video"]
    return models


def embed_prompts(
    models: Mapping[str, Model], phrases: Sequence[str], descriptions: Descriptions, params: Params
) -> Arrays:
    texts = texts_for(phrases, descriptions, params.openvocab)
    return {section: text_vectors(model, texts[section]) for section, model in models.items()}
