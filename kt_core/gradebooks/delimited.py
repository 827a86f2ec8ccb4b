"""CSV and its relatives."""

import codecs
import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import filterfalse, islice
from statistics import mode

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.csv

from kt_core.gradebooks.cells import TOP_ROWS, Sheet, arrow_columns
from kt_core.gradebooks.errors import GradebookError, quoted
from kt_core.gradebooks.labels import IDENTITY, role_of
from kt_core.gradebooks.limits import MOST_COLUMNS, MOST_SHEET_CELLS, check

type Bytes = bytes | pa.Buffer
AS_THEY_ARE = ("ascii", "utf-8", "utf-8-sig")
ENCODINGS = (*AS_THEY_ARE, "utf-16", "cp1252", "cp1251", "cp932", "gb18030")
"""Those that are told apart unasked."""
ENCODING_NAMES = {
    "cp1252": "Western European (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "mac-roman": "Western European (Mac Roman)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1253": "Greek (Windows-1253)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "cp949": "Korean (Windows-949)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
}
SEPARATORS = ",;\t|"
SAMPLE_BYTES, ARROW_BLOCK_BYTES = 30_000, 2**21
OPENING_BYTES, BLOCK_BYTES, MOST_TELLING_BYTES = 2**8, 2**17, 2**20


def read_delimited(data: Bytes, encoding: str | None = None) -> Sheet:
    data, encoding = _as_utf8(data, encoding)
    _refuse_sequences(data)
    return Sheet(_columns(data, _separator(data)), encoding=encoding)


def _separator(data: Bytes) -> str:
    """The one that gives a header as wide as most rows. Failing that, the one that fits best."""
    sample = [line.replace("\0", "") for line in islice(_lines(data[:SAMPLE_BYTES]), TOP_ROWS)]

    def gives_header(separator: str) -> bool:
        rows = [row for row in csv.reader(sample, delimiter=separator) if row]
        usual = mode(map(len, rows)) if rows else 0
        titles = (title for row in rows[:10] if len(row) == usual > 1 for title in row[:10])
        return any(role_of(title) in IDENTITY for title in titles)

    if len(fitting := "".join(filter(gives_header, SEPARATORS))) == 1:
        return fitting
    import clevercsv  # It is slow to load, and most files do without it.

    dialect = clevercsv.Detector().detect("".join(sample), fitting or SEPARATORS)
    return dialect.delimiter if dialect and dialect.delimiter else ","


def _refuse_sequences(data: Bytes) -> None:
    lines = [line.strip(", \t\r\n") for line in islice(_lines(data[:SAMPLE_BYTES]), 3)]
    lengths = [str(len(re.split(r"[,\s]+", line))) for line in lines[1:]]
    if len(lines) == 3 and lengths == lines[:1] * 2 and re.fullmatch(r"[-\d,\s]+", "".join(lines)):
        raise GradebookError(
            "This file has three lines for each student: a count, the skills and the answers. "
            "Rewrite it with a row per answer, headed user_id, skill_name and correct."
        )


def _columns(data: Bytes, separator: str) -> list[pa.ChunkedArray]:
    widths = [len(row) for row in islice(_strict_rows(_lines(data), separator), TOP_ROWS) if row]
    if not widths:
        return []
    check(max(widths), MOST_COLUMNS, "columns")

    has_quotes = any(b'"' in block for block in _blocks(data))
    read = partial(_usual_rows, data, separator, mode(widths), has_quotes)
    table, ragged = read(threads=(threads := len(data) > ARROW_BLOCK_BYTES))
    if ragged and threads:
        # Only a single thread knows their row numbers.
        table, ragged = read(threads=False)
    height = len(table) + len(ragged)
    if has_quotes and height < _count_lines(data):
        # A cell runs over several lines. If a quotation mark was left open, it has eaten rows.
        deque(_strict_rows(_lines(data), separator), maxlen=0)
    if not ragged:
        return table.columns

    others = [next(_strict_rows([text], separator, row - 1), []) for row, text in ragged]
    width = max(table.num_columns, *map(len, others))
    check(height * (width - table.num_columns), MOST_SHEET_CELLS, "cells outside the table")
    blanks = [pa.chunked_array([pa.repeat("", len(table))])] * (width - table.num_columns)
    is_ragged = np.isin(np.arange(1, height + 1), [row for row, _ in ragged])
    order = np.where(is_ragged, len(table) + is_ragged.cumsum(), (~is_ragged).cumsum()) - 1
    pairs = zip(table.columns + blanks, arrow_columns(others, width), strict=True)
    return [pa.chunked_array(one.chunks + rest.chunks).take(order) for one, rest in pairs]


def _as_utf8(data: Bytes, given: str | None) -> tuple[Bytes, str]:
    """The text, and its encoding unless that is Unicode."""
    found = given or _encoding_of(data)
    try:
        encoding = codecs.lookup(found).name
        text = data if encoding in AS_THEY_ARE and not given else str(data, encoding).encode()
    except (LookupError, UnicodeError) as error:
        raise GradebookError(
            f"The file cannot be read in the encoding {quoted(given)}. Choose another."
            if given
            else "This is not a spreadsheet or a CSV file. Export the marks as CSV or XLSX."
        ) from error
    return text, "" if encoding.startswith(("ascii", "utf")) else encoding


def _encoding_of(data: Bytes) -> str:
    """chardet weighs only the start of what it is given, and learns nothing from ASCII.

    So it gets the file's opening, and after that only the lines that are not ASCII.
    """
    blocks = _blocks(data)
    telling = bytearray(next(blocks))
    for block in filterfalse(bytes.isascii, blocks):
        lines = filterfalse(bytes.isascii, block.splitlines(keepends=True))
        telling += b"".join(lines)
        if len(telling) > MOST_TELLING_BYTES:
            break
    found = chardet.detect(telling, include_encodings=ENCODINGS, max_bytes=len(telling) + 1)
    return found["encoding"] or ""


def _blocks(data: Bytes) -> Iterator[bytes]:
    """Whole lines at a time: first a short opening, and then the rest."""
    file = io.BufferedReader(pa.BufferReader(data), 2**10)
    yield file.read(OPENING_BYTES) + file.readline()
    while block := file.read(BLOCK_BYTES):
        yield block + file.readline()


def _count_lines(data: Bytes) -> int:
    newlines = (np.frombuffer(block, np.uint8) == ord("\n") for block in _blocks(data))
    return sum(map(np.count_nonzero, newlines)) + (data[-1] != ord("\n"))


def _usual_rows(
    data: Bytes, separator: str, width: int, has_quotes: bool, *, threads: bool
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
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=threads, block_size=ARROW_BLOCK_BYTES
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid as error:
        raise _broken("A row") from error
    return table, ragged


def _lines(data: Bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(pa.BufferReader(data), "utf-8-sig", errors="replace", newline="")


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
