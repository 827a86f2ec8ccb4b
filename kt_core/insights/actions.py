"""What could be done about each concept, and how much each of those actions would help."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import pandas as pd

from kt_core.data.answers import OVERALL
from kt_core.insights.evidence import coverage
from kt_core.insights.gaps import Gap
from kt_core.insights.marks import CELL, marks_by_occasion
from kt_core.insights.responses import ResponseTable
from kt_core.insights.verdicts import WEAK_VERDICTS, MasteryCriteria, recent_share

Prerequisites = Mapping[str, Collection[str]]
"""The direct prerequisites of each concept that has any."""

LIKELY = 2 / 3
"""A student with low marks and no weak verdict is behind at this chance of missing the standard."""
MOST, MANY = 1 / 2, 1 / 3
"""The shares of those assessed that must be behind for a lesson to everyone, and for a check."""
WELL_BELOW = 0.1
"""A lesson to everyone also takes a class average this far below the standard."""
LEAST_SHORTFALL, OWN_SHORTFALL = 0.05, 0.3
"""The least shortfall counted for a student who is behind, and for one the teacher calls weak."""
DAYS_PER_ASSESSMENT = 7
RECENT_OCCASIONS = 3


class Step(StrEnum):
    """The kinds of action. Stored deferrals hold these values."""

    RETEACH = "reteach"
    """Teach a concept again to everyone."""
    GROUP = "group"
    """Teach it again to those who are behind."""
    CHECK = "check"
    """Set a few more questions, since there are too few to act on."""
    REVIEW = "review"
    """Go over an assessment, in a class whose questions have no concepts."""


@dataclass(frozen=True)
class Weights:
    """How an action's priority departs from the plain sum of its students' shortfalls."""

    question_variance: float = 1.0
    """Between questions, as a multiple of that between concepts. It discounts thin evidence."""
    real_gap: float = 0.5
    """What a student adds to their own weight by being weaker here than in their other work."""
    staleness: float = 0.1
    half_life: float = 28.0
    """Old evidence loses up to a share `staleness` of its weight, half of that in these days."""
    dependent: float = 0.1
    most_dependents: int = 3
    """What each concept that builds on this one adds, and how many of them count."""


@dataclass(frozen=True)
class WeakPrerequisite:
    concept: str
    students: int
    """How many of the action's students are behind on it too."""


@dataclass(frozen=True)
class Action:
    step: Step
    concept: str
    students: tuple[str, ...]
    """Those who are behind on it, the neediest first."""
    weak: int
    """How many of them have a weak verdict."""
    assessed: int
    marks: float
    """The mean share of their recent marks, of `students` for a group and otherwise of the class.
    It is NaN if they have none."""
    questions: int
    """How many sound questions the concept has had."""
    occasion: str
    """The latest with marks on the concept, or the one to review."""
    priority: float
    first: WeakPrerequisite | None = None
    dependents: tuple[str, ...] = ()
    """The concepts that build on it, and are either still to come or have an action too."""


def is_behind(judged: pd.DataFrame) -> pd.Series:
    """The cells that are weak, or probably so by both the estimate and the student's own marks."""
    probably = judged["marks_low"] & (1 - judged["chance"] >= LIKELY) & ~judged["overridden"]
    return judged["verdict"].isin(WEAK_VERDICTS) | probably


def rank_actions(
    judged: pd.DataFrame,
    responses: ResponseTable,
    criteria: MasteryCriteria,
    prerequisites: Prerequisites,
    retaught: Collection[tuple[str, str]] = (),
    weights: Weights = Weights(),
) -> list[Action]:
    """An action for each concept that calls for one, the most helpful first.

    Args:
        judged: The table that `diagnose` gives.
        retaught: Pairs of student and concept that have been retaught and await marks.
    """
    cells = responses.on_concepts(judged)
    cells = _with_needs(cells, criteria, retaught, weights)
    concepts = _by_concept(cells).join(responses.found(coverage))
    concepts["step"] = _steps(concepts, cells["student"].nunique(), criteria)
    concepts["priority"] = _priorities(concepts, weights)
    needy = cells[cells["behind"]].sort_values("need", ascending=False, kind="stable")
    students = needy["student"].groupby(needy["concept"]).agg(tuple).to_dict()
    actions = {
        row.Index: Action(
            Step(row.step),
            row.Index,
            students[row.Index],
            row.weak,
            row.assessed,
            row.their_marks if row.step == Step.GROUP else row.marks,
            row.questions,
            row.latest,
            row.priority,
        )
        for row in concepts[concepts["step"] != ""].itertuples()
    }
    settled = set(concepts.index[concepts["assessed"] > 0]) - actions.keys()
    linked = [_linked(one, actions, settled, prerequisites, weights) for one in actions.values()]
    return sorted(linked, key=lambda action: -action.priority)


def assessment_to_review(
    responses: ResponseTable, criteria: MasteryCriteria, reviewed: Collection[str] = ()
) -> Action | None:
    """The lowest of the class's last few assessments, if it is well below the standard."""
    titles = [t for t in responses.shared_occasions[-RECENT_OCCASIONS:] if t not in reviewed]
    totals = marks_by_occasion(responses.table)[titles]
    if not totals.mean().min() <= criteria.standard - WELL_BELOW:
        return None
    title = totals.mean().idxmin()
    scores = totals[title].dropna().sort_values(kind="stable")
    low = scores[scores < criteria.standard]
    questions = responses.table["item"][responses.table["occasion"] == title].nunique()
    return Action(
        Step.REVIEW,
        OVERALL,
        students=tuple(low.index),
        weak=0,
        assessed=len(scores),
        marks=scores.mean(),
        questions=questions,
        occasion=title,
        priority=(criteria.standard - low).sum(),
    )


def _with_needs(
    cells: pd.DataFrame,
    criteria: MasteryCriteria,
    retaught: Collection[tuple[str, str]],
    weights: Weights,
) -> pd.DataFrame:
    """Adds `behind`, `weak`, and `need`: how far below the standard, times the chance of that."""
    waiting = pd.MultiIndex.from_frame(cells[CELL]).isin(list(retaught))
    behind, own = is_behind(cells) & ~waiting, cells["overridden"]
    least = np.where(own, OWN_SHORTFALL, LEAST_SHORTFALL)
    shortfall = np.fmax(criteria.standard - cells["mastery"], least)
    chance = (1 - cells["chance"]).clip(lower=LIKELY).mask(own, 1.0)
    emphasis = 1 + weights.real_gap * (own | (cells["gap"] == Gap.HERE))
    weak = behind & cells["verdict"].isin(WEAK_VERDICTS)
    return cells.assign(behind=behind, weak=weak, need=behind * shortfall * chance * emphasis)


def _by_concept(cells: pd.DataFrame) -> pd.DataFrame:
    marks = recent_share(cells)
    counts = cells[["behind", "weak", "need"]].assign(
        assessed=(cells["answers"] > 0) | cells["overridden"],
        own=cells["weak"] & cells["overridden"],
    )
    means = pd.DataFrame({"marks": marks, "their_marks": marks.where(cells["behind"])})
    return counts.groupby(cells["concept"]).sum().join(means.groupby(cells["concept"]).mean())


def _steps(concepts: pd.DataFrame, class_size: int, criteria: MasteryCriteria) -> np.ndarray:
    """Each concept's `Step`, or "" if it calls for none."""
    behind, assessed = concepts["behind"], concepts["assessed"]
    many = (behind > 0) & (behind >= MANY * assessed)
    everyone = (
        (assessed > class_size / 2)
        & (behind >= MOST * assessed)
        & (concepts["marks"] <= criteria.standard - WELL_BELOW)
    )
    thin = (concepts["questions"] <= 1) & (many | (concepts["weak"] > concepts["own"]))
    cases = [thin, everyone, concepts["weak"] > 0, many]
    return np.select(cases, [Step.CHECK, Step.RETEACH, Step.GROUP, Step.CHECK], "")


def _priorities(concepts: pd.DataFrame, weights: Weights) -> pd.Series:
    """Each concept's total `need`, shrunk toward the median concept's and discounted by age.

    A class can fail one question because of the question, so fewer questions mean more shrinkage.
    """
    questions, need = concepts["questions"].clip(lower=0.5), concepts["need"]
    reliability = questions / (questions + weights.question_variance)
    usual = np.minimum(need, need[concepts["assessed"] > 0].median())
    age = concepts["days"].fillna(DAYS_PER_ASSESSMENT * concepts["assessments"])
    recency = 1 - weights.staleness * (1 - 0.5 ** (age / weights.half_life))
    return (usual + reliability * (need - usual)) * recency


def _linked(
    action: Action,
    actions: Mapping[str, Action],
    settled: Collection[str],
    prerequisites: Prerequisites,
    weights: Weights,
) -> Action:
    """With what comes before and after it in the curriculum."""
    shared = {
        concept: len(set(action.students) & set(actions[concept].students))
        for concept in prerequisites.get(action.concept, ())
        if concept in actions
    }
    weakest = max(shared, key=shared.__getitem__, default="")
    also_weak = shared.get(weakest, 0) >= MANY * len(action.students)
    dependents = tuple(
        concept
        for concept, needs in prerequisites.items()
        if action.concept in needs and concept not in settled
    )
    boost = 1 + weights.dependent * min(len(dependents), weights.most_dependents)
    first = WeakPrerequisite(weakest, shared[weakest]) if also_weak else None
    return replace(action, priority=action.priority * boost, first=first, dependents=dependents)
