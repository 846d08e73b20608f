"""`zsar report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def report(
    revisions: Annotated[
        list[str],
        Argument(
            help="Commits, branches, tags, DVC experiments or `workspace`. The others are "
            "compared with the first.",
        ),
    ],
    output: Annotated[Path, Option("--output", "-o", help="Folder to write to.")] = Path(
        "comparison"
    ),
) -> None:
    """Put the results of several revisions or experiments side by side in one page."""
    from zsar.report.page import write_report
    from zsar.report.revisions import load_revision
    from zsar.report.side_by_side import side_by_side

    parts = side_by_side([load_revision(name) for name in dict.fromkeys(revisions)])
    print(f"The comparison is {write_report(output, 'Revisions side by side', parts)}.")
