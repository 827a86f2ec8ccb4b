"""Put a class into groups of a size that can be taught. A student is in one group at most."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kt_core.data.answers import OVERALL
from kt_core.insights.actions import Action, Step
from kt_core.insights.verdicts import WEAK_VERDICTS, MasteryCriteria, Verdict, meets

EXTENSION = ""
"""In place of a concept, for a group that needs no reteaching."""
FEWEST, MOST = 2, 8
"""The students in a suggested group on a concept."""


@dataclass(frozen=True)
class Group:
    number: int
    concept: str
    """What it works on: a concept, Overall for general practice, or `EXTENSION`."""
    students: tuple[str, ...]


def by_need(
    chosen: Sequence[Action],
    others: Sequence[Action],
    judged: pd.DataFrame,
    criteria: MasteryCriteria,
) -> tuple[Group, ...]:
    """Groups for the whole class, which follow the ranked actions of its plan.

    The `chosen` actions share out their students, and each of the `others` then takes those of its
    own who are still free. Lessons for everyone come last, as they need no group. The rest get
    extension work if they are weak on nothing and meet the standard overall, or else practice.
    """
    overall = judged[judged["concept"] == OVERALL].sort_values("mastery", kind="stable")
    free, parts = dict.fromkeys(overall["student"]), list[tuple[str, list[str]]]()
    rounds = [
        [action for action in chosen if action.step == Step.GROUP],
        *([action] for action in others if action.step == Step.GROUP),
        *([action] for action in (*chosen, *others) if action.step == Step.RETEACH),
    ]
    for actions in rounds:
        for action, students in zip(actions, _shared_out(actions, free), strict=True):
            parts.append((action.concept, students))
            for student in students:
                del free[student]
    held_back = set(judged["student"][judged["verdict"].isin(WEAK_VERDICTS)])
    level = (overall["mastery"] >= criteria.standard) & meets(overall, "recent", criteria.standard)
    ready = set(overall["student"][level]) - held_back
    parts.append((OVERALL, [student for student in free if student not in ready]))
    parts.append((EXTENSION, [student for student in free if student in ready]))
    return _numbered(
        (concept, share.tolist())
        for concept, students in parts
        if students
        for share in np.array_split(np.array(students, object), -(-len(students) // MOST))
    )


def mixed(judged: pd.DataFrame, size: int, concept: str) -> tuple[Group, ...]:
    """Groups of up to `size`, dealt out and back from the most secure student down.

    So each has a secure partner, if the class has enough of them. Nobody is left alone: where
    pairs leave a student over, one group is of three.
    """
    cells = judged[judged["concept"] == concept]
    rank = (cells["verdict"] == Verdict.SECURE).astype(int) - cells["verdict"].isin(WEAK_VERDICTS)
    order = cells["student"].to_numpy()[np.lexsort((-cells["mastery"], -rank))]
    groups = min(-(-len(order) // size), max(len(order) // FEWEST, 1))
    lap, place = np.divmod(np.arange(len(order)), groups)
    seat = np.where(lap % 2, groups - 1 - place, place)
    return _numbered((concept, order[seat == group].tolist()) for group in range(groups))


def moved(groups: Iterable[Group], students: Collection[str], number: int) -> tuple[Group, ...]:
    """With these students in the group of this number. A group that is left empty goes."""
    changed = []
    for group in groups:
        staying = [student for student in group.students if student not in students]
        if members := (*staying, *(students if group.number == number else ())):
            changed.append(replace(group, students=members))
    return tuple(changed)


def groups_of(members: pd.DataFrame) -> tuple[Group, ...]:
    """The groups in a table that is indexed by student, and has `team` and `concept`."""
    return tuple(
        Group(number, rows["concept"].iloc[0], tuple(rows.index))
        for number, rows in members.groupby("team")
    )


def members_of(groups: Iterable[Group]) -> pd.DataFrame:
    """The inverse of `groups_of`."""
    rows = [(s, group.number, group.concept) for group in groups for s in group.students]
    return pd.DataFrame(rows, columns=["student", "team", "concept"]).set_index("student")


def _shared_out(actions: Sequence[Action], free: Collection[str]) -> list[list[str]]:
    """The actions take turns to pick their neediest free student.

    If that leaves one with too few for a group, it gets none, and the others pick again.
    """
    wanted = [[student for student in action.students if student in free] for action in actions]
    while True:
        queues, picks, taken = [iter(own) for own in wanted], [list[str]() for _ in wanted], set()
        for _ in range(max(map(len, wanted), default=0)):
            for queue, own in zip(queues, picks, strict=True):
                if (student := next((s for s in queue if s not in taken), None)) is not None:
                    own.append(student)
                    taken.add(student)
        short = [at for at, own in enumerate(picks) if 0 < len(own) < FEWEST]
        if not short:
            return picks
        wanted[short[-1]] = []


def _numbered(parts: Iterable[tuple[str, list[str]]]) -> tuple[Group, ...]:
    return tuple(
        Group(number, concept, tuple(students))
        for number, (concept, students) in enumerate(parts, start=1)
    )
