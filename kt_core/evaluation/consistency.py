"""Whether mastery follows the answers, and how much it wavers (Yeung and Yeung 2018)."""

import numpy as np
import pandas as pd

from kt_core.data.arrays import Flags
from kt_core.evaluation.metrics import RIGHT
from kt_core.insights.marks import CELL
from kt_core.tracers.base import Tracer, without_overall

SAMPLED_STEPS = 120
SAMPLED_ROWS = 30_000


def agreements(tracer: Tracer, table: pd.DataFrame, tested: Flags) -> pd.Series:
    """For each concept of each tested answer: 1 if mastery moved its way, -1 if the other way.

    Their mean is m1.
    """
    steps = tracer.trajectory(table)
    steps = steps[tested[steps["row"]]]
    moved = np.sign((steps["mastery"] - steps["before"]).round(9))
    return moved * np.where(steps["score"] >= RIGHT, 1, -1)


def waviness(tracer: Tracer, table: pd.DataFrame, tested: Flags, most: int) -> pd.Series:
    """For up to `most` tested answers: how far each moved every concept, practised or not.

    Their mean is w1. The days between answers are left out.
    """
    rows = np.random.default_rng(0).permutation(np.flatnonzero(tested))[:most]
    own = table.groupby("student").indices
    records = [(mine := own[table["student"].iloc[row]])[mine <= row] for row in rows]
    fitting = np.cumsum([len(record) for record in records]) <= SAMPLED_ROWS
    records = records[: max(fitting.sum(), 1)]

    def mastery(records: list[np.ndarray]) -> pd.Series:
        copies = table.iloc[np.concatenate(records)]
        copies["student"] = np.repeat(np.arange(len(records)), [*map(len, records)]).astype(str)
        # One more student has met every concept, so that all are in the result.
        copies = pd.concat([copies, table.drop_duplicates("concepts").assign(student="")])
        cells = without_overall(tracer.standing(copies)).query("student != ''")
        return cells.set_index(CELL)["checked_mastery"]

    return (mastery(records) - mastery([record[:-1] for record in records])).abs().dropna()
