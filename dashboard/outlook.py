"""What a page or a report shows: an analysis, held to the teacher's standard and last word."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import pandas as pd

from dashboard.analysis import Analysis
from dashboard.classroom import Classroom
from dashboard.memo import Memo
from kt_core import wording
from kt_core.insights.gaps import diagnose
from kt_core.insights.plan import Line, Section, make_plan
from kt_core.insights.reteaching import awaits_marks
from kt_core.insights.verdicts import Bar, judge, overruled
from kt_core.insights.work import Work

T = TypeVar("T")


@dataclass(frozen=True)
class Outlook:
    title: str
    classroom: Classroom
    analysis: Analysis
    bar: Bar
    latest: bool = True
    """Looking back shows the model alone, since the teacher's verdicts speak of today."""
    simulated: bool = False
    disguised: bool = False
    kept: Memo = field(default_factory=lambda: Memo(32), init=False, repr=False)

    @cached_property
    def names(self) -> pd.Series:
        """Of the students who had a mark by then."""
        names = self.classroom.names
        return names[names.index.isin(self.work.table["student"].unique())]

    @cached_property
    def name_of(self) -> Callable[[str], str]:
        """For a selector, which looks up each of `names` in turn."""
        return self.names.to_dict().get

    @property
    def work(self) -> Work:
        return self.analysis.work

    @cached_property
    def judged(self) -> pd.DataFrame:
        judged = judge(self.analysis.standing, self.bar)
        if self.latest:
            judged = overruled(judged, self.classroom.notes)
        return diagnose(judged, self.work, self.bar)

    @cached_property
    def plan(self) -> dict[Section, list[Line]]:
        retaught = {
            reteach.concept: wording.day(reteach.day)
            for reteach in self.classroom.reteaches[::-1]
            if self.latest and awaits_marks(self.work.table, reteach)
        }
        return make_plan(self.judged, self.work, self.bar, self.names, retaught)

    @cached_property
    def basis(self) -> str:
        """What it all rests on, in a sentence."""
        table = self.work.table
        last = table["occasion"].cat.categories[-1]
        if self.work.dated:
            last = wording.day(table["time"].max())
        return (
            f"From {wording.count(len(table), 'mark')} up to {last}, against a standard of "
            f"{wording.percent(self.bar.standard)}."
        )

    def found(self, insight: Callable[..., T], *arguments: Hashable) -> T:
        """`insight(judged, *arguments)`, worked out once."""
        return self.kept((insight, arguments), lambda: insight(self.judged, *arguments))

    def cells_of(self, student: str) -> pd.DataFrame:
        """The student's rows of `judged`, by concept."""
        return self.judged[self.judged["student"] == student].set_index("concept", drop=False)
