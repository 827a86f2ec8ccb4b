"""Which question from the class's bank to give a student next."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.data.answers import on_concept
from kt_core.insights.forecast import continued, expected_scores
from kt_core.insights.responses import ResponseTable
from kt_core.insights.sampling import evenly_spaced
from kt_core.tracers.base import Tracer

MOST_CANDIDATES = 16
PRACTICE_SCORE = 0.7
"""Hard enough to be worth doing, and easy enough to go well."""


class Suggestion(NamedTuple):
    item: str
    expected: float
    seen: bool


class NextQuestions(NamedTuple):
    to_settle: Suggestion
    """Its answer is expected to move the estimate most."""
    to_practise: Suggestion


def next_questions(
    tracer: Tracer, responses: ResponseTable, student: str, concept: str, avoid: pd.Series
) -> NextQuestions | None:
    """None if the concept has no question outside `avoid`. Unseen questions come first."""
    table = responses.table
    history = responses.history(student)
    rows = table[on_concept(table, concept) & ~table["item"].isin(avoid)]
    bank = rows.drop_duplicates("item", keep="last").set_index("item", drop=False)
    if bank.empty or history.empty:
        return None
    if not (seen := bank.index.isin(history["item"].unique())).all():
        bank = bank[~seen]
    # Candidates are spread from the hardest to the easiest.
    by_facility = rows.groupby("item")["typical"].mean()[bank.index].sort_values().index
    chosen = evenly_spaced(len(bank), MOST_CANDIDATES)
    asked = bank.loc[by_facility[chosen]].reset_index(drop=True)
    asked = asked.assign(student=student, time=table["time"].max(), assessment="")

    (expected,) = expected_scores([tracer], history, asked)
    outcomes = pd.concat([asked.assign(score=0.0), asked.assign(score=1.0)], ignore_index=True)
    after = tracer.standing(continued(history, outcomes), responses.as_of)
    wrong, right = after["mastery"][after["concept"] == concept].to_numpy().reshape(2, -1)
    movement = expected * (1 - expected) / asked["weight"] * (right - wrong) ** 2

    best = history.groupby("item")["score"].last().reindex(asked["item"]).to_numpy()
    misfit = np.abs(expected - PRACTICE_SCORE) + (best == 1)
    return NextQuestions(
        *(
            Suggestion(asked["item"][at], float(expected[at]), bool(seen.all()))
            for at in (movement.argmax(), misfit.argmin())
        )
    )
