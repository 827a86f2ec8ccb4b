"""From a file's bytes to a grid of text."""

import csv
import io
import os
import re
from typing import BinaryIO

import chardet
import clevercsv
import pandas as pd

from kt_core.gradebooks.errors import GradebookError

Source = str | os.PathLike[str] | bytes | BinaryIO

MOST_MEGABYTES = 200
MOST_CELLS = 60_000_000
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1250", "cp1251", "cp932", "gb18030")
SEPARATORS = ",;\t|"
SAMPLE_CHARACTERS = 20_000
FORMULA_START = "[=+@-]"
"""Spreadsheets run text that starts like this, unless an apostrophe comes first."""


def read_cells(source: Source) -> pd.DataFrame:
    """Trimmed text, labelled as in a spreadsheet: rows from 1, and columns by position from 0.

    Empty rows and columns are dropped, and the rest keep their labels.
    """
    text = _text(_bytes(source))
    dialect = clevercsv.Detector().detect(text[:SAMPLE_CHARACTERS], delimiters=SEPARATORS)
    separator = dialect.delimiter if dialect and dialect.delimiter else ","
    rows: list[list[str]] = []
    try:
        lines = io.StringIO(text, newline="")
        rows.extend(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise GradebookError(
            f"Row {len(rows) + 1} has a stray quotation mark or an overlong cell. Correct it, or "
            "open the file in a spreadsheet and save it as CSV again."
        ) from error
    if len(rows) * max(map(len, rows), default=0) > MOST_CELLS:
        raise GradebookError(f"The file has over {MOST_CELLS:,} cells. Split it by class or term.")
    grid = pd.DataFrame(rows, index=range(1, len(rows) + 1), dtype=object).fillna("").apply(_trim)
    filled = grid != ""
    if not filled.any(axis=None):
        raise GradebookError("The file is empty. Choose the CSV file that holds the marks.")
    return grid.loc[filled.any(axis=1), filled.any(axis=0)]


def column_letter(position: int) -> str:
    """0 is A, and 26 is AA."""
    higher, letter = divmod(position, 26)
    return (column_letter(higher - 1) if higher else "") + chr(ord("A") + letter)


def _bytes(source: Source) -> bytes:
    limit = MOST_MEGABYTES * 2**20
    if isinstance(source, str | os.PathLike):
        try:
            with open(source, "rb") as file:
                return _bytes(file)
        except OSError as error:
            raise GradebookError(f"Cannot open {source}: {error.strerror}.") from error
    data = source if isinstance(source, bytes) else source.read(limit + 1)
    if len(data) > limit:
        raise GradebookError(f"The file is over {MOST_MEGABYTES} MB. Split it by class or term.")
    return data


def _text(data: bytes) -> str:
    try:
        found = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)
        return data.decode(found["encoding"] or "")
    except (LookupError, UnicodeDecodeError) as error:
        raise GradebookError(
            "This is not a CSV file. In your spreadsheet, choose Save As or Download, then CSV "
            "(UTF-8), and use that file."
        ) from error


def _trim(column: pd.Series) -> pd.Series:
    codes, texts = pd.factorize(column)
    texts = pd.Index([" ".join(text.split()) for text in texts], dtype="str").str.normalize("NFC")
    texts = texts.str.replace(re.compile(f"^'(?={FORMULA_START})|[\u200b\ufeff]"), "", regex=True)
    return pd.Series(texts[codes], index=column.index)
