"""The `report` section of params.yaml."""

from typing import Annotated

from pydantic import Field

from zsar.params.base import AnyCase, Section

MethodOrVariant = Annotated[str, Field(pattern=r"^(lupi|svr|openvocab)(/\w+)?$"), AnyCase]


class ReportParams(Section):
    errors_of: tuple[MethodOrVariant, ...] = Field(
        ("lupi", "svr", "openvocab"),
        description="Whose confusions and mistakes are shown: methods, or variants as in svr/dap.",
    )
    mistakes: int = Field(8, ge=0, le=100, description="Mistakes shown for each of them.")
    thumbnails: bool = Field(True, description="Put a frame of each such video into the page.")
    tsne_videos: int = Field(60, ge=2, le=500, description="Most videos per class in a t-SNE.")
    seed: int = Field(0, ge=0, description="Seed of t-SNE, and of its classes and videos.")
