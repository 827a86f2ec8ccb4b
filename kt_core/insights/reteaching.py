"""Did a reteach work?

Students who are picked for being low rise anyway, and an easier quiz looks like learning. So an
effect is claimed only beside classmates who were not retaught, or on repeated questions. It all
rests on the marks, and is the same under every model.
"""

from enum import Enum, auto
from typing import NamedTuple

import pandas as pd

from kt_core.data.answers import on_concept
from kt_core.data.kinds import is_practice
from kt_core.insights.marks import marks_available, weighted_scores
from kt_core.insights.responses import ResponseTable
from kt_core.insights.reteach_effect import Effect, beside_classmates, levels_before, on_repeats

NEAREST_OCCASIONS, NEAREST_ANSWERS = 3, 12
"""On each side of a reteach, this many occasions count, or this many answers if that is more."""
FEWEST_MARKS = 4
"""Where work belongs to no assessment, "before" goes back until it is out of this many."""


class Reteach(NamedTuple):
    concept: str
    students: tuple[str, ...]
    day: pd.Timestamp
    after: str
    """The last occasion before it, which places marks that are undated or of the same day."""


class Basis(Enum):
    """What the retaught are held against."""

    CLASSMATES = auto()
    """Classmates who were not retaught."""
    REPEATS = auto()
    """Their own last try at the same questions."""


class Status(Enum):
    AWAITING_MARKS = auto()
    NO_EARLIER_MARKS = auto()
    COMPARED = auto()


class Outcome(NamedTuple):
    status: Status
    students: pd.DataFrame
    """By student: `retaught`, and the shares of the marks gained just `before` it and `later`."""
    before: tuple[str, ...] = ()
    later: tuple[str, ...] = ()
    """The occasions that the retaught students' two shares come from."""
    effect: Effect | None = None
    """None where there is no `Basis` for one."""
    basis: Basis | None = None

    @property
    def worked(self) -> bool:
        return self.effect is not None and self.effect.low > 0


def came_after(table: pd.DataFrame, reteach: Reteach) -> pd.Series:
    """Which rows followed the reteach."""
    day, titles = table["time"].dt.normalize(), table["occasion"].cat.categories
    place = titles.get_loc(reteach.after) if reteach.after in titles else len(titles)
    return (day > reteach.day) | (~(day < reteach.day) & (table["occasion"].cat.codes > place))


def awaits_marks(table: pd.DataFrame, reteach: Reteach) -> bool:
    theirs = table["student"].isin(reteach.students) & on_concept(table, reteach.concept)
    return not (theirs & came_after(table, reteach)).any()


def did_it_work(responses: ResponseTable, reteach: Reteach) -> Outcome:
    """Holds the marks that followed a reteach against the last ones before it."""
    if awaits_marks(responses.table, reteach):
        return Outcome(Status.AWAITING_MARKS, pd.DataFrame())
    table = responses.table[on_concept(responses.table, reteach.concept)]
    table = table.assign(retaught=table["student"].isin(reteach.students))
    table = _of_one_sort(table, came_after(table, reteach))
    after = came_after(table, reteach)
    earlier = table[~after]
    later = table[after & table["student"].isin(earlier["student"].unique())]
    if not later["retaught"].any():
        return Outcome(Status.NO_EARLIER_MARKS, pd.DataFrame())
    later = _nearest(later)
    before = _last_sitting(earlier[earlier["student"].isin(later["student"].unique())])
    students = pd.DataFrame(
        {
            "retaught": later.groupby("student")["retaught"].first(),
            "before": weighted_scores(before, "student"),
            "later": weighted_scores(later, "student"),
        }
    )
    start = levels_before(_nearest(earlier[::-1])[::-1])
    effect, basis = beside_classmates(later, start), Basis.CLASSMATES
    if effect is None:
        effect, basis = on_repeats(later, earlier, start), Basis.REPEATS
    occasions = _occasions(before), _occasions(later)
    return Outcome(Status.COMPARED, students, *occasions, effect, basis if effect else None)


def _of_one_sort(table: pd.DataFrame, after: pd.Series) -> pd.DataFrame:
    """The tests and quizzes if the retaught have some on each side, and otherwise the practice.

    A question that is set again stays of the sort that it first was.
    """
    practice = is_practice(table).groupby(table["item"]).transform("first")
    sides = after[table["retaught"] & ~practice].nunique()
    return table[~practice if sides == 2 else practice]


def _nearest(rows: pd.DataFrame) -> pd.DataFrame:
    """Each student's first few rows."""
    met = (~rows.duplicated(["student", "occasion"])).groupby(rows["student"]).cumsum()
    return rows[(met <= NEAREST_OCCASIONS) | (rows.groupby("student").cumcount() < NEAREST_ANSWERS)]


def _last_sitting(earlier: pd.DataFrame) -> pd.DataFrame:
    rows = earlier[::-1]
    marks = marks_available(rows)
    too_few = marks.groupby(rows["student"]).cumsum() - marks < FEWEST_MARKS
    latest = rows["occasion"] == rows.groupby("student")["occasion"].transform("first")
    return rows[latest | (too_few & (rows["assessment"] == ""))]


def _occasions(rows: pd.DataFrame) -> tuple[str, ...]:
    return tuple(rows["occasion"][rows["retaught"]].drop_duplicates().sort_values())
