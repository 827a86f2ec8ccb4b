"""CSV and its relatives."""

import csv
import io
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from statistics import mode

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.csv

from kt_core.gradebooks.cells import TOP_ROWS, Sheet, arrow_columns
from kt_core.gradebooks.errors import GradebookError
from kt_core.gradebooks.limits import MOST_COLUMNS, MOST_SHEET_CELLS, check

AS_THEY_ARE = ("ascii", "utf-8", "utf-8-sig")
ENCODINGS = (*AS_THEY_ARE, "utf-16", "cp1252", "cp1251", "cp932", "gb18030")
SEPARATORS = ",;\t|"
SAMPLE_BYTES = 30_000


def read_delimited(data: bytes) -> Sheet:
    import clevercsv  # It is slow to load, and a saved class opens without it.

    data = _as_utf8(data)
    sample = "".join(islice(_lines(data[:SAMPLE_BYTES]), TOP_ROWS)).replace("\0", "")
    dialect = clevercsv.Detector().detect(sample, SEPARATORS)
    separator = dialect.delimiter if dialect and dialect.delimiter else ","
    widths = [len(row) for row in islice(_strict_rows(_lines(data), separator), TOP_ROWS) if row]
    if not widths:
        return Sheet([])
    check(max(widths), MOST_COLUMNS, "columns")

    table, ragged = _usual_rows(data, separator, mode(widths), threads=True)
    if ragged:
        # Only a single thread knows their row numbers.
        table, ragged = _usual_rows(data, separator, mode(widths), threads=False)
    height = len(table) + len(ragged)
    if b'"' in data and height < data.count(b"\n") + (not data.endswith(b"\n")):
        # A cell runs over several lines. If a quotation mark was left open, it has eaten rows.
        deque(_strict_rows(_lines(data), separator), maxlen=0)
    if not ragged:
        return Sheet(table.columns)

    others = [next(_strict_rows([text], separator, row - 1), []) for row, text in ragged]
    width = max(table.num_columns, *map(len, others))
    check(height * (width - table.num_columns), MOST_SHEET_CELLS, "cells outside the table")
    blanks = [pa.chunked_array([pa.repeat("", len(table))])] * (width - table.num_columns)
    is_ragged = np.isin(np.arange(1, height + 1), [row for row, _ in ragged])
    order = np.where(is_ragged, len(table) + is_ragged.cumsum(), (~is_ragged).cumsum()) - 1
    pairs = zip(table.columns + blanks, arrow_columns(others, width), strict=True)
    return Sheet([pa.chunked_array(one.chunks + rest.chunks).take(order) for one, rest in pairs])


def _as_utf8(data: bytes) -> bytes:
    found = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)
    encoding = (found["encoding"] or "").lower()
    try:
        return data if encoding in AS_THEY_ARE else data.decode(encoding).encode()
    except (LookupError, UnicodeError) as error:
        raise GradebookError(
            "This is not a spreadsheet or a CSV file. Export the marks as CSV or XLSX."
        ) from error


def _usual_rows(
    data: bytes, separator: str, width: int, *, threads: bool
) -> tuple[pa.Table, list[tuple[int, str]]]:
    """The rows of this width, and the number and text of the rest, such as titles and footers."""
    ragged = []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged.append((row.number, row.text))
        return "skip"

    names = [str(position) for position in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=threads, block_size=2**21),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=b'"' in data,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid as error:
        raise _broken("A row") from error
    return table, ragged


def _lines(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", errors="replace", newline="")


def _strict_rows(lines: Iterable[str], separator: str, done: int = 0) -> Iterator[list[str]]:
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            if separator == "\t" and any("\t" in cell and "\n" in cell for cell in row):
                raise csv.Error("a second stray quotation mark closed the first")
            done += 1
            yield row
    except csv.Error as error:
        raise _broken(f"Row {done + 1}") from error


def _broken(place: str) -> GradebookError:
    return GradebookError(
        f"{place} has a stray quotation mark or a damaged cell. Correct it, or open the file in a "
        "spreadsheet and save it again."
    )
