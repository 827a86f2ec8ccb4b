"""Who each row of a sheet is about."""

from functools import reduce

import numpy as np
import pandas as pd

from kt_core.arrays import Ints
from kt_core.gradebooks.entries import Entries
from kt_core.gradebooks.errors import GradebookError, quoted
from kt_core.gradebooks.labels import IDENTITY, Role
from kt_core.gradebooks.texts import Texts, combinations, first_entries, row_codes
from kt_core.gradebooks.titles import numbered, one_spelling
from kt_core.wording import count, listing

IDENTIFIERS = [Role.ID, Role.EMAIL, Role.USERNAME, Role.OTHER_ID]
"""Most stable first."""


def identify(entries: Entries, notes: list[str]) -> tuple[Ints, pd.DataFrame]:
    """Each entry's person, and the people: their `student` id, `name` and `IDENTIFIERS`.

    People whom the file does not identify at all are `anonymous`.
    """
    header = entries.header
    new_row = np.diff(entries.row, prepend=-1) != 0
    rows = entries.row[new_row]
    columns: dict[str, Texts] = {role: Texts.constant("", len(rows)) for role in IDENTITY}
    for role in IDENTITY:
        for at in reversed(header.roles.get(role, [])):
            column = header.sheet.column(at)[rows].changed(
                lambda v: _cleaned(v, header.format.no_one)
            )
            columns[role] = column.otherwise(columns[role]) if header.roles[role][1:] else column
    if _numbers_the_rows(entries, columns):
        columns[Role.ID] = Texts.constant("", len(rows))

    # Where a row is a student, two rows at the same time are two students.
    wide = header.score_role is None
    if wide:
        per_row = entries.works[0].sources if header.format.one_quiz or header.hand_kept else {}
        when = [
            entries.fields[role][new_row]
            for role in (Role.TIME, Role.ASSESSMENT)
            if role in per_row
        ]
        columns["row"] = Texts(np.arange(len(rows)), pd.Series(rows, dtype="str"))
    person, table = combinations(columns)
    people = _people(table, Role.LAST_NAME in header.roles)

    if (nameless := people["student"] == "").any():
        first = rows[first_entries(person)[nameless.idxmax()]] + 1
        if not wide or not header.format.one_quiz:
            raise GradebookError(f"Row {first} has a mark but no student. Fill in the name.")
        people.loc[nameless, "student"] = [f"Response in row {row + 1}" for row in rows[nameless]]
        notes.append(f"Found {count(nameless.sum(), 'response')} with no name, id or email.")
    if wide:
        occasion = row_codes(when) if when else np.zeros(len(rows))
        people["student"] = _namesakes_apart(people, occasion, rows, header.hand_kept, notes)

    merged = pd.factorize(people["student"])[0]
    people = people.replace("", None).groupby(merged).first().fillna("").astype("str")
    people["anonymous"] = nameless.groupby(merged).first()
    return merged[person][np.cumsum(new_row) - 1], people


def _cleaned(texts: pd.Series, no_one: str) -> pd.Series:
    texts = texts.str.removeprefix("#").str.replace(r"^(\d{3,})\.0$", r"\1", regex=True)
    return texts.mask(texts.str.fullmatch(no_one, case=False), "") if no_one else texts


def _numbers_the_rows(entries: Entries, columns: dict) -> bool:
    """Beside a student, a bare "ID" that differs on every answer is no student's id."""
    header = entries.header
    if not (header.score_role and header.hand_kept and header.find("id") is not None):
        return False
    others = {role: columns[role] for role in IDENTITY[1:] if role in header.roles}
    rows = len(columns[Role.ID])
    return (
        bool(others) and len(combinations(others)[1]) < len(columns[Role.ID].used().values) == rows
    )


def _people(table: pd.DataFrame, has_last_name: bool) -> pd.DataFrame:
    def first_of(*choices: pd.Series) -> pd.Series:
        return reduce(lambda first, second: first.mask(first == "", second), choices)

    name = table[Role.NAME]
    if has_last_name:
        # Beside a surname, a column called "Name" holds first names, and the reverse.
        name = (first_of(table[Role.FIRST_NAME], name) + " " + table[Role.LAST_NAME]).str.strip()
    elif (table[Role.FIRST_NAME] != "").any():
        name = (table[Role.FIRST_NAME] + " " + name).str.strip()
    ids = first_of(*(table[role] for role in IDENTIFIERS))
    people = table[IDENTIFIERS].assign(
        student=one_spelling(first_of(ids, table[Role.STUDENT], name)),
        name=first_of(name, table[Role.STUDENT]),
    )
    # Beside a name, "Student" is an id.
    beside_name = table[Role.STUDENT].where((name != "") & (table[Role.STUDENT] != name), "")
    people[Role.ID] = first_of(people[Role.ID], beside_name)
    return people


def _namesakes_apart(
    people: pd.DataFrame, occasion: np.ndarray, rows: Ints, typed: bool, notes: list[str]
) -> pd.Series:
    """A repeated name is a namesake. A repeated id is a further attempt, or if typed a mistake."""
    student = people["student"]
    repeat = student.groupby([student, occasion]).cumcount()
    has_id = (people[IDENTIFIERS] != "").any(axis=1)
    if typed and (clash := (repeat > 0) & has_id).any():
        first, second = rows[student == student[clash.idxmax()]][:2] + 1
        raise GradebookError(
            f"Rows {first} and {second} both have the id {quoted(student[clash.idxmax()])}. "
            "Correct the id, or put that student’s marks on one row."
        )
    if not (namesake := (repeat > 0) & ~has_id).any():
        return student
    names = listing(student[namesake].unique())
    notes.append(f"Kept rows with the same name as different students: {names}.")
    distinct = student.groupby([student, repeat.where(namesake, 0)], sort=False).ngroup()
    return numbered(student.groupby(distinct).first())[distinct].set_axis(student.index)
