"""The marks themselves, as a markbook adds them up, with no model in between."""

from typing import Any

import pandas as pd

CELL = ["student", "concept"]
"""The columns that name a cell, which is one student on one concept."""


def marks_available(rows: pd.DataFrame) -> pd.Series:
    """What each answer is out of. A question of unknown worth counts as one mark."""
    return rows["points"].where(rows["points"] > 0, 1.0)


def weighted_score(rows: pd.DataFrame, column: str = "score") -> float:
    """The share of the marks available that `column` stands for, over all of `rows`."""
    points = marks_available(rows)
    return float((rows[column] * points).sum() / points.sum())


def weighted_scores(rows: pd.DataFrame, by: Any, column: str = "score") -> pd.Series:
    """`weighted_score` for each group, where `by` is what `rows.groupby` takes."""
    points = marks_available(rows)
    marks = rows.assign(_gained=rows[column] * points, _available=points)
    totals = marks.groupby(by)[["_gained", "_available"]].sum()
    return (totals["_gained"] / totals["_available"]).rename(column)


def marks_by_occasion(table: pd.DataFrame) -> pd.DataFrame:
    """Students × occasions: the share of the marks gained, or NaN where nothing was marked.

    `table` is a tidy answers table with an `occasion` column.
    """
    return weighted_scores(table, ["student", "occasion"]).unstack().sort_index(axis=1)
