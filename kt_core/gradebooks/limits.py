"""How much the reader takes on."""

from kt_core.gradebooks.errors import GradebookError

MOST_BYTES = 500 * 2**20
MOST_UNPACKED_BYTES = 500 * 2**20
MOST_SHEET_CELLS = 20_000_000
MOST_COLUMNS = 10_000
MOST_ANSWERS = 10_000_000
MOST_SHEETS = 200
SPARE_CELLS, CELLS_PER_VALUE = 1_000_000, 100
"""A sheet may span this many cells, and this many more for each that holds something."""
SPARE_ESTIMATES, ESTIMATES_PER_ANSWER = 500_000, 50
"""Students × concepts may come to the first, or to the second for each answer if that is more."""


def check(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise _over(f"{limit:,} {unit}")


def check_bytes(size: int, limit: int, unit: str = "MB") -> None:
    if size > limit:
        raise _over(f"{limit // 2**20} {unit}")


def check_span(rows: int, columns: int, values: int) -> None:
    """Refuses a sheet that one stray cell has made vast, before its empty cells fill the memory."""
    if rows * columns > SPARE_CELLS + CELLS_PER_VALUE * values:
        raise GradebookError(
            f"A sheet is over the limit of {SPARE_CELLS:,} empty cells: it runs to row {rows:,} "
            "with almost nothing in it. Delete the stray cells far below or beside the marks."
        )
    check(rows * columns, MOST_SHEET_CELLS, "cells on a sheet")


def check_estimates(students: int, concepts: int, answers: int) -> None:
    """Every student gets an estimate on every concept, however few the answers."""
    if students * concepts > (most := max(SPARE_ESTIMATES, ESTIMATES_PER_ANSWER * answers)):
        raise GradebookError(
            f"{students:,} students on {concepts:,} concepts is over the limit of {most:,} "
            f"estimates for {answers:,} marks. Split the file by class, or use broader concepts."
        )


def _over(limit: str) -> GradebookError:
    return GradebookError(f"The file is over the limit of {limit}. Split it by class or by term.")
