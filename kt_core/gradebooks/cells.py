"""A sheet of cells, each of them trimmed text."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kt_core.data.arrays import Flags, Ints
from kt_core.data.memo import memoized_property
from kt_core.gradebooks.bulk import in_parallel, in_pieces, utf8_bytes
from kt_core.gradebooks.limits import MOST_COLUMNS, check
from kt_core.gradebooks.texts import Texts

FORMULA_START = "[=+@-]"
"""Spreadsheets run text that starts like this, unless an apostrophe comes first."""
TOP_ROWS = 60
SAMPLE_ROWS = 20_000
UNSAVED_FORMULA = "#FORMULA"
"""Stands in a cell whose formula was saved without its result."""
_QUOTED_AFTER_SPACE = re.compile(r' +"(.*)"')
_INVISIBLE = re.compile("[\0\u200b\ufeff]")
_GUARD = re.compile(f"^'(?={FORMULA_START})")

Cell = tuple[int, int]
"""A row and a column."""


@dataclass
class Formatting:
    """How a workbook shows a sheet, beyond the values in its cells."""

    percent: dict[Cell, int] = field(default_factory=dict)
    """The cells shown with a %, and what each number is multiplied by first."""
    unsaved: list[Cell] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merges: list[tuple[Cell, Cell]] = field(default_factory=list)
    """The first and last cell of each."""


class Sheet:
    """Rows and columns count from 0, and keep the places that they have in the file."""

    def __init__(
        self,
        columns: Sequence[pa.ChunkedArray],
        name: str = "",
        *,
        formatting: Formatting | None = None,
        encoding: str = "",
    ) -> None:
        check(len(columns), MOST_COLUMNS, "columns")
        self.name, self.width = name, len(columns)
        self.formatting = formatting or Formatting()
        self.encoding = encoding
        """That of a text file which is not in Unicode."""
        self.height = len(columns[0]) if columns else 0
        self._raw = list(columns)
        self._columns: dict[int, Texts] = {}

    def column(self, position: int) -> Texts:
        """Prepared on first use, since most columns of a large export are never needed."""
        if position not in self._columns:
            self._raw[position] = _compact(self._raw[position])
            self._columns[position] = _trimmed(self._raw[position])
        return self._columns[position]

    def prepare(self, positions: set[int]) -> None:
        """Prepare several columns of a long sheet at once, on all cores."""
        if self.height > SAMPLE_ROWS:
            in_parallel(self.column, positions, self.height)

    def prepare_rest(self) -> None:
        """Prepare all the other columns as one, since a wide sheet's hold the same few marks."""
        rest = [position for position in range(self.width) if position not in self._columns]
        if rest and self.height <= SAMPLE_ROWS:
            chunks = [chunk for position in rest for chunk in self._raw[position].chunks]
            texts = _trimmed(_compact(pa.chunked_array(chunks, pa.string())))
            for position, codes in zip(rest, texts.codes.reshape(len(rest), -1), strict=True):
                self._columns[position] = Texts(codes, texts.values)

    def rows(self, rows: Ints) -> list[list[str]]:
        if not self.width or not len(rows):
            return []
        table = pa.table(self._raw, names=[""] * self.width)[: rows.max() + 1].take(rows)
        taken = (c if c.type == pa.string() else c.cast(pa.string()) for c in table.columns)
        texts = _trimmed(_compact(pa.chunked_array([c for cells in taken for c in cells.chunks])))
        return texts.each(lambda values: values.to_numpy(object)).reshape(self.width, -1).T.tolist()

    @memoized_property
    def top(self) -> list[list[str]]:
        return self.rows(np.arange(min(self.height, TOP_ROWS)))

    def spread(self, row: int) -> list[str]:
        """A row of headings, in which a cell merged across columns heads each of them."""
        cells = list(self.top[row] if row < TOP_ROWS else self.rows(np.array([row]))[0])
        for (top, left), (_, right) in self.formatting.merges:
            if top == row and 0 < left < self.width:
                cells[left : right + 1] = [cells[left]] * len(cells[left : right + 1])
        return cells

    def fill_down(self, below: int, but: Collection[int]) -> None:
        """Below a row, and outside some columns, a cell merged downwards fills each of its rows."""
        sources: dict[int, Ints] = {}
        for (top, left), (bottom, _) in self.formatting.merges:
            if below < top < min(bottom, self.height) and left < self.width and left not in but:
                if left not in sources:
                    sources[left] = np.arange(self.height)
                sources[left][top : bottom + 1] = top
        for position, source in sources.items():
            self._raw[position] = self._raw[position].take(source).cast(pa.string())
            self._columns.pop(position, None)
            self.__dict__.pop("top", None)


def arrow_columns(rows: list[list[str]], width: int) -> list[pa.ChunkedArray]:
    """Short rows are padded with blanks."""
    check(width, MOST_COLUMNS, "columns")
    return [
        pa.chunked_array([[row[at] if at < len(row) else "" for row in rows]], pa.string())
        for at in range(width)
    ]


def column_letter(position: int) -> str:
    """0 is A, and 26 is AA."""
    higher, letter = divmod(position, 26)
    return (column_letter(higher - 1) if higher else "") + chr(ord("A") + letter)


def cell_name(row: int, column: int) -> str:
    return f"{column_letter(column)}{row + 1}"


def _compact(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    # Finding the distinct values of a column such as timestamps would cost more than it saves.
    if len(cells) > SAMPLE_ROWS and len(pc.unique(cells[:SAMPLE_ROWS])) > 0.9 * SAMPLE_ROWS:
        return cells
    return pa.chunked_array([cells.dictionary_encode().combine_chunks()])


def _trimmed(cells: pa.ChunkedArray) -> Texts:
    if pa.types.is_dictionary(cells.type):
        codes, distinct = cells.chunk(0).indices.to_numpy(), cells.chunk(0).dictionary
    else:
        codes, distinct = np.arange(len(cells)), cells
    values = pd.Series(pd.array(distinct, dtype="str"))
    if (untidy := np.concatenate(in_pieces(_may_be_untidy, distinct))).any():
        values[untidy] = [_tidied(text) for text in values[untidy].tolist()]
    return Texts(codes, values)


def _tidied(text: str) -> str:
    """Without stray quotes and spaces, invisible characters, or the apostrophe before a formula."""
    if quoted := _QUOTED_AFTER_SPACE.fullmatch(text):
        text = quoted[1]
    text = _GUARD.sub("", _INVISIBLE.sub("", text))
    return " ".join(unicodedata.normalize("NFC", text).split())


def _may_be_untidy(texts: pa.Array) -> Flags:
    """False for printable ASCII with no apostrophe first, and no space at an end or doubled."""
    data, bounds = utf8_bytes(texts)
    is_space = data == ord(" ")
    odd = (data[:-1] < ord(" ")) | (data[:-1] > ord("~")) | (is_space[1:] & is_space[:-1])
    first, last = data[bounds[:-1]], data[bounds[1:] - 1]
    untidy = (first == ord(" ")) | (first == ord("'")) | (last == ord(" "))
    untidy[bounds.searchsorted(np.flatnonzero(odd), side="right") - 1] = True
    return untidy
