"""The `openvocab` section of params.yaml."""

from pydantic import Field

from zsar.params.base import Section


class OpenvocabParams(Section):
    """How frozen image-text and video-text models are asked and their answers joined."""

    prompts: tuple[str, ...] = Field(
        ("a video of {}.",), min_length=1, description="Sentences in which {} is the class name."
    )
