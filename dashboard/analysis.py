"""A class's marks with a fitted tracer, and all that follows from the two, each computed once."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial

import pandas as pd

from dashboard.memo import Memo
from dashboard.reasons import Reasons
from kt_core import make_tracer
from kt_core.answers import When
from kt_core.evaluation.comparison import Comparison, Contest
from kt_core.evaluation.explainability import explainability
from kt_core.evaluation.splits import split_answers
from kt_core.evaluation.trial import part_of
from kt_core.explain.switchboard import Switchboard
from kt_core.explain.whole_class import ClassReasons, class_reasons
from kt_core.insights import concepts
from kt_core.insights.forecast import forecast
from kt_core.insights.marks import marks_by_occasion
from kt_core.insights.next_question import NextQuestions, next_questions
from kt_core.insights.questions import question_stats, score_grid
from kt_core.insights.reteaching import did_it_work
from kt_core.insights.track_record import TrackRecord, track_record
from kt_core.insights.trends import Axis, Trend, trend
from kt_core.insights.work import Work
from kt_core.tracers.base import Progress, Tracer


class Analysis:
    """The marks as they stood at one moment. It knows nothing that the teacher wrote.

    `table` holds only the marks known by then, with their occasions, and `tracer` is fitted to it.
    """

    def __init__(self, model: str, tracer: Tracer, table: pd.DataFrame, as_of: When = None) -> None:
        self.tracer, self.as_of = tracer, as_of
        self._make: Callable[[], Tracer] = partial(make_tracer, model)
        self.work = Work.prepared(tracer, table, as_of)
        self.table = self.work.table
        # These caches belong to the instance, so that they go when the class does.
        self.trend = lru_cache(8)(self._trend)
        self.reasons = lru_cache(32)(self._reasons)
        self.next_questions = lru_cache(32)(self._next_questions)
        self.learning_curve = lru_cache(8)(partial(concepts.learning_curve, self.work))
        self.score_grid = lru_cache(4)(partial(score_grid, self.work))
        self.forecast = lru_cache(4)(partial(forecast, tracer, self.work))
        self.did_it_work = lru_cache(16)(partial(did_it_work, self.work))
        self._contest = lru_cache(2)(lambda by, bar: Contest(split_answers(self.table, by), bar))
        self._slow = Memo(48)

    @cached_property
    def standing(self) -> pd.DataFrame:
        return self.tracer.standing(self.table, self.as_of)

    @cached_property
    def marks(self) -> pd.DataFrame:
        return marks_by_occasion(self.table)

    @property
    def questions(self) -> pd.DataFrame:
        return self.work.kept(question_stats)

    @cached_property
    def concept_pairs(self) -> pd.DataFrame:
        return concepts.concept_pairs(self.work)

    def track_record(self, progress: Progress) -> TrackRecord | None:
        return self._slow("track record", lambda: track_record(self._make, self.work, progress))

    def class_reasons(
        self, concept: str, students: tuple[str, ...], line: float, progress: Progress
    ) -> ClassReasons:
        asked = (concept, students, line)
        return self._slow(asked, lambda: class_reasons(self.tracer, self.work, *asked, progress))

    def comparison(
        self, models: Sequence[str], by: str, standard: float, progress: Progress
    ) -> Comparison:
        return self._contest(by, standard).compare(models, progress)

    def explainability(self, comparison: Comparison, progress: Progress) -> pd.DataFrame:
        """By model and method."""
        found = {}
        for done, (model, trial) in enumerate(comparison.trials.items()):
            own = part_of(progress, done, len(comparison.trials))
            found[model] = self._slow(
                trial, partial(explainability, trial.tracer, comparison.split.table, own)
            )
        return pd.concat(found)

    def steps_of(self, student: str, concept: str) -> pd.DataFrame:
        return self._steps(self.work.history(student), concept)

    def _steps(self, answers: pd.DataFrame, concept: str) -> pd.DataFrame:
        steps = self.tracer.trajectory(answers, overall=True)
        steps = steps[steps["concept"] == concept]
        return steps.assign(**{c: answers[c].array[steps["row"]] for c in ("occasion", "points")})

    def _trend(self, concept: str, axis: Axis, including: tuple[str, ...]) -> Trend:
        return trend(self._steps(self.work.sample(concept, including), concept), axis)

    def _reasons(self, student: str, concept: str) -> Reasons:
        return Reasons(Switchboard.within(self.tracer, self.work, student, concept))

    def _next_questions(self, student: str, concept: str) -> NextQuestions | None:
        suspects = self.questions["item"][self.questions["suspect"]]
        return next_questions(self.tracer, self.work, student, concept, suspects)
