"""What the students' cells in a column are like."""

import numpy as np
import pyarrow as pa

from kt_core.data.arrays import Floats, Ints
from kt_core.data.memo import memoized_property
from kt_core.gradebooks.cells import Sheet
from kt_core.gradebooks.marks import parse_mark
from kt_core.gradebooks.texts import Texts

LONG_NUMBER = 1000


class Values:
    def __init__(self, cells: Texts) -> None:
        present, self._counts = np.unique(cells.codes, return_counts=True)
        self._codes = present.searchsorted(cells.codes)
        self._texts: list[str] = pa.array(cells.values.array).take(present).to_pylist()
        self.distinct = [text for text in dict.fromkeys(self._texts) if text]
        self._marks = [parse_mark(text) for text in self._texts]

    @memoized_property
    def marks(self) -> Floats:
        """For each row; NaN where the cell is no mark."""
        return np.array([mark.mark for mark in self._marks])[self._codes]

    @memoized_property
    def numbers(self) -> Floats:
        """`marks` without the gaps."""
        return self.marks[~np.isnan(self.marks)]

    @memoized_property
    def highest(self) -> float:
        return float(self.numbers.max(initial=0))

    @memoized_property
    def words(self) -> list[str]:
        """The distinct cells that are neither a mark nor a way of writing that there is none."""
        return [
            text for text, mark in zip(self._texts, self._marks, strict=True) if mark.unreadable
        ]

    @memoized_property
    def mostly_numbers(self) -> bool:
        unreadable = self._counts[[mark.unreadable for mark in self._marks]].sum()
        return len(self.numbers) >= max(int(unreadable), 1)

    @property
    def has_absences(self) -> bool:
        return any(mark.excused for mark in self._marks)

    @property
    def denominators(self) -> set[float]:
        """Those of cells such as 7/10."""
        return {mark.out_of for mark in self._marks if mark.out_of > 0 and not mark.percent}

    @property
    def has_percentages(self) -> bool:
        return any(text.endswith("%") for text in self.distinct)

    @property
    def are_distinct_integers(self) -> bool:
        numbers = self.numbers
        return len(numbers) > 2 and not (numbers % 1).any() and len(set(numbers)) == len(numbers)

    @property
    def count_up(self) -> bool:
        """1, 2, 3 and so on, which may start again with each class."""
        steps = np.diff(numbers := self.numbers)
        restarts = (steps < -2) & (numbers[1:] == 1)
        return len(numbers) > 2 and bool(((steps == 1) | restarts).all())

    @property
    def are_long_numbers(self) -> bool:
        return len(self.numbers) > 0 and bool(self.numbers.min() >= LONG_NUMBER)


class SheetValues(dict[int, Values]):
    """Each column's, by position, worked out on first use."""

    def __init__(self, sheet: Sheet, body: Ints) -> None:
        self._sheet, self._body = sheet, body

    def __missing__(self, column: int) -> Values:
        self[column] = Values(self._sheet.column(column)[self._body])
        return self[column]
