"""A class with its fitted tracer, and everything derived from the two, each computed once."""

from functools import cached_property, lru_cache
from typing import NamedTuple

import pandas as pd

from kt_core import make_tracer, wording
from kt_core.answers import OVERALL, known_by, tidy
from kt_core.explain.explanation import METHODS, Explanation, explain_board
from kt_core.explain.switchboard import Switchboard
from kt_core.insights.marks import marks_by_occasion
from kt_core.insights.trends import Axis, Trend, trend
from kt_core.insights.verdicts import Bar, judge
from kt_core.occasions import occasions
from kt_core.records.tables import Records
from kt_core.records.tagging import suggest_tags
from kt_core.tracers.base import Tracer

MOST_OCCASIONS = 100
"""An undated log with more occasions than this has no shared sequence to look back along."""


class Cutoff(NamedTuple):
    """A moment to look back to: the end of a day, or else of an undated occasion."""

    day: pd.Timestamp | None = None
    occasion: str | None = None


class View:
    """The class as it stood at a cutoff."""

    def __init__(self, tracer: Tracer, table: pd.DataFrame, cutoff: Cutoff) -> None:
        if cutoff.occasion is not None:
            table = table[table["occasion"] <= cutoff.occasion]
        self.tracer, self.as_of, self._whole = tracer, cutoff.day, table
        self.table = table[known_by(table, cutoff.day)].reset_index(drop=True)
        # These caches belong to the instance, so that they go when the class does.
        self.judged = lru_cache(2)(self._judged)
        self.trend = lru_cache(8)(self._trend)
        self.explanations = lru_cache(32)(self._explanations)

    @cached_property
    def standing(self) -> pd.DataFrame:
        return self.tracer.standing(self._whole, self.as_of)

    @cached_property
    def concepts(self) -> list[str]:
        """Overall, then the concepts in the order in which the class met them."""
        return self.steps["concept"].unique().tolist()

    @cached_property
    def steps(self) -> pd.DataFrame:
        steps = self.tracer.trajectory(self.table, overall=True)
        return steps.join(self.table["occasion"], on="row")

    @cached_property
    def marks(self) -> pd.DataFrame:
        return marks_by_occasion(self.table)

    @cached_property
    def dated(self) -> bool:
        return bool(self.table["time"].notna().all())

    @property
    def tagged(self) -> bool:
        return self.concepts != [OVERALL]

    def _judged(self, bar: Bar) -> pd.DataFrame:
        return judge(self.standing, bar)

    def _trend(self, concept: str, axis: Axis) -> Trend:
        return trend(self.steps[self.steps["concept"] == concept], axis)

    def _explanations(self, student: str, concept: str) -> dict[str, Explanation]:
        board = Switchboard.of(self.tracer, self._whole, student, concept, self.as_of)
        return {method: explain_board(board, method) for method in METHODS}


class Classroom:
    """One state of a class's records. The tracer is fitted once, when a page first needs it."""

    def __init__(self, records: Records) -> None:
        self.records = records
        self.view = lru_cache(4)(self._view)

    @cached_property
    def table(self) -> pd.DataFrame:
        table = tidy(self.records.answers())
        return table.assign(occasion=occasions(table))

    @cached_property
    def names(self) -> pd.Series:
        """What to call each student who has a mark, by their id in `table`."""
        names = self.records.names.rename(self.records.students["student"])
        return names[names.index.isin(self.table["student"])]

    @cached_property
    def tracer(self) -> Tracer:
        return make_tracer().fit(self.table)

    @cached_property
    def suggested_tags(self) -> pd.DataFrame:
        return suggest_tags(self.records)

    @cached_property
    def cutoffs(self) -> dict[str, Cutoff]:
        """The moments that a teacher can look back to, by label, latest first."""
        table, days = self.table, self.table["time"].dt.normalize()
        if days.notna().all() and days.nunique() > 1:
            sat = table["assessment"].groupby(days).unique()
            earlier = {
                f"{wording.day(day)} {wording.listing(filter(None, titles), 1)}".strip(): Cutoff(
                    day
                )
                for day, titles in sat.items()
            }
        else:
            titles = table["occasion"].cat.categories
            titles = titles if len(titles) <= MOST_OCCASIONS else []
            earlier = {f"After {title}": Cutoff(occasion=title) for title in titles}
        return {"Latest marks": Cutoff(), **dict(reversed(list(earlier.items())[:-1]))}

    def _view(self, cutoff: Cutoff) -> View:
        return View(self.tracer, self.table, cutoff)
