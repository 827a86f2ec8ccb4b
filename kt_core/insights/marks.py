"""The marks themselves, with no model in between."""

import pandas as pd


def weighted_score(rows: pd.DataFrame, column: str = "score") -> float:
    """The share of the marks gained. A question of unknown worth counts as one mark."""
    points = rows["points"].fillna(1)
    return float((rows[column] * points).sum() / points.sum())


def marks_by_occasion(table: pd.DataFrame) -> pd.DataFrame:
    """Students × occasions: the share of the marks gained, or NaN where nothing was marked.

    `table` is a tidy answers table with an `occasion` column.
    """
    points = table["points"].fillna(1)
    marks = pd.DataFrame({"gained": table["score"] * points, "available": points})
    totals = marks.groupby([table["student"], table["occasion"]], observed=True).sum()
    return (totals["gained"] / totals["available"]).unstack().sort_index(axis=1)
