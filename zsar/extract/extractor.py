"""What an extractor is: work per video in a worker process, then work per batch of results."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zsar.store.hdf5 import Arrays, Producer


@dataclass(frozen=True)
class Video:
    path: Path
    hash: str
    frames: int = 0
    """Frames that decode; 0 while unknown."""
    windows: tuple[range, ...] = ()
    """Stretches of frames that each get a row. Without any, the whole video gets one."""

    @property
    def spans(self) -> tuple[range, ...]:
        return self.windows or (range(self.frames),)

    @property
    def keys(self) -> list[str]:
        """The cache key of each row."""
        return [f"{self.hash}:{w.start}-{w.stop}" for w in self.windows] or [self.hash]


Prepare = Callable[[Video], Iterable[Any]]


@dataclass(frozen=True)
class Steps:
    prepare: Prepare
    """Yields one item per row of a video. It is pickled to a worker, and must not need torch."""
    finish: Callable[[Sequence[Any]], list[Arrays]] = list
    """Turns a batch of items into rows. By default the items are the rows."""
    batch_size: int = 1


@dataclass(frozen=True)
class Extractor:
    producer: Producer
    """Everything that the rows depend on. Raise its `version` when code changes them."""
    load: Callable[[], Steps]
    """Loads the model. Called only when a video is missing from the cache."""


@dataclass(frozen=True)
class Failure:
    """Why a video has no rows."""

    reason: str


Outcome = tuple[str, Any]
"""A row's key with its content, or a video's hash with a Failure."""


def finish_batches(steps: Steps, prepared: Iterable[Outcome]) -> Iterator[Outcome]:
    """Apply `steps.finish` to prepared items, passing failures through."""
    batch: dict[str, Any] = {}
    for key, item in prepared:
        if isinstance(item, Failure):
            yield key, item
            continue
        batch[key] = item
        if len(batch) == steps.batch_size:
            yield from zip(batch, steps.finish(list(batch.values())), strict=True)
            batch = {}
    if batch:
        yield from zip(batch, steps.finish(list(batch.values())), strict=True)
