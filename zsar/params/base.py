"""What every section of params.yaml has in common."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict


class Section(BaseModel):
    """Immutable settings in which an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _forward_slashes(value: object) -> object:
    return value.replace("\\", "/") if isinstance(value, str) else value


AnyCase = BeforeValidator(_lower)
"""Lets a named choice be typed in any letter case: `Annotated[Literal["a", "b"], AnyCase]`."""

UserPath = Annotated[Path, BeforeValidator(_forward_slashes)]
"""A path as typed, with either kind of slash."""
