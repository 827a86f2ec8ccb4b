"""The figures in a grid of classes and topics, and what is weak across the course."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.data.answers import OVERALL
from kt_core.data.arrays import Floats
from kt_core.insights.department.marks import WHOLE, CourseMarks, Depth, Part
from kt_core.insights.verdicts import MasteryCriteria


class Grid(NamedTuple):
    """Parts × classes, with the whole course as a last column."""

    shares: Floats
    """NaN where there is no figure."""
    students: Floats
    """How many each figure rests on."""


class WeakSpot(NamedTuple):
    """A topic or concept that is below the standard in the course, and in most of its classes."""

    part: Part
    mastery: float
    classes_below: int
    classes: int
    questions: int


def marks_grid(
    course: CourseMarks, parts: Sequence[Part], together: CourseMarks | None = None
) -> Grid:
    """The share of the marks gained. The last column is that of `together`, if it is given."""
    shares, students = [], []
    everyone = np.ones((1, len(course.students)))
    for marks, rolls in ((course, course.rolls), (together or course, everyone)):
        gained, available = (
            marks.summed(table, parts) for table in (marks.gained, marks.available)
        )
        shares.append(_quotient(rolls @ gained, rolls @ available))
        students.append(rolls @ (available > 0))
    return Grid(np.vstack(shares).T, np.vstack(students).T)


def mastery_grid(course: CourseMarks, standing: pd.DataFrame, parts: Sequence[Part]) -> Grid:
    """The mean mastery of the students who have a mark on each part. A question has none.

    `standing` has each class's `student`, `concept` and `mastery`. A student's mastery of a topic
    is their mean over those of its concepts that their class has met.
    """
    concepts = pd.Index([OVERALL, *(part.name for part in course.parts(Depth.CONCEPT))])
    estimates = np.full((len(course.students), len(concepts)), np.nan)
    cells = (
        course.students.get_indexer(standing["student"]),
        concepts.get_indexer(standing["concept"]),
    )
    estimates[cells] = standing["mastery"]
    members = np.zeros((len(concepts), len(parts)))
    for at, part in enumerate(parts):
        if part.depth != Depth.QUESTION:
            own = course.children[part] if part.depth == Depth.TOPIC else [part]
            members[concepts.get_indexer([concept.name for concept in own]), at] = 1
    mastery = _quotient(np.nan_to_num(estimates) @ members, np.isfinite(estimates) @ members)
    assessed = np.isfinite(mastery) & (course.summed(course.sat, parts) > 0)
    total, students = (
        np.vstack([course.rolls @ values, values.sum(axis=0)]).T
        for values in (np.where(assessed, mastery, 0), assessed)
    )
    return Grid(_quotient(total, students), students)


def weak_spots(
    course: CourseMarks, standing: pd.DataFrame, criteria: MasteryCriteria
) -> list[WeakSpot]:
    """The lowest first, among the topics and concepts that most of the classes have met."""
    parts = [*course.parts(Depth.TOPIC), *course.parts(Depth.CONCEPT)]
    found = []
    for part, shares in zip(parts, mastery_grid(course, standing, parts).shares, strict=True):
        met, below = np.isfinite(shares[:-1]).sum(), (shares[:-1] < criteria.standard).sum()
        if shares[-1] < criteria.class_cutoff and 2 * below > len(course.classes):
            questions = len(course.questions[part])
            found.append(WeakSpot(part, float(shares[-1]), int(below), int(met), questions))
    return sorted(found, key=lambda spot: spot.mastery)


def outline(course: CourseMarks) -> list[Part]:
    """The whole, and then each topic followed by its concepts."""
    parts = [WHOLE]
    for part in course.children[WHOLE]:
        parts += [part, *(course.children[part] if part.depth == Depth.TOPIC else [])]
    return parts


def _quotient(top: Floats, bottom: Floats) -> Floats:
    return top / np.where(bottom > 0, bottom, np.nan)
