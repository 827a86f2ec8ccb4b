"""Samples of rows, and copies of students' records to try a tracer on."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kt_core.data.answers import model_columns
from kt_core.data.arrays import Ints


def evenly_spaced(size: int, most: int) -> Ints:
    """Up to `most` positions from 0 to `size` − 1, with both ends.

    >>> evenly_spaced(9, 3).tolist(), evenly_spaced(2, 3).tolist()
    ([0, 4, 8], [0, 1])
    """
    return np.unique(np.linspace(0, size - 1, most).round().astype(int))


def copies_of(table: pd.DataFrame, records: Sequence[Ints]) -> pd.DataFrame:
    """An answers table with a made-up student for each of `records`. Their ids sort in that order.

    Each record holds positions in the tidy `table`.
    """
    table = table[model_columns(table)]
    # A tracer encodes categoricals much faster than it does text.
    table = table.astype(dict.fromkeys(table.select_dtypes("str"), "category"))
    copy = np.arange(len(records)).repeat([*map(len, records)])
    ids = pd.Categorical.from_codes(copy, [f"{number:09d}" for number in range(len(records))])
    return table.take(np.concatenate(records)).reset_index(drop=True).assign(student=ids)
