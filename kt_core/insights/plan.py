"""This week's plan: the few actions that would help most, given what the teacher has done."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import pandas as pd

from kt_core.insights.actions import (
    Action,
    Prerequisites,
    Step,
    assessment_to_review,
    rank_actions,
)
from kt_core.insights.grouping import Group, by_need
from kt_core.insights.responses import ResponseTable
from kt_core.insights.reteaching import Reteach, awaits_marks, came_after
from kt_core.insights.verdicts import MasteryCriteria

CHOSEN = 3


@dataclass(frozen=True)
class Deferral:
    """An action that the teacher has set aside. It lapses when the concept gets newer marks."""

    step: str
    concept: str
    occasion: str

    @classmethod
    def of(cls, action: Action) -> Deferral:
        return cls(action.step.value, action.concept, action.occasion)


@dataclass(frozen=True)
class Teaching:
    """What the teacher has told the plan. `groups` are their own, if they have kept any."""

    prerequisites: Prerequisites = field(default_factory=dict)
    reteaches: Sequence[Reteach] = ()
    deferrals: Collection[Deferral] = ()
    groups: tuple[Group, ...] = ()


@dataclass(frozen=True)
class Plan:
    actions: tuple[Action, ...]
    """The most helpful first."""
    deferred: tuple[Action, ...]
    groups: tuple[Group, ...]
    own_groups: bool

    @property
    def chosen(self) -> tuple[Action, ...]:
        return self.actions[:CHOSEN]

    @property
    def rest(self) -> tuple[Action, ...]:
        return self.actions[CHOSEN:]

    def groups_for(self, action: Action) -> list[Group]:
        """The groups that carry out an action. One for the whole class has none."""
        if action.step != Step.GROUP:
            return []
        theirs = set(action.students)
        return [g for g in self.groups if g.concept == action.concept and theirs & set(g.students)]

    def audience(self, action: Action) -> tuple[str, ...] | None:
        """Who is retaught when an action is done. None stands for everyone."""
        if action.step != Step.GROUP:
            return None
        seated = tuple(student for group in self.groups_for(action) for student in group.students)
        return seated if seated and self.own_groups else action.students


def make_plan(
    judged: pd.DataFrame,
    responses: ResponseTable,
    criteria: MasteryCriteria,
    teaching: Teaching | None = None,
) -> Plan:
    """Ranks what could be done, and groups the class to match. `judged` comes from `diagnose`.

    Students who have been retaught a concept are left out of its action until marks follow.
    """
    teaching, table = teaching or Teaching(), responses.table
    waiting = [reteach for reteach in teaching.reteaches if awaits_marks(table, reteach)]
    retaught = {(student, one.concept) for one in waiting for student in one.students}
    ranked = rank_actions(judged, responses, criteria, teaching.prerequisites, retaught)
    if not responses.tagged:
        review = assessment_to_review(responses, criteria, _reviewed(table, teaching.reteaches))
        # Going over a paper is the lesson for everyone, where no concept can be named.
        ranked = [review, *(a for a in ranked if a.step == Step.GROUP)] if review else ranked
    deferred = tuple(action for action in ranked if Deferral.of(action) in teaching.deferrals)
    actions = tuple(action for action in ranked if action not in deferred)
    groups = teaching.groups or by_need(actions[:CHOSEN], actions[CHOSEN:], judged, criteria)
    return Plan(actions, deferred, groups, bool(teaching.groups))


def _reviewed(table: pd.DataFrame, reteaches: Sequence[Reteach]) -> set[str]:
    """The occasions that a lesson for most of the class has followed."""
    lessons = (one for one in reteaches if 2 * len(one.students) > table["student"].nunique())
    return {
        title for one in lessons for title in table["occasion"][~came_after(table, one)].unique()
    }
