"""What a student's classmates typically scored on the same questions."""

import numpy as np
import pandas as pd

from kt_core.arrays import Floats

ENOUGH_CLASSMATES = 5
"""With fewer answers than this, the shortfall is made up from the next broader mean."""


def typical_scores(table: pd.DataFrame, student: str) -> Floats:
    """For each of the student's rows: classmates' mean score on that try at that question.

    Thin means lean on those of the question's concepts, then of all work, then on one half.
    """
    table = table.assign(everything=0, attempt=table.groupby(["student", "item"]).cumcount())
    mine = table["student"] == student
    own, classmates = table[mine], table[~mine]
    typical = np.full(len(own), 0.5)
    for keys in (["everything"], ["concepts"], ["item", "attempt"]):
        totals = classmates.groupby(keys)["score"].agg(["sum", "count"])
        total, count = own[keys].join(totals, on=keys)[["sum", "count"]].fillna(0).to_numpy().T
        shortfall = (ENOUGH_CLASSMATES - count).clip(min=0)
        typical = (total + shortfall * typical) / (count + shortfall)
    return typical
