"""What a page or a report shows: an analysis, held to the teacher's standard and last word."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import pandas as pd

from dashboard.views.analysis import Analysis
from dashboard.views.classroom import Classroom
from kt_core import wording
from kt_core.data.memo import memoized, memoized_property
from kt_core.insights.gaps import diagnose
from kt_core.insights.grouping import groups_of
from kt_core.insights.plan import Deferral, Plan, Teaching, make_plan
from kt_core.insights.responses import ResponseTable
from kt_core.insights.verdicts import MasteryCriteria, judge, overruled
from kt_core.school.curriculum import prerequisites
from kt_core.school.scales import Scale


@dataclass(frozen=True)
class ClassView:
    title: str
    classroom: Classroom
    analysis: Analysis
    criteria: MasteryCriteria
    latest: bool = True
    """Looking back shows the model alone, since the teacher's verdicts speak of today."""
    simulated: bool = False
    disguised: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "criteria", self.scale.criteria(self.criteria))

    @memoized_property
    def scale(self) -> Scale:
        """Writes every mastery and standard that is shown. One with levels sets the standard."""
        return Scale.of(self.classroom.records)

    @memoized_property
    def names(self) -> pd.Series:
        """Of the students who had a mark by then."""
        names = self.classroom.names
        return names[names.index.isin(self.responses.table["student"].unique())]

    @memoized_property
    def name_of(self) -> Callable[[str], str]:
        """For a selector, which looks up each of `names` in turn."""
        return self.names.to_dict().get

    @property
    def responses(self) -> ResponseTable:
        return self.analysis.responses

    @memoized_property
    def judged(self) -> pd.DataFrame:
        judged = judge(self.analysis.standing, self.criteria)
        if self.latest:
            judged = overruled(judged, self.classroom.notes)
        return diagnose(judged, self.responses, self.criteria)

    @memoized_property
    def plan(self) -> Plan:
        """Looking back leaves out the teacher's reteaches, deferrals and groups."""
        classroom, needs = self.classroom, prerequisites(self.classroom.records)
        teaching = Teaching(needs)
        if self.latest:
            deferred = classroom.records.deferrals[["action", "concept", "after"]]
            deferrals = {Deferral(*row) for row in deferred.itertuples(index=False)}
            groups = groups_of(classroom.group_members)
            teaching = Teaching(needs, classroom.reteaches, deferrals, groups)
        return make_plan(self.judged, self.responses, self.criteria, teaching)

    @memoized_property
    def basis(self) -> str:
        """What it all rests on, in a sentence."""
        table = self.responses.table
        last = table["occasion"].cat.categories[-1]
        if self.responses.dated:
            last = wording.day(table["time"].max())
        return (
            f"From {wording.count(len(table), 'mark')} up to {last}, against a standard of "
            f"{self.scale.say(self.criteria.standard)}."
        )

    @memoized(32)
    def found[T](self, insight: Callable[..., T], *arguments: Hashable) -> T:
        """`insight(judged, *arguments)`, worked out once."""
        return insight(self.judged, *arguments)

    @memoized(64, ignoring=["make"])
    def kept[T](self, key: Hashable, make: Callable[[], T]) -> T:
        """`make()`, worked out once. `key` stands for all that it reads apart from this view."""
        return make()

    def cells_of(self, student: str) -> pd.DataFrame:
        """The student's rows of `judged`, by concept."""
        return self.judged[self.judged["student"] == student].set_index("concept", drop=False)
