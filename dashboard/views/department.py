"""What the Department page and its reports show: some classes of one course, under one fit."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kt_core.data.answers import OVERALL, When, split_concepts, tidy
from kt_core.data.memo import memoized, memoized_property
from kt_core.insights.department.grid import Grid, WeakSpot, marks_grid, mastery_grid, weak_spots
from kt_core.insights.department.groups import Breakdown, Group, breakdowns, group_gaps
from kt_core.insights.department.marks import CourseMarks, Part
from kt_core.insights.department.shortfalls import Shortfalls, shortfalls
from kt_core.insights.verdicts import MasteryCriteria, judge, overruled
from kt_core.school.scales import Scale
from kt_core.school.tables import Records
from kt_core.tracers.base import Tracer
from kt_core.wording import in_name_order


@dataclass(frozen=True, eq=False)
class DepartmentView:
    """The students who are now on the roll of the classes that `records` are opened on."""

    title: str
    records: Records
    tracer: Tracer
    criteria: MasteryCriteria
    simulated: bool = False
    hide: Callable[[str], str] | None = None
    """In projector mode, what takes students' names out of titles. There are then no groups."""
    as_of: When = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "criteria", self.scale.criteria(self.criteria))

    @memoized_property
    def scale(self) -> Scale:
        return Scale.of(self.records)

    @memoized_property
    def table(self) -> pd.DataFrame:
        return tidy(self.records.answers(self.records.on_roll))

    @memoized_property
    def course(self) -> CourseMarks:
        """With its titles as they are shown."""
        table, topics = self.table, self.records.topics
        if hide := self.hide:
            tags = {t: ";".join(map(hide, split_concepts(t))) for t in table["concepts"].unique()}
            table = table.assign(item=table["item"].map(hide), concepts=table["concepts"].map(tags))
            topics = {hide(concept): hide(topic) for concept, topic in topics.items()}
        names = self._class_ids.map(self.class_names)
        homes = names.astype(pd.CategoricalDtype(in_name_order(names.unique())))
        return CourseMarks.of(table, homes, topics)

    @memoized_property
    def class_names(self) -> pd.Series:
        """As they are shown, by id."""
        names = self.records.class_names.replace("", self.title)
        return names.map(self.hide) if self.hide else names

    @memoized_property
    def judged(self) -> pd.DataFrame:
        """Each class's estimates and verdicts as its own pages have them, against one standard."""
        classes = self.table.groupby(self.table["student"].map(self._class_ids))
        standing = pd.concat(self.tracer.standing(rows, self.as_of) for _, rows in classes)
        notes = self.records.notes
        notes = notes.assign(student=notes["person"].map(self.records.keys), text="")
        notes = notes[notes["class_id"] == notes["student"].map(self._class_ids)]
        judged = overruled(judge(standing.reset_index(drop=True), self.criteria), notes)
        if hide := self.hide:
            shown = {name: hide(name) for name in judged["concept"].unique()} | {OVERALL: OVERALL}
            judged["concept"] = judged["concept"].map(shown)
        return judged[["student", "concept", "mastery", "verdict"]]

    @memoized_property
    def shortfalls(self) -> Shortfalls:
        return shortfalls(self.course)

    @memoized_property
    def weak_spots(self) -> list[WeakSpot]:
        return weak_spots(self.course, self.judged, self.criteria)

    @memoized_property
    def breakdowns(self) -> dict[str, Breakdown]:
        """By label."""
        labels = self.records.labels[: 0 if self.hide else None]
        return breakdowns(
            self.course, labels.assign(student=labels["person"].map(self.records.keys))
        )

    @property
    def compared_groups(self) -> list[Group]:
        return [group for found in self.breakdowns.values() for group in found.compared]

    @memoized(16)
    def mastery(self, parts: tuple[Part, ...]) -> Grid:
        return mastery_grid(self.course, self.judged, parts)

    @memoized(16)
    def marks(self, parts: tuple[Part, ...], group: Group | None = None) -> Grid:
        if group is None:
            return marks_grid(self.course, parts)
        found = self.breakdowns[group.label]
        inside = found.members(group)
        return marks_grid(
            found.by_class.of_students(inside), parts, found.together.of_students(inside)
        )

    @memoized(16)
    def gaps(self, group: Group, parts: tuple[Part, ...], class_name: str | None) -> pd.DataFrame:
        return group_gaps(self.breakdowns[group.label], group, parts, class_name)

    @memoized(16)
    def verdicts(self, concept: str) -> pd.DataFrame:
        """Verdicts × classes: how many students have each."""
        cells = self.judged[self.judged["concept"] == concept]
        home = self.course.home[self.course.students.get_indexer(cells["student"])]
        counts = pd.crosstab(cells["verdict"].to_numpy(), home)
        return counts.reindex(columns=np.arange(len(self.course.classes)), fill_value=0)

    @memoized_property
    def _class_ids(self) -> pd.Series:
        """Each student's present class, by their id in `table`."""
        records, rows = self.records, self.records.enrolments
        rows = rows[rows["class_id"].isin(records.opened) & ~rows["ended"]]
        return rows["class_id"].groupby(rows["person"].map(records.keys)).last()
