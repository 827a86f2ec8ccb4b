"""A column of text held as its distinct values, so that a million rows cost little to parse."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kt_core.data.arrays import Flags, Ints
from kt_core.gradebooks.bulk import factorized, taken

SAMPLE_STEP = 37


@dataclass(frozen=True)
class Texts:
    """Dictionary-encoded text: entry n is values[codes[n]]. Values may repeat or be unused."""

    codes: Ints
    values: pd.Series

    @classmethod
    def of(cls, texts: Sequence[str] | pd.Series) -> Self:
        codes, values = pd.factorize(pd.Series(texts, dtype="str"))
        return cls(codes, pd.Series(values, dtype="str"))

    @classmethod
    def constant(cls, text: str, size: int) -> Self:
        return cls(np.broadcast_to(np.int64(0), size), pd.Series([text], dtype="str"))

    @classmethod
    def interleaved(cls, columns: Sequence[Self]) -> Self:
        """The first entry of every column, then the second of every column, and so on."""
        if len(columns) == 1:
            return columns[0]
        if all(column.values is columns[0].values for column in columns):
            return cls(np.column_stack([c.codes for c in columns]).ravel(), columns[0].values)
        columns = [column.used() for column in columns]
        offsets = np.cumsum([0, *(len(column.values) for column in columns[:-1])])
        codes = np.column_stack([column.codes for column in columns]) + offsets
        return cls(
            codes.ravel(), pd.concat([c.values for c in columns], ignore_index=True)
        ).merged()

    @classmethod
    def chained(cls, columns: Sequence[Self]) -> Self:
        """All the entries of the first column, then those of the second, and so on."""
        if len(columns) == 1:
            return columns[0]
        offsets = np.cumsum([0, *(len(column.values) for column in columns[:-1])])
        codes = np.concatenate([c.codes + at for c, at in zip(columns, offsets, strict=True)])
        return cls(codes, pd.concat([c.values for c in columns], ignore_index=True))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, entries: Ints | Flags | slice) -> Self:
        if not isinstance(entries, slice) and entries.dtype == bool:
            entries = np.flatnonzero(entries)
        if not isinstance(entries, slice) and len(entries):
            # Most selections are a run of rows, or are from a column that is the same throughout.
            if len(self.values) == 1:
                return self.constant(self.values.iloc[0], len(entries))
            if entries[-1] - entries[0] == len(entries) - 1 and (entries[1:] > entries[:-1]).all():
                return type(self)(self.codes[entries[0] : entries[-1] + 1], self.values)
        return type(self)(self.codes[entries], self.values)

    def at(self, entry: int) -> str:
        return self.values.iloc[self.codes[entry]]

    def each(self, function: Callable[[pd.Series], Any]) -> np.ndarray:
        """For every entry, what a function of a Series of text gives for it."""
        return self.spread(np.asarray(function(self.values)))

    def spread(self, results: np.ndarray) -> np.ndarray:
        """For every entry, the result for its value."""
        if results.dtype in (bool, float) and len(results):
            same = results == results[0] if results[0] == results[0] else np.isnan(results)
            if same.all():
                return np.full(len(self), results[0])
        if results.dtype == bool and np.count_nonzero(results) == 1:
            return self.codes == int(results.argmax())
        return results.take(self.codes, axis=0)

    def changed(self, function: Callable[[pd.Series], pd.Series]) -> Self:
        return type(self)(self.codes, function(self.values).astype("str"))

    def merged(self) -> Self:
        """The same entries, where equal texts have equal codes."""
        distinct = self.of(self.values)
        if len(distinct.values) == len(self.values):
            return self
        return type(self)(distinct.codes.take(self.codes), distinct.values)

    def used(self) -> Self:
        """The same entries, with no unused values."""
        if len(self.values) == 1 and len(self):
            return self
        present = self._present()
        if present.all():
            return self
        first = int(present.argmax())
        if present[first:].all():
            # As when a sheet's header has been taken off.
            return type(self)(self.codes - first, self.values[first:].reset_index(drop=True))
        codes = (np.cumsum(present) - 1).take(self.codes)
        return type(self)(codes, self.values[present].reset_index(drop=True))

    def _present(self) -> Flags:
        """Whether each value is used. A sample of a long column is often enough to show it."""
        present = np.zeros(len(self.values), dtype=bool)
        present[self.codes[::SAMPLE_STEP]] = True
        if len(self) and not present[self.codes.min() : self.codes.max() + 1].all():
            present[self.codes.astype(np.intp, copy=False)] = True
        return present

    def otherwise(self, other: Self) -> Self:
        """Each entry, or the other's where it is blank."""
        codes = np.where(self.blank, other.codes + len(self.values), self.codes)
        return type(self)(codes, pd.concat([self.values, other.values], ignore_index=True))

    def blanked(self, entries: Flags) -> Self:
        codes = np.where(entries, len(self.values), self.codes)
        return type(self)(
            codes, pd.concat([self.values, pd.Series([""], dtype="str")], ignore_index=True)
        )

    def joined(self, other: Self, separator: str) -> Self:
        codes, pairs = combinations({"left": self, "right": other})
        between = np.where((pairs["left"] != "") & (pairs["right"] != ""), separator, "")
        return type(self)(codes, pairs["left"] + pd.Series(between, dtype="str") + pairs["right"])

    def matches(self, pattern: str) -> Flags:
        return self.each(lambda values: values.str.fullmatch(pattern, case=False))

    @property
    def blank(self) -> Flags:
        return self.each(lambda values: values == "")

    def series(self) -> pd.Series:
        return pd.Series(taken(self.values, self.codes))


def substituted(texts: pd.Series, pattern: str, replacement: str) -> pd.Series:
    """As `str.replace` with a pattern, and much quicker where no text has a match."""
    found = pc.match_substring_regex(cells := pa.array(texts), pattern)
    if not pc.any(found).as_py():
        return texts
    replaced = pc.replace_substring_regex(cells, pattern, replacement)
    return pd.Series(pd.array(replaced, dtype="str"), texts.index)


def combinations(columns: Mapping[Any, Texts]) -> tuple[Ints, pd.DataFrame]:
    """Each entry's number among the distinct rows of some columns, and those rows."""
    codes, first = distinct_rows(list(columns.values()))
    return codes, table_of(columns, first)


def table_of(columns: Mapping[Any, Texts], entries: Ints) -> pd.DataFrame:
    return pd.DataFrame({name: column[entries].series() for name, column in columns.items()})


def distinct_rows(columns: Sequence[Texts]) -> tuple[Ints, Ints]:
    """Numbers some columns' distinct rows as they appear, and gives the first entry of each."""
    first, *rest = [c.merged() for c in columns if len(c.values) > 1] or columns[:1]
    keys, span = first.codes.astype(np.int64), len(first.values)
    for column in rest:
        if span * len(column.values) > 2**62:
            keys, span = factorized(keys, span)[0], len(keys)
        keys *= len(column.values)
        keys += column.codes
        span *= len(column.values)
    return factorized(keys, span)
