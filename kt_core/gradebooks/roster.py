"""Who each row of a sheet is about."""

import re
from functools import reduce
from itertools import combinations

import numpy as np
import pandas as pd

from kt_core.data.arrays import Ints
from kt_core.gradebooks.cells import UNSAVED_FORMULA, cell_name
from kt_core.gradebooks.entries import Entries
from kt_core.gradebooks.errors import GradebookError, LayoutNeeded, quoted, unsaved_formula
from kt_core.gradebooks.formats import MATRIX
from kt_core.gradebooks.gradebook import LABEL_PREFIX
from kt_core.gradebooks.header import Header
from kt_core.gradebooks.labels import IDENTITY, NAMES, Role
from kt_core.gradebooks.names import NO_ID, NO_NAME, NOBODY, ROUNDED_ID, could_be_one, name_key
from kt_core.gradebooks.texts import Texts, distinct_rows, substituted, table_of
from kt_core.gradebooks.titles import numbered, one_spelling
from kt_core.wording import count, listing

IDENTIFIERS = [Role.ID, Role.EMAIL, Role.USERNAME, Role.OTHER_ID]
"""Most stable first."""


def identify(
    entries: Entries, labels: dict[str, int], notes: list[str]
) -> tuple[Ints, pd.DataFrame]:
    """Each entry's person, and the people: their `student` id, `name`, `class` and `IDENTIFIERS`.

    A person is a student in one class. Those whom the file does not identify are `anonymous`.
    `labels` gives the title and position of each further column to keep.
    """
    header = entries.header
    new_row = np.append(True, entries.row[1:] != entries.row[:-1])
    rows = entries.row if new_row.all() else entries.row[new_row]
    roles = [role for role in (*IDENTITY, Role.CLASS) if header.roles.get(role)]
    columns: dict[str, Texts] = {role: _column(header, role, rows) for role in roles}
    if _numbers_the_rows(entries, columns):
        del columns[Role.ID]
    if not columns and header.score_role:
        raise LayoutNeeded("No column says who the students are. Choose the one that does.")
    # Where a row is a student, each row is a person until its name or id is compared with others.
    if wide := header.score_role is None:
        columns["row"] = Texts(np.arange(len(rows)), pd.Series(rows, dtype="str"))
    person, first = distinct_rows(list(columns.values()))
    first_rows = rows[first]
    people = _people(table_of(columns, first), first_rows, notes)

    nameless = people["student"] == ""
    if header.format is MATRIX and nameless.all():
        people["student"] = [f"Student {number + 1}" for number in range(len(people))]
    elif nameless.any():
        if not wide or not header.format.one_quiz:
            row = first_rows[nameless.idxmax()] + 1
            raise GradebookError(f"Row {row} has a mark but no student. Fill in the name.")
        people.loc[nameless, "student"] = [f"Response in row {row + 1}" for row in rows[nameless]]
        notes.append(f"Found {count(nameless.sum(), 'response')} with no name, id or email.")
    if wide:
        per_row = entries.works[0].sources if header.format.one_quiz or header.hand_kept else {}
        when = [entries.fields[r][new_row] for r in (Role.TIME, Role.ASSESSMENT) if r in per_row]
        occasion, _ = distinct_rows([Texts.of(people["class"]), *when])
        people["student"] = _namesakes_apart(people, occasion, rows, header.hand_kept, notes)
    for title, at in labels.items():
        people[LABEL_PREFIX + title] = header.sheet.column(at)[first_rows].series()

    merged, _ = distinct_rows([Texts.of(people["student"]), Texts.of(people["class"])])
    people["anonymous"] = nameless
    person = merged[person] if new_row.all() else merged[person][np.cumsum(new_row) - 1]
    return person, one_row_each(people, merged)


def names_and_ids(header: Header, rows: Ints) -> frozenset[str]:
    """The `name_key`s of the students on these rows, and their ids and emails in lower case."""
    roles = [role for role in IDENTITY if header.roles.get(role)]
    if not len(rows) or not roles:
        return frozenset()
    table = pd.DataFrame({role: _column(header, role, rows).series() for role in roles})
    ids = table.filter([*IDENTIFIERS, Role.STUDENT]).to_numpy().ravel()
    names = [*table.get(Role.STUDENT, [])]
    names += _full_name(table).tolist() if table.columns.isin(NAMES[1:]).any() else []
    return frozenset({*map(str.casefold, ids), *map(name_key, names)} - {""})


def one_row_each(people: pd.DataFrame, person: Ints) -> pd.DataFrame:
    """For each person, the first thing that their rows say in each column."""
    if np.array_equal(person, np.arange(len(people))):
        return people.reset_index(drop=True)
    texts = people.drop(columns="anonymous").replace("", None).groupby(person).first()
    return (
        texts.fillna("").astype("str").assign(anonymous=people["anonymous"].groupby(person).first())
    )


def _column(header: Header, role: Role, rows: Ints) -> Texts:
    # A markbook keeps rows of one name apart, but a log would make one child of all its unknowns.
    no_one = [header.format.no_one, NOBODY if header.score_role and role in NAMES else ""]
    columns = []
    for at in header.roles[role]:
        cells = header.sheet.column(at)[rows]
        if header.sheet.formatting.unsaved and (unsaved := cells.matches(UNSAVED_FORMULA)).any():
            raise unsaved_formula(f"cell {cell_name(rows[unsaved.argmax()], at)}")
        columns.append(cells.changed(lambda texts: _cleaned(texts, role, no_one)))
    return reduce(Texts.otherwise, columns)


def _cleaned(texts: pd.Series, role: Role, no_one: list[str]) -> pd.Series:
    nothing = "|".join(filter(None, (*no_one, "" if role in NAMES else NO_ID))) or "#"
    texts = substituted(texts, rf"^#?(?:(?i:{nothing})$|(\d+)\.0$)|^#", r"\1")
    return one_spelling(texts) if role == Role.CLASS else texts


def _numbers_the_rows(entries: Entries, columns: dict[str, Texts]) -> bool:
    """Beside a student, a bare "ID" that differs on every answer is no student's id."""
    header = entries.header
    if not (header.score_role and header.hand_kept and Role.ID in columns and header.titled("id")):
        return False
    ids, others = columns[Role.ID], [columns[role] for role in IDENTITY[1:] if role in columns]
    return bool(others) and len(ids) == len(ids.used().values) > len(distinct_rows(others)[1])


def _people(table: pd.DataFrame, rows: Ints, notes: list[str]) -> pd.DataFrame:
    """From a table with a column for each role that the sheet has."""
    blank = pd.Series("", table.index, dtype="str")
    name = _full_name(table) if table.columns.isin(NAMES[1:]).any() else blank
    ids: dict[str, pd.Series] = {role: table[role] for role in IDENTIFIERS if role in table}
    if Role.STUDENT in table:
        own = _named(table[Role.STUDENT])
        if name is not blank:
            # Beside a name, "Student" is an id.
            ids[Role.STUDENT] = own.where((name != "") & (own != name), "")
        name = _first_of(name, own)
    group = table.get(Role.CLASS, blank)
    sound = {role: _sound_ids(cells, name, group, notes) for role, cells in ids.items()}
    student = _first_of(*sound.values(), name)
    _refuse_rounded(_first_of(student, *ids.values()), rows)
    if Role.STUDENT in sound:
        sound[Role.ID] = _first_of(sound.get(Role.ID, blank), sound[Role.STUDENT])
    people: dict[str, pd.Series] = {role: sound.get(role, blank) for role in IDENTIFIERS}
    return pd.DataFrame({**people, "student": one_spelling(student), "name": name, "class": group})


def _full_name(table: pd.DataFrame) -> pd.Series:
    """Beside a surname, a column called "Name" holds first names, and the reverse."""
    parts = [table[role] for role in (Role.FIRST_NAME, Role.NAME) if role in table]
    if Role.LAST_NAME in table:
        parts = [*([_first_of(*parts)] if parts else []), table[Role.LAST_NAME]]
    return _named(reduce(lambda one, other: (one + " " + other).str.strip(), parts))


def _named(names: pd.Series) -> pd.Series:
    return substituted(names, f"^({NO_NAME})( ({NO_NAME}))?$", "")


def _first_of(*choices: pd.Series) -> pd.Series:
    found = choices[0]
    for choice in choices[1:]:
        if not (blank := found == "").any():
            break
        found = choice if blank.all() else found.mask(blank, choice)
    return found


def _sound_ids(ids: pd.Series, names: pd.Series, classes: pd.Series, notes: list[str]) -> pd.Series:
    """Without those that a spreadsheet has rounded, or that different names in a class share."""
    texts = ids.tolist()
    unsound = [text for text in texts if "+" in text and re.fullmatch(ROUNDED_ID, text)]
    if len(set(map(str.casefold, texts))) < len(texts):
        holders: dict[tuple[str, str], dict[str, str]] = {}
        for text, group, name in zip(texts, classes.tolist(), names.tolist(), strict=True):
            if text:
                holders.setdefault((text.casefold(), group), {})[name] = text
        for (text, _), held in holders.items():
            if not all(could_be_one(*pair, text) for pair in combinations(held, 2)):
                unsound += held.values()
    if not unsound:
        return ids
    notes.append(
        "Told students apart without these ids, which are rounded or are shared by different "
        f"names: {listing(map(quoted, dict.fromkeys(unsound)))}."
    )
    return ids.mask(ids.isin(unsound), "")


def _refuse_rounded(given: pd.Series, rows: Ints) -> None:
    if (rounded := given.str.fullmatch(ROUNDED_ID)).any():
        raise GradebookError(
            f"In row {rows[rounded.idxmax()] + 1}, a spreadsheet has rounded the id "
            f"{quoted(given[rounded.idxmax()])}, so it may stand for several students. Export the "
            "file again without opening it, or add a column of names."
        )


def _namesakes_apart(
    people: pd.DataFrame, occasion: np.ndarray, rows: Ints, typed: bool, notes: list[str]
) -> pd.Series:
    """A repeated name is a namesake. A repeated id is a further attempt, or if typed a mistake."""
    if (student := people["student"]).is_unique:
        return student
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
