"""How each question behaved: its facility, its discrimination, and whether its key looks wrong."""

import numpy as np
import pandas as pd

from kt_core.insights.work import TOTALS, Work, lead
from kt_core.wording import count, listing, percent

FEWEST_STUDENTS = 6
BELOW_ZERO = 0.5
"""A suspect's discrimination is at least this many standard errors below 0."""
SUSPECT_ODDS, FACILITY_SAYS = 2.5, 2.0
"""In log-odds of a reversed key: what a flag takes, and the most that a low facility adds."""


def question_stats(work: Work) -> pd.DataFrame:
    """A row per occasion and item, from each student's first try on that occasion.

    `facility` is the mean score. `discrimination` is its correlation with the student's standing
    on all other questions, and is NaN where too few answered or all scored the same. `suspect`
    marks a question on which stronger students clearly do worse. `label` is the item without its
    occasion's title.
    """
    table = work.table
    rest = table.groupby("student")[TOTALS].transform("sum")
    rest -= table.groupby(["student", "item"])[TOTALS].transform("sum")
    rows = table[["occasion", "item", "concepts", "score"]].assign(rest=lead(rest))
    rows = rows[~table.duplicated(["student", "occasion", "item"])]
    rows["question"] = rows.groupby(["occasion", "item"], sort=False).ngroup()
    pair = rows[["score", "rest"]]
    score, other = (pair - pair.groupby(rows["question"]).transform("mean")).to_numpy().T
    stats = (
        rows.assign(both=score * other, own=score**2, other=other**2)
        .groupby("question")
        .agg(
            **{name: (name, "first") for name in ("occasion", "item", "concepts")},
            **{name: (name, "sum") for name in ("both", "own", "other")},
            students=("score", "size"),
            facility=("score", "mean"),
        )
    )
    scale = np.sqrt(stats.pop("own") * stats.pop("other"))
    measured = (stats["students"] >= FEWEST_STUDENTS) & (scale > 1e-6)
    stats["discrimination"] = (stats.pop("both") / scale).where(measured)

    pairs = zip(stats["item"], stats["occasion"], strict=True)
    labels = [item.removeprefix(f"{occasion} ") for item, occasion in pairs]
    return stats.assign(suspect=_suspect(stats), label=labels).reset_index(drop=True)


def score_grid(work: Work, occasion: str) -> pd.DataFrame:
    """Students × questions of one occasion, with the lowest total first."""
    rows = work.table[work.table["occasion"] == occasion]
    grid = rows.groupby(["student", "item"])["score"].first().unstack()[rows["item"].unique()]
    return grid.loc[grid.mean(axis=1).sort_values(kind="stable").index]


def went_wrong(stats: pd.DataFrame, standard: float) -> str:
    """One occasion's rows of `question_stats`, in a sentence or two."""
    hard = stats[stats["facility"] < standard].nsmallest(3, "facility")
    worst = ", ".join(f"{row.label} ({percent(row.facility)})" for row in hard.itertuples())
    words = f"The class did least well on {worst}."
    if hard.empty:
        words = f"The class met the standard on {count(len(stats), 'question')} of {len(stats):,}."
    if stats["suspect"].any():
        suspects = listing(stats["label"][stats["suspect"]], 3)
        words += f" Stronger students did worse on {suspects}: check the answer key."
    return words


def _suspect(stats: pd.DataFrame) -> pd.Series:
    """Is a question far likelier as one of the class's usual ones, with right and wrong swapped?"""
    fisher, facility = np.arctanh(stats["discrimination"].clip(-0.99, 0.99)), stats["facility"]
    precision = (stats["students"] - 3).clip(lower=1)
    by_students = -2 * fisher.mean() * fisher * precision
    by_facility = (1 - 2 * facility) * (facility.mean() - 0.5) / (facility.var() + 0.01)
    odds = by_students + by_facility.clip(-FACILITY_SAYS, FACILITY_SAYS).fillna(0)
    return (fisher * np.sqrt(precision) < -BELOW_ZERO) & (odds > SUSPECT_ODDS)
