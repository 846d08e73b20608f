"""The `csv` layout: a table of path and label, with optional group and fold."""

import os
import posixpath
import re
import unicodedata
from pathlib import Path

from zsar.datasets.listing import Listing, folds_from, is_side
from zsar.datasets.names import name_key, some
from zsar.datasets.tables import CLASS_HEADINGS, Table, read_table
from zsar.errors import ZsarError

MAX_FOLDS = 100

REQUIRED = {
    "path": ("path", "file", "file path", "video path", "file name", "video", "clip"),
    "label": CLASS_HEADINGS,
}
OPTIONAL = {"group": ("group",), "fold": ("fold", "split")}

_WINDOWS_ROOT = re.compile(r"[A-Za-z]:/|//")


def read_spreadsheet(path: Path) -> Listing:
    """Paths count from the table's folder. Every row must name a file that exists."""
    table = read_table(path, REQUIRED, OPTIONAL)
    disk = _Disk(path.parent.resolve())
    typed = table.column("path")
    ids = [disk.locate(cell.replace("\\", "/")) for cell in typed]
    if missing := [f"{typed[r]} (line {table.rows[r][0]})" for r, id_ in enumerate(ids) if not id_]:
        raise ZsarError(
            f"{path} names {len(missing):,} file(s) that do not exist: {some(missing)}. "
            f"Paths count from {disk.root}."
        )
    labels = table.column("label")
    groups = table.column("group", blanks=True)
    marks = _fold_marks(table)
    rows = _one_row_each(table, ids, list(zip(labels, groups, marks, strict=True)))
    repeats = len(ids) - len(rows)
    return Listing(
        root=disk.root,
        ids=[ids[row] for row in rows],
        labels=[labels[row] for row in rows],
        groups=[groups[row].casefold() for row in rows],
        folds=folds_from([marks[row] for row in rows]) if any(marks) else None,
        notes=[f"{repeats:,} repeated row(s) of {path.name} count once."] if repeats else [],
    )


def _fold_marks(table: Table) -> list[str]:
    """Train and test throughout, or fold numbers throughout, or nothing."""
    marks = table.column("fold", blanks=True)
    if not any(marks):
        return marks
    if is_side(marks[0]):
        for mark in dict.fromkeys(table.column("fold")):
            if not is_side(mark):
                raise table.fault(marks.index(mark), f"the fold is {mark!r}. Write train or test.")
        return marks
    numbers = table.numbers("fold")
    if len(set(numbers)) > MAX_FOLDS:
        raise ZsarError(f"{table.path} has {len(set(numbers)):,} folds; the limit is {MAX_FOLDS}.")
    return list(map(str, numbers))


def _one_row_each(table: Table, ids: list[str], facts: list[tuple[str, ...]]) -> list[int]:
    first: dict[str, int] = {}
    for row, video in enumerate(ids):
        earlier = first.setdefault(video, row)
        if earlier != row and [*map(name_key, facts[earlier])] != [*map(name_key, facts[row])]:
            raise table.fault(
                row,
                f"{video} has another label, group or fold on line {table.rows[earlier][0]}. "
                "Keep one row per video.",
            )
    return list(first.values())


def _loose(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


class _Disk:
    """Finds files as Windows and macOS would, reading each folder once."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._folders: dict[str, dict[str, os.DirEntry[str] | None]] = {}

    def locate(self, typed: str) -> str:
        """The path from the root as the disk spells it, or "" if there is no such file."""
        if _WINDOWS_ROOT.match(typed) and not Path(typed).exists():
            parts = typed.split("/")
            tails = (self._follow(parts[start:]) for start in range(1, len(parts)))
            return next(filter(None, tails), "")
        if os.path.isabs(typed):  # noqa: PTH117 (a Path per row is slow)
            typed = os.path.relpath(typed, self.root).replace(os.sep, "/")
        return self._follow(posixpath.normpath(typed).split("/"))

    def _follow(self, parts: list[str]) -> str:
        prefix, entry = "", None
        for part in parts:
            if part == "..":
                prefix, entry = f"{prefix}../", None
                continue
            entries = self._entries(prefix)
            entry = entries.get(f"/{part}") or entries.get(_loose(part))
            if entry is None:
                return ""
            prefix += f"{entry.name}/"
        return prefix[:-1] if entry and entry.is_file() else ""

    def _entries(self, prefix: str) -> dict[str, "os.DirEntry[str] | None"]:
        """Entries by "/" + exact name, and by loose name where only one entry has it."""
        if prefix not in self._folders:
            entries = self._folders[prefix] = {}
            try:
                for entry in os.scandir(self.root / prefix):
                    loose = _loose(entry.name)
                    entries[loose] = None if loose in entries else entry
                    entries[f"/{entry.name}"] = entry
            except NotADirectoryError:
                pass
            except OSError as error:
                raise ZsarError(f"Cannot read {error.filename}: {error.strerror}.") from None
        return self._folders[prefix]
