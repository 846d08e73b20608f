"""The `splits` section of params.yaml: which classes and videos train, and which test."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from zsar.params.base import AnyCase, Section, UserPath


class SplitsParams(Section):
    protocol: Annotated[Literal["half", "xu", "truze", "file", "all", "generalised"], AnyCase] = (
        Field("half", description="One of half, xu, truze, file, all, generalised.")
    )
    count: int = Field(
        30, ge=1, le=1000, description="Number of class splits (half, generalised, xu)."
    )
    seed: int = Field(0, ge=0, description="Seed of the class splits and of drawn folds.")
    file: UserPath | None = Field(
        None,
        description="Your split file (file), or a local copy of the published one (xu, truze).",
    )
    held_out: float = Field(
        0.2, gt=0, lt=1, description="Share of each seen class that is tested (generalised)."
    )
    fold_count: int = Field(
        3, ge=2, le=100, description="Multi-shot folds drawn where a data set has no lists."
    )
    duplicates: Annotated[Literal["refuse", "drop"], AnyCase] = Field(
        "refuse", description="A training video with a copy under test: refuse, or drop it."
    )
    unmatched_classes: Annotated[Literal["refuse", "drop"], AnyCase] = Field(
        "refuse", description="A class in only one of split file and data set: refuse, or drop it."
    )

    @model_validator(mode="after")
    def _has_its_file(self) -> Self:
        if self.protocol == "file" and self.file is None:
            raise ValueError("protocol `file` needs `file`, the path of your split file")
        return self
