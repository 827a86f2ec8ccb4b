"""XLSX, XLS and ODS, with each cell as the spreadsheet shows it."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from zipfile import ZipFile

import pyarrow as pa
from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from kt_core.gradebooks.cells import UNSAVED_FORMULA, Formatting, Sheet
from kt_core.gradebooks.errors import GradebookError, quoted
from kt_core.gradebooks.formatting import OdsFormatting, XlsFormatting, XlsxFormatting
from kt_core.gradebooks.limits import (
    MOST_COLUMNS,
    MOST_SHEET_CELLS,
    MOST_SHEETS,
    MOST_UNPACKED_BYTES,
    check,
    check_bytes,
)
from kt_core.wording import listing

ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
SIGNATURES = (ZIP, OLD_EXCEL)
ODD_SIZE = re.compile(rb'<(\w+:)?dimension ref="(?![A-Z]+\d+(:[A-Z]+\d+)?")[^"]*" ?/>')


class Workbook:
    def __init__(self, data: bytes) -> None:
        with _plain_errors():
            self._formatting = _formatting_reader(data)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(_without_odd_sizes(data)))
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.visible = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
        self.hidden = [s.name for s in sheets if s.visible != SheetVisibleEnum.Visible]
        check(len(self.visible), MOST_SHEETS, "sheets")
        self._cells = 0

    def sheet(self, name: str) -> Sheet:
        if name not in self.visible + self.hidden:
            raise GradebookError(
                f"There is no sheet called {quoted(name)}. Choose from {listing(self.visible, 20)}."
            )
        with _plain_errors():
            formatting = self._formatting.of(name)
            needs_merges = not isinstance(self._formatting, OdsFormatting)
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=needs_merges)
            bottom, right = sheet.end or (0, 0)
            check(right + 1, MOST_COLUMNS, "columns")
            self._cells += (bottom + 1) * (right + 1)
            check(self._cells, MOST_SHEET_CELLS, "cells in a workbook")
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            if needs_merges:
                formatting.merges = sheet.merged_cell_ranges
        return Sheet(_as_shown(rows, formatting), name, formatting=formatting)


def _formatting_reader(data: bytes) -> XlsxFormatting | OdsFormatting | XlsFormatting:
    if not data.startswith(ZIP):
        return XlsFormatting(data)
    archive = ZipFile(io.BytesIO(data))
    check_bytes(
        sum(part.file_size for part in archive.infolist()), MOST_UNPACKED_BYTES, "MB unpacked"
    )
    return (
        OdsFormatting(archive) if "content.xml" in archive.namelist() else XlsxFormatting(archive)
    )


def _without_odd_sizes(data: bytes) -> bytes:
    """LibreOffice can state a sheet's size as rows alone, which calamine takes for damage."""
    if not data.startswith(ZIP):
        return data
    archive = ZipFile(io.BytesIO(data))
    names = archive.namelist()
    odd = [n for n in names if "worksheets/" in n and ODD_SIZE.search(archive.open(n).read(4000))]
    if not odd:
        return data
    with ZipFile(file := io.BytesIO(), "w") as mended:
        for name in names:
            part = archive.read(name)
            mended.writestr(name, ODD_SIZE.sub(b"", part, count=1) if name in odd else part)
    return file.getvalue()


def _as_shown(rows: list[list], formatting: Formatting) -> list[pa.ChunkedArray]:
    height, width = len(rows), len(rows[0]) if rows else 0
    for (row, column), factor in formatting.percent.items():
        if 0 <= row < height and 0 <= column < width and type(rows[row][column]) in (float, int):
            rows[row][column] = f"{factor * rows[row][column]:.12g}%"
    for row, column in formatting.unsaved:
        if 0 <= row < height and 0 <= column < width:
            rows[row][column] = UNSAVED_FORMULA
    return [pa.chunked_array([_as_text(cells)], pa.string()) for cells in zip(*rows, strict=True)]


def _as_text(cells: Sequence[object]) -> list[str]:
    numbers = {n: f"{n:.15g}" for n in {cell for cell in cells if type(cell) is float}}
    return [
        numbers[cell]
        if type(cell) is float
        else cell.value
        if type(cell) is CellError
        else str(cell)
        for cell in cells
    ]


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except GradebookError, ImportError:
        raise
    except Exception as error:  # A damaged file can make these libraries raise anything.
        raise GradebookError(
            "This workbook is damaged, is locked with a password, or is too large. Open it, save "
            "the marks again as XLSX or CSV without a password, and use that."
        ) from error
