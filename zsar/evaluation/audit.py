"""What a reviewer should know before trusting the results."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any


def duplicates(ids: Sequence[str], hashes: Sequence[str]) -> list[list[str]]:
    """Groups of videos with the same content."""
    by_content: dict[str, list[str]] = {}
    for name, content in zip(ids, hashes, strict=True):
        by_content.setdefault(content, []).append(name)
    return [names for names in by_content.values() if len(names) > 1]


def accuracy_by_overlap(
    splits: Sequence[Mapping[str, Any]], matching: set[str]
) -> dict[str, dict[str, float | None]]:
    """Per variant, the mean accuracy of unseen classes that are in `matching`, and of the rest.

    `splits` are those of a per-split metrics file. Each class counts once per split that tests it.
    """
    sides: dict[str, dict[str, list[float]]] = {}
    for split in splits:
        for variant, result in split["variants"].items():
            lists = sides.setdefault(variant, {"matching": [], "not_matching": []})
            for name in result["per_class"].keys() & set(split["unseen"]):
                side = "matching" if name in matching else "not_matching"
                lists[side].append(result["per_class"][name])
    return {
        variant: {side: round(fmean(v), 2) if v else None for side, v in lists.items()}
        for variant, lists in sides.items()
    }


def times_dropped(splits: Sequence[Mapping[str, Any]], key: str) -> dict[str, int]:
    """In how many splits each name stands under `key`."""
    names = sorted(name for split in splits for name in split.get(key, []))
    return dict(Counter(names))
