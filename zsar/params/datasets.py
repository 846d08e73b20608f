"""One entry under `datasets` in params.yaml."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from zsar.params.base import AnyCase, Section, UserPath


class DatasetParams(Section):
    videos: UserPath | None = Field(
        None, description="Folder with one subfolder per class, or a CSV of path and label."
    )
    features: UserPath | None = Field(
        None, description="Your own features, as HDF5 or NPZ, in place of videos."
    )
    layout: Annotated[str, AnyCase] = Field(
        "auto", description="How `videos` is arranged: auto, folders, csv, ucf101, hmdb51, olympic."
    )
    folds: UserPath | None = Field(
        None, description="Folder of official train/test lists, if not beside the videos."
    )
    attributes: UserPath | None = Field(
        None, description="CSV with a row of 0/1 attributes per class, for DAP and IAP."
    )
    class_objects: UserPath | None = Field(
        None, description="Object words per class (CSV or JSON), in place of detected objects."
    )
    descriptions: UserPath | None = Field(
        None, description="CSV of class and description; a class may have several rows."
    )
    extra_classes: UserPath | None = Field(
        None, description="List of classes that are offered as candidates but have no videos."
    )
    auxiliary: str | None = Field(
        None, description="Name of another data set whose videos join the training set."
    )
    lupi: dict[str, Any] = Field(
        default_factory=dict, description="Keys of `lupi` that differ for this data set."
    )
    splits: dict[str, Any] = Field(
        default_factory=dict, description="Keys of `splits` that differ for this data set."
    )

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.videos is None) == (self.features is None):
            raise ValueError("set exactly one of `videos` and `features`")
        if self.features is not None and self.layout != "auto":
            raise ValueError("`layout` describes `videos`; remove it when `features` is set")
        return self
