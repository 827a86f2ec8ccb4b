"""A class's marks with a fitted tracer, and all that follows from the two, each computed once."""

from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import pandas as pd

from kt_core import make_tracer
from kt_core.explain.explanation import METHODS, Explanation, explain_board
from kt_core.explain.switchboard import Switchboard
from kt_core.insights import concepts
from kt_core.insights.forecast import forecast
from kt_core.insights.marks import marks_by_occasion
from kt_core.insights.next_question import NextQuestions, next_questions
from kt_core.insights.questions import question_stats
from kt_core.insights.reteaching import did_it_work
from kt_core.insights.track_record import TrackRecord, track_record
from kt_core.insights.trends import Axis, Trend, trend
from kt_core.insights.work import Work
from kt_core.tracers.base import Progress, Tracer


class Cutoff(NamedTuple):
    """A moment to look back to: the end of a day, or else of an undated occasion."""

    day: pd.Timestamp | None = None
    occasion: str | None = None


class Analysis:
    """The marks as they stood at a cutoff. It knows nothing that the teacher wrote."""

    def __init__(self, model: str, tracer: Tracer, table: pd.DataFrame, cutoff: Cutoff) -> None:
        if cutoff.occasion is not None:
            table = table[table["occasion"] <= cutoff.occasion]
        self.tracer, self.as_of, self._whole = tracer, cutoff.day, table
        self._make: Callable[[], Tracer] = partial(make_tracer, model)
        self.work = Work.prepared(tracer, table, cutoff.day)
        self.table = self.work.table
        # These caches belong to the instance, so that they go when the class does.
        self.trend = lru_cache(8)(self._trend)
        self.explanations = lru_cache(32)(self._explanations)
        self.next_questions = lru_cache(32)(self._next_questions)
        self.learning_curve = lru_cache(8)(partial(concepts.learning_curve, self.work))
        self.forecast = lru_cache(4)(partial(forecast, tracer, self.work))
        self.did_it_work = lru_cache(16)(partial(did_it_work, self._make, self.work))
        self._track_record: list[TrackRecord | None] = []

    @cached_property
    def standing(self) -> pd.DataFrame:
        return self.tracer.standing(self._whole, self.as_of)

    @cached_property
    def steps(self) -> pd.DataFrame:
        steps = self.tracer.trajectory(self.table, overall=True)
        return steps.join(self.table["occasion"], on="row")

    @cached_property
    def marks(self) -> pd.DataFrame:
        return marks_by_occasion(self.table)

    @cached_property
    def questions(self) -> pd.DataFrame:
        return question_stats(self.work)

    @cached_property
    def concept_pairs(self) -> pd.DataFrame:
        return concepts.concept_pairs(self.work)

    def track_record(self, progress: Progress) -> TrackRecord | None:
        if not self._track_record:
            self._track_record.append(track_record(self._make, self.work, progress))
        return self._track_record[0]

    def _trend(self, concept: str, axis: Axis) -> Trend:
        return trend(self.steps[self.steps["concept"] == concept], axis)

    def _explanations(self, student: str, concept: str) -> dict[str, Explanation]:
        board = Switchboard.of(self.tracer, self._whole, student, concept, self.as_of)
        return {method: explain_board(board, method) for method in METHODS}

    def _next_questions(self, student: str, concept: str) -> NextQuestions | None:
        suspects = self.questions["item"][self.questions["suspect"]]
        return next_questions(self.tracer, self.work, student, concept, suspects)
