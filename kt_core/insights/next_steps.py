"""Each student's strengths and next steps, for a handout or a parent. Nothing here ranks them."""

from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.data.answers import OVERALL
from kt_core.insights.cells import Cell
from kt_core.insights.gaps import Gap
from kt_core.insights.marks import CELL
from kt_core.insights.questions import question_stats
from kt_core.insights.responses import ResponseTable
from kt_core.insights.verdicts import (
    WEAK_VERDICTS,
    MasteryCriteria,
    Verdict,
    looks_weak,
    meets,
    recent_share,
)

MOST, MOST_RETRIES = 3, 2
CLEARLY_BETTER = 0.05
"""How far marks must lie above the student's total for a concept to be among their best."""


class Merit(IntEnum):
    """Why a concept is a strength, the firmest first."""

    SECURE = auto()
    GOOD_START = auto()
    """The recent marks meet the standard, but there is no verdict yet."""
    BEST_SO_FAR = auto()
    """The recent marks miss the standard, but are above the student's total."""


class Need(IntEnum):
    """Why a concept is a next step, the most pressing first."""

    TEACHERS_CHOICE = auto()
    REAL_GAP = auto()
    WEAK = auto()
    LOOKS_WEAK = auto()
    LOW_MARKS = auto()
    """The recent marks miss the standard, but the estimate leaves it in doubt."""
    POLISH = auto()
    """Some recent marks were dropped."""


class Question(NamedTuple):
    item: str
    assessment: str


class Strength(NamedTuple):
    cell: Cell
    merit: Merit


class NextStep(NamedTuple):
    cell: Cell
    need: Need
    retries: tuple[Question, ...]
    """Questions on which the student dropped marks, in the order answered."""


class Advice(NamedTuple):
    """Up to three of each, on different concepts. There are fewer if the marks show fewer."""

    strengths: tuple[Strength, ...]
    steps: tuple[NextStep, ...]


def advice_for(
    judged: pd.DataFrame, responses: ResponseTable, criteria: MasteryCriteria
) -> dict[str, Advice]:
    """By student. `judged` is a table of `Cell`."""
    totals = judged[judged["concept"] == OVERALL].set_index("student").eval("gained / available")
    cells = responses.on_concepts(judged)
    cells = cells[cells["verdict"] != Verdict.NOT_ASSESSED]
    recent = recent_share(cells)
    weak, secure = cells["verdict"].isin(WEAK_VERDICTS), cells["verdict"] == Verdict.SECURE
    unsure = cells["verdict"] == Verdict.UNSURE
    needs = {
        Need.TEACHERS_CHOICE: weak & cells["overridden"],
        Need.REAL_GAP: weak & (cells["gap"] == Gap.HERE),
        Need.WEAK: weak,
        Need.LOOKS_WEAK: looks_weak(cells),
        Need.LOW_MARKS: unsure & cells["marks_low"],
        Need.POLISH: recent < 1,
    }
    merits = {
        Merit.SECURE: secure,
        Merit.GOOD_START: unsure & meets(cells, "recent", criteria.standard),
        Merit.BEST_SO_FAR: ~cells["overridden"]
        & (recent >= cells["student"].map(totals) + CLEARLY_BETTER),
    }
    cells = cells.assign(
        need=np.select(list(needs.values()), list(needs), 0),
        merit=np.select(list(merits.values()), list(merits), 0),
        # Among strengths of one kind, those that the estimate is surest of come first.
        rank=-cells["low"].fillna(cells["mastery"]),
    )

    # What is pressing or firm is chosen first, and the milder kinds fill up from what is left.
    steps = _first(cells[cells["need"].between(1, Need.LOW_MARKS)], ["need", "mastery"])
    rest = cells.drop(steps.index)
    strengths = _first(rest[rest["merit"] > 0], ["merit", "rank"])
    rest = cells.drop(strengths.index)
    steps = _first(rest[rest["need"] > 0], ["need", "mastery"])

    retries = _retries(responses, criteria, steps)
    advice = dict.fromkeys(totals.index, Advice((), ()))
    for row in strengths.itertuples():
        own, strength = advice[row.student], Strength(Cell.of(row), Merit(row.merit))
        advice[row.student] = own._replace(strengths=(*own.strengths, strength))
    for row in steps.itertuples():
        own, questions = advice[row.student], retries.get((row.student, row.concept), [])
        step = NextStep(Cell.of(row), Need(row.need), tuple(questions))
        advice[row.student] = own._replace(steps=(*own.steps, step))
    return advice


def _first(cells: pd.DataFrame, order: list[str]) -> pd.DataFrame:
    return cells.sort_values(order, kind="stable").groupby("student").head(MOST)


def _retries(
    responses: ResponseTable, criteria: MasteryCriteria, steps: pd.DataFrame
) -> dict[tuple[str, str], list[Question]]:
    """Answers below the standard are preferred, and then those that classmates found easiest."""
    stats = responses.found(question_stats)
    links = responses.links[[*CELL, "row", "score"]].merge(steps[CELL])
    links = links.join(responses.table[["item", "assessment", "typical"]], on="row")
    latest = links.drop_duplicates([*CELL, "item"], keep="last")
    missed = latest[(latest["score"] < 1) & ~latest["item"].isin(stats["item"][stats["suspect"]])]
    missed = missed.assign(below=missed["score"] < criteria.standard)
    missed = missed.sort_values(["below", "typical"], ascending=False, kind="stable")
    retries: dict[tuple[str, str], list[Question]] = {}
    for row in missed.groupby(CELL).head(MOST_RETRIES).sort_values("row").itertuples():
        question = Question(row.item, row.assessment)
        retries.setdefault((row.student, row.concept), []).append(question)
    return retries
