"""One state of a class's records, in the shapes that the pages need before any model is fitted."""

import hashlib
from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from kt_core import wording
from kt_core.data.answers import known_by, tidy
from kt_core.data.memo import memoized, memoized_property
from kt_core.insights.responses import DETAILS, with_occasions
from kt_core.insights.reteaching import Reteach
from kt_core.school.tables import Records
from kt_core.school.tagging import suggest_tags

MOST_OCCASIONS = 100
"""An undated log with more occasions than this has no shared sequence to look back along."""


class Cutoff(NamedTuple):
    """A moment to look back to: the end of a day, or else of an undated occasion."""

    day: pd.Timestamp | None = None
    occasion: str | None = None


class Snapshot:
    """The marks known at one moment. Nothing in it, not even the occasions, rests on later ones."""

    def __init__(self, answers: pd.DataFrame) -> None:
        self._answers = answers

    @memoized_property
    def answers(self) -> pd.DataFrame:
        """What a fit reads."""
        return tidy(self._answers)

    @memoized_property
    def table(self) -> pd.DataFrame:
        """`answers`, with the further columns that the insights read."""
        return with_occasions(self._answers)

    @memoized_property
    def digest(self) -> str:
        """Stands for all that a fit reads. Names, notes and how ids are spelt make no odds."""
        table = self.answers.drop(columns="name")
        table["student"] = pd.factorize(table["student"], sort=True)[0]
        return _digest(table)

    @memoized_property
    def details(self) -> str:
        """Stands for the columns of `DETAILS`, which the insights read and a fit does not."""
        return _digest(self.table.filter(["score", *DETAILS]))


def _digest(table: pd.DataFrame) -> str:
    return hashlib.sha256(pd.util.hash_pandas_object(table).to_numpy()).hexdigest()


class Classroom:
    """The marks of the students on the roll, or else of `everyone` who was ever on it.

    `hide` is what has been done to the titles, in projector mode.
    """

    def __init__(
        self, records: Records, hide: Callable[[str], str] | None = None, *, everyone: bool = False
    ) -> None:
        self.records, self.hide = records, hide
        self._people = None if everyone else records.on_roll

    @memoized_property
    def _latest(self) -> Snapshot:
        answers = self.records.answers(self._people)
        if len(checked := self.records.items[self.records.questions["answer_checked"]]):
            answers["key_checked"] = answers["item"].isin(checked)
        return Snapshot(answers)

    @property
    def is_whole_course(self) -> bool:
        """Are these all the marks that the course has?"""
        records = self.records
        return len(records.classes) == 1 and len(records.on_roll) == len(records.students)

    @property
    def table(self) -> pd.DataFrame:
        return self._latest.table

    @property
    def digest(self) -> str:
        return self._latest.digest

    def at(self, cutoff: Cutoff) -> Snapshot:
        return self._latest if cutoff == Cutoff() else self._until(cutoff)

    @memoized(4)
    def beside(self, marks: Snapshot, cutoff: Cutoff) -> Snapshot:
        """What was known at a moment in one class's year, when that class had just `marks`."""
        if cutoff.occasion is None:
            return self.at(cutoff)
        return Snapshot(self.table[self.table["item"].isin(marks.table["item"].unique())])

    @memoized_property
    def people(self) -> pd.Series:
        """Each student's number in the records, by their id in `table`."""
        return pd.Series(self.records.students.index, self.records.keys)

    @memoized_property
    def names(self) -> pd.Series:
        """What to call each student who has a mark, by their id in `table`."""
        names = self.records.names.rename(self.records.keys)
        return names[names.index.isin(self.table["student"].unique())]

    @memoized_property
    def notes(self) -> pd.DataFrame:
        return self._by_student(self.records.notes)

    @memoized_property
    def group_members(self) -> pd.DataFrame:
        return self._by_student(self.records.group_members).set_index("student")

    @memoized_property
    def reteaches(self) -> list[Reteach]:
        """The latest first."""
        lessons = self._by_student(self.records.reteaches).groupby(["day", "concept"])
        return [
            Reteach(concept, tuple(rows["student"]), day, rows["after"].iloc[0])
            for (day, concept), rows in lessons
        ][::-1]

    @memoized_property
    def suggested_tags(self) -> pd.DataFrame:
        return suggest_tags(self.records)

    @memoized_property
    def cutoffs(self) -> dict[str, Cutoff]:
        """The moments that a teacher can look back to, by label, latest first."""
        table, days = self.table, self.table["time"].dt.normalize()
        earlier = {}
        if days.notna().all() and days.nunique() > 1:
            for day, titles in table["assessment"].groupby(days).unique().items():
                label = f"{wording.day(day)} {wording.listing(filter(None, titles), 1)}"
                earlier[label.strip()] = Cutoff(day)
        elif len(titles := table["occasion"].cat.categories) <= MOST_OCCASIONS:
            earlier = {f"After {title}": Cutoff(occasion=title) for title in titles}
        return {"Latest marks": Cutoff(), **dict(reversed(list(earlier.items())[:-1]))}

    @memoized(4)
    def _until(self, cutoff: Cutoff) -> Snapshot:
        if cutoff.occasion is None:
            return Snapshot(self.table[known_by(self.table, cutoff.day)])
        return Snapshot(self.table[self.table["occasion"] <= cutoff.occasion])

    def _by_student(self, rows: pd.DataFrame) -> pd.DataFrame:
        rows = rows.assign(student=rows["person"].map(self.records.keys))
        return rows[rows["student"].isin(self.names.index)].drop(columns="person")
