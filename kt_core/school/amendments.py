"""Add, remove and re-date single marks, in a way that a later export does not reverse or double."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date, timedelta

import pandas as pd

from kt_core.school.classes import with_sittings
from kt_core.school.pairing import CELL
from kt_core.school.row_keys import is_among
from kt_core.school.tables import TIME, Records

FIRST_DAY = date(1990, 1, 1)
FURTHEST_AHEAD = timedelta(days=366)


def checked_day(day: date | None) -> pd.Timestamp:
    """The day as a timestamp, or NaT. Raises ValueError if its year must be a typing slip."""
    if pd.isna(stamp := pd.Timestamp(day)):
        return pd.NaT
    if not FIRST_DAY <= stamp.date() <= date.today() + FURTHEST_AHEAD:
        raise ValueError(f"Not saved. Check the year: {stamp.year} is too far from today.")
    return stamp.normalize()


def days_of(records: Records, marks: pd.DataFrame) -> pd.Series:
    """The day of each of these marks: its own, or else its sitting's. NaT if neither has one."""
    titled = marks.join(records.questions["assessment"], on="question")
    days = records.sittings.set_index(["class_id", "title"])["day"]
    sat = titled.join(days, on=["class_id", "assessment"])["day"]
    return marks["time"].fillna(sat).astype(TIME).dt.normalize()


def marks_available(records: Records, question: int) -> float:
    """What a question is out of. NaN if its marks are percentages."""
    points = records.marks["points"][records.marks["question"] == question].mode()
    return float(points.iloc[0] if len(points) else records.questions["points"][question])


def add_mark(
    records: Records, person: int, question: int, score: float, day: date | None = None
) -> Records:
    """With one more mark in the opened class, which ends any absence from that question.

    Args:
        records: Opened on one class.
        person: The student.
        question: One of the course's questions.
        score: The share of the marks available.
        day: By default, the day on which the class answered it. A resit needs a day of its own.
    """
    if person not in records.students.index or question not in records.questions.index:
        raise ValueError("Not saved. That student or question is no longer in the class.")
    if not 0 <= score <= 1:
        raise ValueError("Not saved. A mark must lie between 0 and the marks available.")
    marks = records.marks[records.marks["question"] == question]
    usual = next(iter(marks["time"][marks["class_id"] == records.class_id].mode()), pd.NaT)
    time = usual if pd.isna(stamp := checked_day(day)) else stamp
    own = marks[marks["person"] == person]
    if len(own) and (pd.isna(stamp) or (days_of(records, own) == stamp).any()):
        raise ValueError(
            "Not saved. The student already has a mark on that question. Correct that one, or "
            "give a resit its own date."
        )
    cell = {"person": [person], "question": question}
    points = marks_available(records, question)
    row = pd.DataFrame(cell).assign(score=score, imported=score, points=points, time=time)
    after = end_absences(records.extended("marks", row), row)
    if own.empty and pd.notna(usual) and time != usual:
        # A markbook will give a late sitter's mark under the date of its column.
        after = after.extended("redatings", pd.DataFrame(cell).assign(time=usual, new_time=time))
    return with_sittings(after)


def end_absences(records: Records, cells: pd.DataFrame) -> Records:
    """Without the absences at these rows' `person` and `question`, where marks have been typed.

    A later file that still says "absent" there takes no mark away.
    """
    absences = records.absences
    ended = is_among(absences, cells, CELL)
    return replace(records, absences=absences[~ended]).extended("removals", absences[ended])


def remove_mark(records: Records, mark: int) -> Records:
    """Without this mark. A later file brings it back only with another score or time."""
    row = _marks(records, [mark])
    after = replace(records, marks=records.marks.drop(mark))
    return after.extended("removals", row.assign(score=row["imported"]))


def redate_marks(records: Records, marks: Collection[int], day: date | None) -> Records:
    """With these marks on another day, at the same time of day, or else with no date."""
    rows = _marks(records, marks)
    clock = (rows["time"] - rows["time"].dt.normalize()).fillna(pd.Timedelta(0))
    times = pd.Series(checked_day(day), rows.index, TIME) + clock
    table = records.marks.copy()
    table.loc[rows.index, "time"] = times

    moves = rows.assign(new_time=times).dropna(subset="time").drop_duplicates([*CELL, "time"])
    earlier = records.redatings
    followed = _moved(earlier.assign(time=earlier["new_time"]), moves)
    after = replace(records, marks=table, redatings=earlier.assign(new_time=followed))
    after = after.extended("redatings", moves)
    kept = after.redatings.drop_duplicates([*CELL, "time"], keep="last")
    return replace(after, redatings=kept[kept["time"] != kept["new_time"]])


def as_amended(records: Records, incoming: pd.DataFrame) -> pd.DataFrame:
    """A file's marks as the teacher has since re-dated them, and without those they removed.

    `incoming` has the records' ids as `person` and `question`, with `time` and `score`.
    """
    if len(records.redatings):
        incoming = incoming.assign(time=_moved(incoming, records.redatings))
    if records.removals.empty:
        return incoming
    given, removed = (
        rows[[*CELL, "time"]].assign(score=rows["score"].round(4), id=rows.index)
        for rows in (incoming, records.removals)
    )
    pairs = removed.merge(given, on=[*CELL, "score"])
    pairs = pairs[
        (pairs["time_x"] == pairs["time_y"]) | pairs.filter(like="time").isna().any(axis=1)
    ]
    dropped: dict[int, int] = {}
    for removal, row in zip(pairs["id_x"], pairs["id_y"], strict=True):
        if row not in dropped.values():
            dropped.setdefault(removal, row)
    return incoming.drop(list(dropped.values()))


def _moved(rows: pd.DataFrame, redatings: pd.DataFrame) -> pd.Series:
    """The `time` of each row, or the `new_time` of the redating that is of its cell and time."""
    keys = [*CELL, "time"]
    moves = redatings[[*keys, "new_time"]].drop_duplicates(keys, keep="last")
    found = rows[keys].merge(moves, "left", keys, indicator=True).set_axis(rows.index)
    return found["new_time"].where(found["_merge"] == "both", found["time"]).astype(TIME)


def _marks(records: Records, marks: Collection[int]) -> pd.DataFrame:
    if not set(marks) <= set(records.marks.index):
        raise ValueError("That mark is no longer in the class.")
    return records.marks.loc[list(marks)]
