"""Print rows as a table or as CSV, with users' text kept as text."""

import csv
import sys
from collections.abc import Sequence

from zsar.names import visible

Cell = str | float


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    table = [[visible(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def print_csv(header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> None:
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerows([header, *([_inert(cell) for cell in row] for row in rows)])


def _inert(cell: Cell) -> Cell:
    """A leading apostrophe keeps a spreadsheet from reading text as a formula."""
    if not isinstance(cell, str):
        return cell
    return visible(f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell)
