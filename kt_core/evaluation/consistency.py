"""Whether mastery follows the answers, and how much it wavers (Yeung and Yeung 2018)."""

import numpy as np
import pandas as pd

from kt_core.data.arrays import Flags, Ints
from kt_core.evaluation.metrics import RIGHT
from kt_core.insights.marks import CELL
from kt_core.insights.sampling import copies_of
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
    students = table["student"].iloc[rows]
    records = [own[name][own[name] <= row] for name, row in zip(students, rows, strict=True)]
    fitting = np.cumsum([len(record) for record in records]) <= SAMPLED_ROWS
    records = records[: max(int(fitting.sum()), 1)]
    # One more student has met every concept, so that all are in the result.
    every_concept = np.flatnonzero(~table["concepts"].duplicated())

    def mastery(records: list[Ints]) -> pd.Series:
        cells = without_overall(tracer.standing(copies_of(table, [*records, every_concept])))
        cells = cells[cells["student"] != cells["student"].iloc[-1]]
        return cells.set_index(CELL)["checked_mastery"]

    return (mastery(records) - mastery([record[:-1] for record in records])).abs().dropna()
