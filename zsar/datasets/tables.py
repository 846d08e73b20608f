"""The one reader of tables and lists, as people and spreadsheets save them."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from zsar.datasets.names import check_class_count, distinct, name_key
from zsar.errors import ZsarError

MAX_TABLE_MIB = 64
MAX_CLASS_LIST_MIB = 2
DELIMITERS = ",;\t|"
HEADER_WITHIN = 30
"""A header is looked for among this many filled rows."""

Columns = Mapping[str, Sequence[str]]
"""For each column, the headings that mean it, best first."""

CLASS_HEADINGS = (
    *("class name", "label name", "class", "label", "action", "category", "activity"),
    *("classes", "class names", "labels", "actions"),
)
_NO_VALUE = re.compile(r"|nan|#?n/a|#[a-z/0]+[!?]", re.IGNORECASE)
_COUNT = re.compile(r"(?:fold|split)?(\d{1,6})(?:[.,]0+)?")
_NEVER_A_CLASS = re.compile(r"\b(class|classes|labels|actions|list|seen|unseen)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str]
    columns: dict[str, int]
    """Position of each wanted column that is present."""
    rows: list[tuple[int, list[str]]]
    """Line number and cells, as many as the header has."""

    def column(self, name: str, *, blanks: bool = False) -> list[str]:
        """The cells of one column. With `blanks`, they may be empty or the column absent."""
        if name not in self.columns:
            return [""] * len(self.rows)
        position = self.columns[name]
        cells = [row[position] for _, row in self.rows]
        absent = {cell for cell in set(cells) if _NO_VALUE.fullmatch(cell)}
        if absent and not blanks:
            row = next(row for row, cell in enumerate(cells) if cell in absent)
            heading, content = self.header[position] or name, cells[row] or "empty"
            raise self.fault(row, f"`{heading}` is {content}. Fill it in or delete the row.")
        return ["" if cell in absent else cell for cell in cells]

    def numbers(self, name: str) -> list[int]:
        """A column that counts, as 2, 2.0 or "fold 2". All 0 where it is absent."""
        if name not in self.columns:
            return [0] * len(self.rows)
        cells = self.column(name)
        matches = {cell: _COUNT.fullmatch(name_key(cell)) for cell in dict.fromkeys(cells)}
        numbers = {}
        for cell, match in matches.items():
            if match is None:
                raise self.fault(cells.index(cell), f"the {name} is {cell!r}. Write a number.")
            numbers[cell] = int(match[1])
        return [numbers[cell] for cell in cells]

    def fault(self, row: int, message: str) -> ZsarError:
        return ZsarError(f"{self.path}, line {self.rows[row][0]}: {message}")


def read_text(path: Path, max_mib: int = MAX_TABLE_MIB) -> str:
    not_text = f'{path} is not UTF-8 text. Save it as UTF-8 (in a spreadsheet: "CSV UTF-8").'
    try:
        if path.stat().st_size > max_mib * 2**20:
            raise ZsarError(f"{path} is over {max_mib} MiB, the limit for such a file.")
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ZsarError(not_text) from None
    except OSError as error:
        raise ZsarError(f"Cannot read {path}: {error.strerror}.") from None
    if "\0" in text:
        raise ZsarError(not_text)
    return text


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise ZsarError(f"{path} is not valid JSON: {error}.") from None


def read_table(path: Path, required: Columns, optional: Columns | None = None) -> Table:
    table = find_table(path, read_text(path), required, optional)
    if table is None:
        wanted = " and ".join(f"`{column}`" for column in required)
        raise ZsarError(f"{path} has no header row that names {wanted}. Add one.")
    return table


def find_table(
    path: Path, text: str, required: Columns, optional: Columns | None = None
) -> Table | None:
    """The table under the first row that names every required column, if there is such a row.

    The delimiter is the one that makes that row a header, so it is never guessed from the data.
    """
    headers = [
        (line, -len(cells), delimiter, cells)
        for delimiter in DELIMITERS
        for line, cells in islice(_rows(path, text, delimiter, strict=False), HEADER_WITHIN)
        if len(_positions(cells, required)) == len(required)
    ]
    if not headers:
        return None
    start, _, delimiter, header = min(headers, key=lambda found: found[:2])
    columns = _positions(header, {**required, **(optional or {})})
    for position in columns.values():
        if header[position] and header.count(header[position]) > 1:
            raise ZsarError(f"{path} has two columns called `{header[position]}`. Rename one.")
    rows = []
    for line, cells in _rows(path, text, delimiter, strict=True):
        if line == start - 1 and len(header) == 1 and not _NEVER_A_CLASS.search(header[0]):
            raise ZsarError(
                f"{path}, line {start}: is {header[0]!r} a class or a header? Put an empty line "
                "above a header, or start the file with the header `class`."
            )
        if line <= start or cells == header or (len(cells) == 1 and cells[0].startswith("#")):
            continue
        if len(cells) > len(header):
            raise ZsarError(
                f"{path}, line {line}: {len(cells)} cells under a header of {len(header)}. "
                f"Put quotes round a cell that contains {delimiter!r}, or name every column."
            )
        rows.append((line, cells + [""] * (len(header) - len(cells))))
    if not rows:
        raise ZsarError(f"{path} has a header on line {start} but no rows under it.")
    return Table(path, header, columns, rows)


def _rows(path: Path, text: str, delimiter: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Line number and trimmed cells of each filled row, without empty cells at its end."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line, unpaired = 1, text.count('"') % 2
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if strict and reader.line_num > line and unpaired:
                raise csv.Error("a quote is opened and never closed")
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise ZsarError(f"{path}, line {line}: {error}.") from None


def _positions(cells: list[str], columns: Columns) -> dict[str, int]:
    keys = [name_key(cell) for cell in cells]
    positions = {}
    for column, headings in columns.items():
        if present := [key for key in map(name_key, headings) if key in keys]:
            positions[column] = keys.index(present[0])
    return positions


def read_class_list(path: Path) -> list[str]:
    """Class names from a table's class column, or from a plain list. Each appears once."""
    text = read_text(path, MAX_CLASS_LIST_MIB)
    table = find_table(path, text, {"class": (*CLASS_HEADINGS, "name")})
    names = list(dict.fromkeys(table.column("class") if table else _plain_list(path, text)))
    check_class_count(len(names), path)
    if not names:
        raise ZsarError(f"{path} names no class. Write one class per line.")
    return distinct(names)


def _plain_list(path: Path, text: str) -> list[str]:
    """One name per line, numbered or not, or one line of names."""
    delimiter = max(DELIMITERS, key=text.count)
    rows = [
        (line, [cell for cell in cells if cell])
        for line, cells in _rows(path, text, delimiter, strict=True)
        if not cells[0].startswith("#") and not cells[-1].endswith(":")
    ]
    if len(rows) <= 1:
        return [cell for _, cells in rows for cell in cells]
    remedy = "Put a header row, `class`, directly above the names."
    lines = [line for line, _ in rows]
    set_apart = len(rows) > 2 and lines[1] > lines[0] + 1 and lines[-1] - lines[1] == len(rows) - 2
    if set_apart or _NEVER_A_CLASS.search(" ".join(rows[0][1])):
        raise ZsarError(f"{path}, line {lines[0]}: is {rows[0][1][0]!r} a title? {remedy}")
    numbered = [re.fullmatch(r"(\d{1,6})[.):]?\s+(.+)", " ".join(cells)) for _, cells in rows]
    numbers = [int(match[1]) if match else -1 for match in numbered]
    if numbers[0] in (0, 1) and numbers == list(range(numbers[0], numbers[0] + len(rows))):
        return [match[2] for match in numbered if match]
    for line, cells in rows:
        if len(cells) > 1:
            raise ZsarError(
                f"{path}, line {line}: {len(cells)} cells where one class was expected. "
                f"Put quotes round a name that contains {delimiter!r}. For a table: {remedy}"
            )
    return [re.sub(r"^[-*•]\s+", "", cells[0]) for _, cells in rows]
