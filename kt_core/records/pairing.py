"""Which of a file's marks are marks that the class already has."""

import pandas as pd

CELL = ["person", "question"]
SAME_SHARE = 0.9


def pair_marks(incoming: pd.DataFrame, saved: pd.DataFrame, assessment: pd.Series) -> pd.Series:
    """For each incoming mark that stands for a saved one, the saved mark's id.

    The rest are new, and so is a further attempt at another time. `assessment` is by question.
    """
    saved = saved[saved["question"].isin(incoming["question"])]
    new = incoming[[*CELL, "time"]].assign(value=incoming["score"].round(4))
    old = saved[[*CELL, "time"]].assign(value=saved["imported"].round(4))
    found = []

    def settle(pairs: pd.Series) -> None:
        nonlocal new, old
        found.append(pairs)
        new, old = new.drop(pairs.index), old.drop(pairs)

    settle(_pairs(new, old, ["time", "value"]))
    # Of several undated attempts, it is the latest that a correction is for.
    old = old[::-1]
    settle(_pairs(new[::-1], old, ["time"]))
    for also in (["value"], []):
        settle(_pairs(new[new["time"].isna()], old, also))
        settle(_pairs(new[new["value"].notna()], old[old["time"].isna()], also))

    # When a whole assessment turns up on another day with the same marks, its date was changed.
    moved = _pairs(new[new["value"].notna()], old, [])
    title = new["question"][moved.index].map(assessment)
    same = new["value"][moved.index] == old["value"][moved].to_numpy()
    size = title.map(saved["question"].map(assessment).value_counts()).astype(float)
    by_title = same.groupby(title)
    whole = by_title.transform("size") >= (size / 2).clip(lower=3)
    settle(moved[(by_title.transform("mean") >= SAME_SHARE) & whole & (title != "")])
    return pd.concat(found)


def _pairs(new: pd.DataFrame, old: pd.DataFrame, also: list[str]) -> pd.Series:
    """Pairs rows that agree on their cell and on `also`: first with first, second with second."""
    if new.empty or old.empty:
        return pd.Series(index=new.index[:0], dtype="int64")
    on = [*CELL, *also]
    left, right = (
        rows[on].assign(nth=rows.groupby(on, dropna=False, sort=False).cumcount(), id=rows.index)
        for rows in (new, old)
    )
    both = left.merge(right, on=[*on, "nth"])
    return pd.Series(both["id_y"].to_numpy(), index=both["id_x"].to_numpy())
