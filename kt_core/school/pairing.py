"""Which of a file's marks are marks that the class already has."""

import pandas as pd

from kt_core.school.row_keys import arrays, equal_rows, occurrence, shared_codes

CELL = ["person", "question"]


def pair_marks(
    incoming: pd.DataFrame, saved: pd.DataFrame, assessment: pd.Series, *, is_log: bool
) -> pd.Series:
    """For each incoming mark that stands for a saved one, the saved mark's id.

    The rest are new, and so is a further attempt at another time. `assessment` is by question,
    and `is_log` says that the file lists answers as they happened, and is no gradebook. Both tables
    of marks have the records' ids, with `class_id`.
    """
    asked = saved["question"].isin(incoming["question"].unique())
    if incoming["serial"].notna().any():
        asked &= saved["serial"].isna() | saved["serial"].isin(incoming["serial"])
    if not asked.any():
        return pd.Series(index=incoming.index[:0], dtype="int64")
    saved = saved.loc[asked, ["class_id", *CELL, "time", "imported"]]
    new = incoming[[*CELL, "time"]].assign(value=incoming["score"].round(4))
    old = saved.assign(value=saved["imported"].round(4))
    found = []

    def settle(pairs: pd.Series) -> None:
        nonlocal new, old
        found.append(pairs)
        if len(pairs):
            new, old = new.drop(pairs.index), old.drop(pairs)

    settle(_pairs(new, old, ["time", "value"]))
    if new.empty or old.empty:
        return found[0]
    # Of several undated attempts, it is the latest that a correction is for.
    old = old[::-1]
    settle(_pairs(new[::-1], old, ["time"]))
    for also in (["value"], []) if new["time"].hasnans or old["time"].hasnans else ():
        settle(_pairs(new[new["time"].isna()], old, also))
        settle(_pairs(new[new["value"].notna()], old[old["time"].isna()], also))

    moved = _pairs(new[new["value"].notna()], old, ["value"] * is_log)
    if len(moved):
        rows = new.loc[moved.index].assign(
            title=new["question"].map(assessment),
            was=old["time"][moved].array,
            same=new["value"][moved.index] == old["value"][moved].to_numpy(),
        )
        as_saved = incoming["time"].loc[pd.concat(found).index]
        if is_log:
            settle(moved[_is_mended_log(rows, as_saved, len(incoming))])
        else:
            own = saved["question"][saved["class_id"].isin(incoming["class_id"])]
            settle(moved[_is_mended_column(rows, own, continued=len(as_saved) > 0)])
    return pd.concat(found)


def _is_mended_column(rows: pd.DataFrame, saved: pd.Series, *, continued: bool) -> pd.Series:
    """Work whose one date was edited is no resit.

    That shows in its marks: either the rest of the gradebook is as saved and they mostly are too,
    or they vary and are all as saved. `saved` has the question of each of the classes' marks.
    """
    work = rows.groupby(["title", "time"])
    share, size = work["same"].transform("mean"), work["same"].transform("size")
    in_column = rows.groupby("question")["same"].transform("size")
    whole = 2 * in_column > rows["question"].map(saved.value_counts()).fillna(0)
    identical = (share == 1) & (work["value"].transform("nunique") > 1) & (size >= 3)
    return ((share > 0.5) & continued & (whole | (share == 1))) | (whole & identical)


def _is_mended_log(rows: pd.DataFrame, as_saved: pd.Series, size: int) -> pd.Series:
    """In a log, the same mark at another time is a further attempt, with two exceptions.

    One is a change of the year alone. The other is a log that is mostly as saved, and no longer has
    the old time. Even there, a log of recent weeks loses its first rows as it gains later ones.
    """
    same_but_year = rows["time"].dt.strftime("%m%d%X") == rows["was"].dt.strftime("%m%d%X")
    year_alone = same_but_year & (len(as_saved) > 0 or rows["value"].nunique() > 1)
    rolled_on = (rows["was"] <= as_saved.min()) & (rows["time"] >= as_saved.max())
    return year_alone | (~rolled_on & (2 * len(as_saved) >= size))


def _pairs(new: pd.DataFrame, old: pd.DataFrame, also: list[str]) -> pd.Series:
    """Pairs rows that agree on their cell and on `also`: first with first, second with second."""
    if new.empty or old.empty:
        return pd.Series(index=new.index[:0], dtype="int64")
    sides = shared_codes(*(arrays(rows, [*CELL, *also]) for rows in (new, old)))
    left, right = equal_rows(*([codes, occurrence(codes)] for codes in sides))
    return pd.Series(old.index.to_numpy()[right], new.index.to_numpy()[left])


def without_twins(marks: pd.DataFrame, record: pd.Series) -> pd.DataFrame:
    """Where a file has several rows for a student, a mark that is on more than one counts once."""
    same = [marks[column] for column in (*CELL, "time", "score")]
    nth = marks.groupby([record, *same], dropna=False, sort=False).cumcount()
    return marks[~pd.concat([*same, nth], axis=1).duplicated()]


def united(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Two tables of saved marks as one, in which a mark that is in both counts once.

    Such a mark has the same score in both, now or as its file gave it, and no two times. It keeps
    its row in `first`, and takes the time or the correction that only `second` has.
    """
    first = first.copy()
    old, new = first[first["person"].isin(second["person"])], second
    for value in ("imported", "score"):
        for old_undated, new_undated in ((False, False), (True, False), (False, True)):
            twins = _pairs(
                new[new["time"].isna()] if new_undated else new,
                old[old["time"].isna()] if old_undated else old,
                [value] if old_undated or new_undated else [value, "time"],
            )
            ours, theirs = old.loc[twins], new.loc[twins.index].set_axis(twins)
            as_given = ours["score"] == ours["imported"]
            first.loc[twins, "score"] = ours["score"].mask(as_given, theirs["score"])
            first.loc[twins, "time"] = ours["time"].fillna(theirs["time"])
            old, new = old.drop(twins), new.drop(twins.index)
    return pd.concat([first, new]).sort_index()
