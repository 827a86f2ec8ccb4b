"""A course's classes, and who is enrolled in each."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date

import pandas as pd

from kt_core.school.edits import without_students
from kt_core.school.row_keys import distinct
from kt_core.school.tables import PRIVATE, SCHEMA, Records

LONGEST_NAME = 80


def with_class(records: Records, name: str, year: str = "") -> Records:
    """With a new, empty class, which is the last of those `opened`."""
    (class_id,) = records.next_ids("classes", 1)
    row = pd.DataFrame({"name": [_checked(name)], "year": " ".join(year.split())})
    return replace(records.extended("classes", row), opened=(*records.opened, class_id))


def renamed_class(records: Records, name: str, year: str | None = None) -> Records:
    """With another name for the opened class, and another school year if one is given."""
    classes = records.classes.copy()
    classes.loc[records.class_id, "name"] = _checked(name)
    if year is not None:
        classes.loc[records.class_id, "year"] = " ".join(year.split())
    return replace(records, classes=classes)


def set_archived(records: Records, class_ids: Collection[int], archived: bool) -> Records:
    """An archived class takes no more uploads. What its marks say about questions still counts."""
    flags = records.classes["archived"].mask(records.classes.index.isin(class_ids), archived)
    return replace(records, classes=records.classes.assign(archived=flags))


def next_year(records: Records, ending: str, starting: str, names: Sequence[str]) -> Records:
    """With the opened classes archived, and an empty class of each name in the same course.

    Args:
        records: Opened on the classes whose year is over.
        ending: That school year, for those of them that have none yet.
        starting: The new classes' school year.
        names: The new classes' names, which may be the old ones'.
    """
    ending, starting = (" ".join(year.split()) for year in (ending, starting))
    if not names or not ending or not starting or ending == starting:
        raise ValueError("Name both school years, differently, and at least one new class.")
    classes = records.classes
    yearless = classes.index.isin(records.opened) & (classes["year"] == "") & ~classes["archived"]
    after = replace(records, classes=classes.assign(year=classes["year"].mask(yearless, ending)))
    after = set_archived(after, records.opened, True)
    for name in names:
        after = with_class(after, name, starting)
    return after


def check_students(records: Records, people: Collection[int]) -> None:
    """Raises ValueError unless the records have all of these students."""
    if not set(people) <= set(records.students.index):
        raise ValueError("That student is no longer in the class.")


def enrol(
    records: Records, people: Collection[int], class_id: int, day: date | None = None
) -> Records:
    """With these students in the class from `day` on. Those who are in it already stay so."""
    check_students(records, people)
    rows = records.enrolments
    present = set(rows["person"][(rows["class_id"] == class_id) & ~rows["ended"]])
    new = pd.DataFrame({"person": [person for person in people if person not in present]})
    return records.extended("enrolments", new.assign(class_id=class_id, joined=pd.Timestamp(day)))


def unenrol(
    records: Records, people: Collection[int], class_id: int, day: date | None = None
) -> Records:
    """With these students gone from the class since `day`. Their marks stay in its records."""
    rows = records.enrolments.copy()
    ending = (rows["class_id"] == class_id) & rows["person"].isin(people) & ~rows["ended"]
    if set(people) - set(rows["person"][ending]):
        raise ValueError("That student is no longer in the class.")
    rows.loc[ending, ["until", "ended"]] = [pd.Timestamp(day), True]
    members = records.group_members
    gone = (members["class_id"] == class_id) & members["person"].isin(people)
    return replace(records, enrolments=rows, group_members=members[~gone])


def move(records: Records, person: int, source: int, target: int, day: date | None) -> Records:
    """With a student moved between two classes of the course. They keep all their marks."""
    if target == source or target not in records.classes.index[~records.classes["archived"]]:
        raise ValueError("Choose another class of the same course.")
    return enrol(unenrol(records, [person], source, day), [person], target, day)


def with_sittings(records: Records) -> Records:
    """With a sitting for each assessment on which a class has marks or absences, and had none.

    It goes last in that class's order.
    """
    pairs: dict[tuple[int, int], None] = {}
    for rows in (records.marks, records.absences):
        pairs |= dict.fromkeys(distinct(rows, ["class_id", "question"]))
    titles, had, last = records.questions["assessment"].to_dict(), set(), Counter[int]()
    for class_id, title, position in distinct(records.sittings, ["class_id", "title", "position"]):
        had.add((class_id, title))
        last[class_id] = max(last[class_id], position)
    new = []
    for class_id, question in sorted(pairs, key=lambda pair: pair[1]):
        if (sitting := (class_id, titles[question])) not in had:
            had.add(sitting)
            last[class_id] += 1
            new.append((*sitting, last[class_id]))
    if not new:
        return records
    return records.extended(
        "sittings", pd.DataFrame(new, columns=["class_id", "title", "position"])
    )


def without_class(records: Records, class_id: int) -> Records:
    """A whole course without one class, and without the students who were in no other.

    A student who is now in another class takes their marks there.
    """
    others = records.enrolments[records.enrolments["class_id"] != class_id]
    records = without_students(records, records.students.index.difference(others["person"]))
    home = others[~others["ended"]].groupby("person")["class_id"].last()
    sittings = records.sittings[records.sittings["class_id"] == class_id].set_index("title")
    tables = {}
    for name in ("marks", "absences"):
        rows = getattr(records, name)
        moving = (rows["class_id"] == class_id) & rows["person"].isin(home.index)
        if name == "marks":
            titled = rows.join(records.questions["assessment"], on="question")
            day = titled.join(sittings["day"], on="assessment")["day"]
            rows = rows.assign(time=rows["time"].mask(moving & rows["time"].isna(), day))
        homes = rows["class_id"].mask(moving, rows["person"].map(home)).astype("int64")
        tables[name] = rows.assign(class_id=homes)
    for name in ("marks", "absences", "enrolments", "sittings", *PRIVATE):
        rows = tables.get(name, getattr(records, name))
        tables[name] = rows[rows["class_id"] != class_id].astype(SCHEMA[name])
    opened = tuple(other for other in records.opened if other != class_id)
    rest = replace(records, **tables, classes=records.classes.drop(class_id), opened=opened)
    return with_sittings(rest)


def _checked(name: str) -> str:
    if not 0 < len(name := " ".join(name.split())) <= LONGEST_NAME:
        raise ValueError(f"Give the class a name, of up to {LONGEST_NAME} characters.")
    return name
