"""Students who are absent, or are not attempting the work."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

import pandas as pd

from kt_core.insights.responses import ResponseTable

IDLE_DAYS = 21
NOTHING_OUT_OF = 8
"""Fewer marks than this are easily all lost by someone who tried."""


class Symptom(Enum):
    """What `Absence.number` counts."""

    MISSED_LATELY = auto()
    """The latest assessments, missed in a row."""
    MISSED_OFTEN = auto()
    """Assessments missed, out of all since the student's first."""
    BLANKS = auto()
    """Recent questions left blank."""
    IDLE = auto()
    """The days by which their last answer precedes that of most of the class."""
    FEW_ANSWERS = auto()
    """Their answers, out of the number that most have."""
    ZEROS = auto()
    """The latest marks, all of them nought."""


@dataclass(frozen=True)
class Absence:
    student: str
    symptom: Symptom
    number: int
    out_of: int = 0


def absences(responses: ResponseTable) -> list[Absence]:
    """One for each such student, with the first of the symptoms that they show."""
    table, shared = responses.table, responses.shared_occasions
    in_step = 0 < len(shared) == table["assessment"][table["occasion"].isin(shared)].nunique()
    found: dict[str, Absence] = {}
    for absence in (*(_missed(table, shared) if in_step else _idle(table)), *_zeros(table)):
        found.setdefault(absence.student, absence)
    return list(found.values())


def _missed(table: pd.DataFrame, shared: list[str]) -> Iterator[Absence]:
    """In a class that sits its assessments together. Nobody misses what came before they did."""
    answered = table.groupby(["student", "occasion"]).size().unstack().sort_index(axis=1)
    enrolled, asked = answered.notna().cummax(axis=1)[shared], answered[shared]
    if "class" in table and table["class"].nunique() > 1:
        # Someone who has moved in has older marks, from another class.
        here = table[table["class"] == table.groupby("student")["class"].last().mode()[0]]
        sat = here.groupby(["student", "occasion"]).size().unstack().reindex_like(answered)
        enrolled = sat.notna().cummax(axis=1)[shared]
    missed = asked.isna() & enrolled
    run, total = missed.iloc[:, ::-1].cummin(axis=1).sum(axis=1), missed.sum(axis=1)
    yield from _each(Symptom.MISSED_LATELY, run[run >= 2])
    due = enrolled.sum(axis=1)
    often = (total >= 3) & (total >= due / 3) & missed.iloc[:, -6:].any(axis=1)
    yield from _each(Symptom.MISSED_OFTEN, total[often], due)
    blank = (asked.median() - asked).iloc[:, -3:].sum(axis=1)
    on_offer = (asked * 0 + asked.median()).iloc[:, -3:].sum(axis=1)
    yield from _each(Symptom.BLANKS, blank[(blank >= 4) & (blank >= on_offer / 2)])


def _idle(table: pd.DataFrame) -> Iterator[Absence]:
    """In a class whose students work at their own pace."""
    last, answers = table.groupby("student")["time"].max(), table.groupby("student").size()
    idle, usual = (last.median() - last).dt.days, answers.median()
    yield from _each(Symptom.IDLE, idle[idle >= IDLE_DAYS])
    few, first = answers[answers <= usual / 4], table.groupby("student")["time"].min()
    # A joiner is compared with what the class has done since they came.
    since = first[few.index].dt.normalize()
    dated = table["time"].dropna().sort_values()
    before = pd.Series(dated.searchsorted(since), few.index).where(since.notna(), 0)
    usual *= 1 - before / len(table)
    yield from _each(Symptom.FEW_ANSWERS, few[(few <= usual / 4) & (usual >= 12)], usual)


def _zeros(table: pd.DataFrame) -> Iterator[Absence]:
    """Zeros on one concept alone are a gap. A run of them across the board is work not done."""
    scored = (table["score"] > 0)[::-1].groupby(table["student"]).cummax()[::-1]
    zeros = table[~scored].assign(points=table["points"].fillna(table["weight"]))
    runs = zeros.groupby("student")
    found = (
        (runs["points"].sum() >= NOTHING_OUT_OF)
        & (runs["occasion"].nunique() >= 2)
        & (runs["typical"].mean() >= 0.5)
        & (runs["concepts"].nunique() >= min(table["concepts"].nunique(), 2))
    )
    yield from _each(Symptom.ZEROS, runs.size()[found])


def _each(symptom: Symptom, numbers: pd.Series, out_of: pd.Series | float = 0) -> Iterator[Absence]:
    rows = pd.DataFrame({"number": numbers, "out_of": out_of}, numbers.index)
    for student, number, whole in rows.sort_values("number", ascending=False).itertuples():
        yield Absence(student, symptom, round(number), round(whole))
