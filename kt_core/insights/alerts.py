"""All that a teacher should know of the marks, apart from what to teach."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import pandas as pd

from kt_core.data.answers import OVERALL
from kt_core.insights.actions import is_behind
from kt_core.insights.declines import ClassDecline, MarksChange, class_declines, declines, stuck
from kt_core.insights.evidence import coverage
from kt_core.insights.papers import HardPaper, hard_papers, papers
from kt_core.insights.participation import Absence, absences
from kt_core.insights.responses import ResponseTable
from kt_core.insights.verdicts import (
    STALE_DAYS,
    WEAK_VERDICTS,
    MasteryCriteria,
    Verdict,
    class_summary,
)
from kt_core.insights.wrong_answers import MultipleChoice, multiple_choice

MOST_SECURE = 0.75
STALE_ASSESSMENTS = 5
"""Without dates, a concept is overdue after this many tests and quizzes on other things."""


@dataclass(frozen=True)
class Overdue:
    """A concept that has not been tested for some `days`, or failing dates some `assessments`."""

    concept: str
    days: int | None
    assessments: int
    unsettled: int
    """The students assessed on it who are not known to be secure."""


@dataclass(frozen=True)
class Alerts:
    """Each holds the most pressing first. A student is at most once in each."""

    hard_papers: dict[str, HardPaper]
    """By title: the latest paper if it was hard, and any that account for a class's decline."""
    class_declines: tuple[ClassDecline, ...]
    """Those that no hard paper accounts for."""
    overdue: tuple[Overdue, ...]
    absences: tuple[Absence, ...]
    declines: tuple[MarksChange, ...]
    stuck: tuple[MarksChange, ...]
    """Students who are in `absences` are left out of both."""
    ready: tuple[str, ...]
    """The students who are secure on most concepts, and behind on none."""
    mastered: tuple[str, ...]
    """The concepts on which most of the class is secure."""

    @property
    def watched(self) -> set[str]:
        """The students who have slipped, are stuck or are absent."""
        struggling = {cell.student for cell in (*self.declines, *self.stuck)}
        return struggling | {absence.student for absence in self.absences}


def find_alerts(
    judged: pd.DataFrame, responses: ResponseTable, criteria: MasteryCriteria
) -> Alerts:
    """`judged` comes from `diagnose`."""
    cells = responses.on_concepts(judged)
    cells = cells[cells["verdict"] != Verdict.NOT_ASSESSED]
    summary, away = class_summary(cells), responses.found(absences)
    absent = {absence.student for absence in away}
    fallen, hard = class_declines(responses, criteria), responses.found(hard_papers)
    declined = [decline.occasion for decline in fallen]
    # Where it could be either, the decline says more.
    hard = {title: one for title, one in hard.items() if not (one.ambiguous and title in declined)}
    titles = [*responses.found(papers)[-1:], *declined]
    secure = summary["secure"].sort_values(ascending=False, kind="stable")
    mastered = secure.index[secure >= MOST_SECURE * judged["student"].nunique()]
    overruled = judged["student"][judged["overridden"] & judged["verdict"].isin(WEAK_VERDICTS)]
    return Alerts(
        hard_papers={title: hard[title] for title in titles if title in hard},
        class_declines=tuple(decline for decline in fallen if decline.occasion not in hard),
        overdue=_overdue(summary, responses),
        absences=tuple(away),
        declines=_one_each(declines(judged, responses, criteria), absent),
        stuck=_one_each(stuck(judged, responses, criteria), absent),
        ready=_ready(cells, {*absent, *overruled}),
        mastered=tuple(mastered.drop(OVERALL, errors="ignore")),
    )


def shared_wrong_answers(responses: ResponseTable) -> list[MultipleChoice]:
    """The questions on which many chose one wrong option, unless that looks like the true key.

    The latest occasion comes first, and within it the option that most chose.
    """
    titles = responses.table["occasion"].cat.categories
    order = {
        question: (titles.get_loc(question.occasion), len(option.students))
        for question in responses.found(multiple_choice).values()
        if (option := question.shared_wrong)
    }
    return sorted(order, key=order.__getitem__, reverse=True)


def _overdue(summary: pd.DataFrame, responses: ResponseTable) -> tuple[Overdue, ...]:
    since = responses.found(coverage).reindex(summary.index)
    undated = since["days"].isna()
    late = (since["days"] >= STALE_DAYS) | (undated & (since["assessments"] >= STALE_ASSESSMENTS))
    since["unsettled"] = summary["assessed"] - summary["secure"]
    found = since[late & (since["unsettled"] > 0)].sort_values("unsettled", ascending=False)
    return tuple(
        Overdue(concept, None if pd.isna(days) else int(days), int(assessments), unsettled)
        for concept, days, assessments, unsettled in found[
            ["days", "assessments", "unsettled"]
        ].itertuples()
    )


def _one_each(cells: Iterable[MarksChange], absent: Collection[str]) -> tuple[MarksChange, ...]:
    first: dict[str, MarksChange] = {}
    for cell in cells:
        first.setdefault(cell.student, cell)
    return tuple(cell for cell in first.values() if cell.student not in absent)


def _ready(cells: pd.DataFrame, barred: Collection[str]) -> tuple[str, ...]:
    secure = (cells["verdict"] == Verdict.SECURE).groupby(cells["student"]).mean()
    held_back = is_behind(cells).groupby(cells["student"]).any()
    ready = secure[(secure >= MOST_SECURE) & ~held_back & ~secure.index.isin(list(barred))]
    return tuple(ready.sort_values(ascending=False, kind="stable").index)
