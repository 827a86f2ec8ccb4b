"""XLSX, XLS and ODS."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import ParseError, iterparse
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from kt_core.gradebooks.cells import TOP_ROWS, Sheet, arrow_columns
from kt_core.gradebooks.errors import GradebookError, quoted
from kt_core.gradebooks.limits import MOST_SHEET_CELLS, MOST_UNPACKED_BYTES, check
from kt_core.wording import listing

ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
SIGNATURES = (ZIP, OLD_EXCEL)
ARCHIVE_FAULTS = (BadZipFile, zlib.error, OSError, EOFError, RuntimeError)
ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

Merge = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of its first cell, and of its last."""


class Workbook:
    def __init__(self, data: bytes) -> None:
        self._ods = None
        with _plain_errors():
            if data.startswith(ZIP):
                archive = ZipFile(io.BytesIO(data))
                unpacked = sum(part.file_size for part in archive.infolist())
                check(unpacked, MOST_UNPACKED_BYTES, "bytes unpacked")
                self._ods = archive if "content.xml" in archive.namelist() else None
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = self._book.sheets_metadata
        self.names = [sheet.name for sheet in sheets if sheet.typ == SheetTypeEnum.WorkSheet]

    def sheet(self, name: str) -> Sheet:
        if name not in self.names:
            raise GradebookError(
                f"There is no sheet called {quoted(name)}. Choose from {listing(self.names, 20)}."
            )
        with _plain_errors():
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=not self._ods)
            bottom, right = sheet.end or (0, 0)
            check((bottom + 1) * (right + 1), MOST_SHEET_CELLS, "cells on a sheet")
            cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            merges = list(_ods_merges(self._ods, name)) if self._ods else sheet.merged_cell_ranges
        rows = [[_text(cell) for cell in row] for row in cells]
        # A topic merged across columns heads each of them. A merged mark or title stays single.
        for (top, left), (_, right) in merges:
            if top < min(len(rows), TOP_ROWS) and left < len(row := rows[top]):
                is_title = left == 0 or isinstance(cells[top][left], int | float)
                if not is_title:
                    row[left : right + 1] = [row[left]] * len(row[left : right + 1])
        return Sheet(arrow_columns(rows, max(map(len, rows), default=0)), name)


def _ods_merges(archive: ZipFile, sheet: str) -> Iterator[Merge]:
    """The merges in a sheet's top rows, which calamine does not report for this format."""
    row, column, reading = 0, 0, False
    for event, element in iterparse(archive.open("content.xml"), ("start", "end")):
        tag = element.tag.removeprefix(ODS_TABLE)
        if event == "start" and tag == "table":
            reading = element.get(f"{ODS_TABLE}name") == sheet
        elif event == "end":
            if reading and tag in ("table-cell", "covered-table-cell"):
                if (span := int(element.get(f"{ODS_TABLE}number-columns-spanned", 1))) > 1:
                    yield (row, column), (row, column + span - 1)
                column += int(element.get(f"{ODS_TABLE}number-columns-repeated", 1))
            elif reading and tag == "table-row":
                row, column = row + int(element.get(f"{ODS_TABLE}number-rows-repeated", 1)), 0
            if row >= TOP_ROWS:
                return
            element.clear()


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return str(getattr(cell, "value", cell))


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except GradebookError:
        raise
    except (CalamineError, ParseError, ValueError, *ARCHIVE_FAULTS) as error:
        raise GradebookError(
            "This workbook is damaged, is locked with a password, or is too large. Open it, save "
            "the marks again as XLSX or CSV without a password, and use that."
        ) from error
