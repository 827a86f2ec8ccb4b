"""Group and join rows by several columns, on arrays.

An upload does this dozens of times, and pandas spends a millisecond on each before it starts.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kt_core.data.arrays import Flags, Ints

Columns = Sequence[np.ndarray]


def row_codes(columns: Columns) -> Ints:
    """Numbers the distinct rows from 0, in order of appearance. NaN equals NaN.

    >>> row_codes([np.array([7, 7, 5, 7]), np.array([np.nan, 1, 1, np.nan])]).tolist()
    [0, 1, 2, 0]
    """
    keys, size = np.zeros(len(columns[0]), np.int64), 1
    for column in columns:
        # Ids and codes can stand for themselves.
        is_count = column.dtype.kind == "i" and column.min(initial=0) >= 0
        digits = column if is_count else pd.factorize(column, use_na_sentinel=False)[0]
        base = int(digits.max(initial=0)) + 1
        if size * base > np.iinfo(np.int64).max:
            keys, size = pd.factorize(keys)[0], len(keys)
        keys, size = keys * base + digits, size * base
    return pd.factorize(keys)[0]


def shared_codes(left: Columns, right: Columns) -> tuple[Ints, Ints]:
    """`row_codes` for two tables, so that a row which is in both has one number."""
    codes = row_codes([np.concatenate(pair) for pair in zip(left, right, strict=True)])
    return codes[: len(left[0])], codes[len(left[0]) :]


def occurrence(codes: Ints) -> Ints:
    """For each code, how many times it has come before.

    >>> occurrence(np.array([1, 0, 1, 1])).tolist()
    [0, 0, 1, 2]
    """
    sizes, nth = np.bincount(codes), np.empty_like(codes)
    nth[codes.argsort(kind="stable")] = _counting(sizes)
    return nth


def equal_rows(left: Columns, right: Columns) -> tuple[Ints, Ints]:
    """An inner join: the two positions of every pair of equal rows, in the order of `left`.

    >>> [side.tolist() for side in equal_rows([np.array([5, 6, 7])], [np.array([7, 5, 7])])]
    [[0, 2, 2], [1, 0, 2]]
    """
    ours, theirs = shared_codes(left, right)
    sizes = np.bincount(theirs, minlength=len(ours))
    starts, partners = (sizes.cumsum() - sizes)[ours], sizes[ours]
    at = starts.repeat(partners) + _counting(partners)
    return np.arange(len(ours)).repeat(partners), theirs.argsort(kind="stable")[at]


def arrays(rows: pd.DataFrame, columns: Sequence[str]) -> list[np.ndarray]:
    return [rows[column].to_numpy() for column in columns]


def distinct(rows: pd.DataFrame, columns: Sequence[str]) -> list[tuple]:
    """The distinct rows of these columns, in order of appearance."""
    values = arrays(rows, columns)
    # Codes count up as new rows appear, so each first appears where their maximum rises.
    is_first = np.diff(np.maximum.accumulate(row_codes(values)), prepend=-1) > 0
    return list(zip(*(column[is_first].tolist() for column in values), strict=True))


def is_among(rows: pd.DataFrame, others: pd.DataFrame, columns: Sequence[str]) -> Flags:
    """For each row, whether one of `others` has the same values in these columns."""
    if rows.empty or others.empty:
        return np.zeros(len(rows), bool)
    return np.isin(*shared_codes(arrays(rows, columns), arrays(others, columns)), kind="table")


def _counting(sizes: Ints) -> Ints:
    """0 up to each size in turn: 0, 1, 0, 1, 2 for the sizes 2 and 3."""
    return np.arange(sizes.sum()) - (sizes.cumsum() - sizes).repeat(sizes)
