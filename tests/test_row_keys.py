"""Grouping and joining on arrays gives what pandas does."""

import numpy as np
import pandas as pd
import pytest

from kt_core.school.row_keys import arrays, distinct, equal_rows, is_among, occurrence, row_codes

VALUES = {
    "id": [1, 2, 2**31 - 1],
    "other id": [0, 2**32 - 1],
    "third id": [0, 2**32 - 1],
    "signed": [-1, 3],
    "score": [0.0, np.nan],
    "time": np.array(["2026-09-14", "NaT"], "datetime64[us]"),
}
COLUMNS = list(VALUES)


def table(size, seed):
    random = np.random.default_rng(seed)
    return pd.DataFrame({name: random.choice(values, size) for name, values in VALUES.items()})


@pytest.mark.parametrize("size", [0, 1, 300])
def test_rows_are_numbered_and_counted_as_in_a_groupby(size):
    rows = table(size, 0)
    groups, codes = (
        rows.groupby(COLUMNS, dropna=False, sort=False),
        row_codes(arrays(rows, COLUMNS)),
    )
    assert codes.tolist() == groups.ngroup().tolist()
    assert occurrence(codes).tolist() == groups.cumcount().tolist()
    ids = rows[COLUMNS[:4]].drop_duplicates()
    assert distinct(rows, COLUMNS[:4]) == list(ids.itertuples(index=False, name=None))


@pytest.mark.parametrize("sizes", [(0, 5), (5, 0), (5, 200), (200, 5), (100, 100)])
def test_rows_are_paired_as_in_a_merge(sizes):
    left, right = (table(size, seed).reset_index() for seed, size in enumerate(sizes))
    pairs = left.merge(right, on=COLUMNS).sort_values(["index_x", "index_y"])
    found = equal_rows(arrays(left, COLUMNS), arrays(right, COLUMNS))
    assert [side.tolist() for side in found] == pairs[["index_x", "index_y"]].T.to_numpy().tolist()
    assert is_among(left, right, COLUMNS).tolist() == left["index"].isin(pairs["index_x"]).tolist()
