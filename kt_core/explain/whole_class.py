"""Which pieces of work account for a concept's weak verdicts, across the class."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from kt_core.explain.explanation import explain_game
from kt_core.explain.game import CoalitionGame
from kt_core.explain.story import MOST_REASONS, RECENT_OCCASIONS
from kt_core.insights.responses import ResponseTable, marks_share
from kt_core.insights.sampling import evenly_spaced
from kt_core.insights.topics import Topic, by_topic
from kt_core.tracers.base import Progress, Tracer

MOST_STUDENTS = 40


class ClassReasons(NamedTuple):
    contributions: pd.DataFrame
    """Students × groups of answers: SHAP values, or NaN for work not done."""
    shared: pd.Series
    """By student: a typical classmate's mastery after the same work, less the standard.

    With the student's `contributions`, it adds up to their own mastery less the standard.
    """
    concept: str
    standard: float
    students: int
    """How many there are. `contributions` holds a sample if they are many."""
    gap: float
    """How far their mean mastery is below the standard."""
    shared_gap: float
    """How far a typical classmate is below it."""
    setting_apart: tuple[tuple[str, float], ...]
    """The few groups with the lowest mean contributions, and those means."""
    lowest_occasion: str
    lowest_score: float
    """The recent occasion on which the class did least well on the concept, and its mean."""


def class_reasons(
    tracer: Tracer,
    responses: ResponseTable,
    subject: str | Topic,
    students: Sequence[str],
    standard: float,
    progress: Progress = lambda share: None,
) -> ClassReasons:
    """`students` have marks on the concept or topic. Of many, a spaced sample is explained."""
    if isinstance(subject, Topic):
        concept, members, tagged = subject.label, subject.concepts, responses.found(by_topic)
    else:
        concept, members, tagged = subject, (), responses
    spaced = evenly_spaced(len(students), MOST_STUDENTS)
    whys = {}
    for done, at in enumerate(spaced):
        progress(done / len(spaced))
        game = CoalitionGame.within(tracer, responses, students[at], concept, members)
        whys[students[at]] = explain_game(game, "shap")
    table = pd.DataFrame([dict(why.contributions) for why in whys.values()], list(whys))
    shared = pd.Series([why.base - standard for why in whys.values()], table.index)
    means = table.sum() / len(table)
    sittings = tagged.sittings[tagged.sittings["concept"] == concept]
    recent = marks_share(sittings).groupby(sittings["occasion"]).mean().tail(RECENT_OCCASIONS)
    return ClassReasons(
        contributions=table,
        shared=shared,
        concept=concept,
        standard=standard,
        students=len(students),
        gap=float(-means.sum() - shared.mean()),
        shared_gap=float(-shared.mean()),
        setting_apart=tuple(means.nsmallest(MOST_REASONS).items()),
        lowest_occasion=recent.idxmin(),
        lowest_score=float(recent.min()),
    )
