"""Sort a sheet's rows: those that hold a student's marks, those that describe columns, the rest."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.arrays import Flags, Ints
from kt_core.gradebooks.errors import GradebookError, quoted
from kt_core.gradebooks.header import Header
from kt_core.gradebooks.labels import IDENTITY, Role, is_summary_row, plain, role_of
from kt_core.gradebooks.marks import parse_mark
from kt_core.gradebooks.titles import QUESTION_NUMBER, split_maximum
from kt_core.wording import count, listing

DESCRIBING = (Role.CONCEPTS, Role.POINTS, Role.TIME, Role.ASSESSMENT, Role.ITEM)
NAMES = (Role.STUDENT, Role.NAME, Role.FIRST_NAME, Role.LAST_NAME)
MAXIMA_ABOVE = r"marks|points value|total (marks|points)|.*\b(possible|available|out of)\b.*"
"""Further labels that mean the marks available, but only above the students."""
TEST_STUDENT = (
    r"student test|test ?student|(de )?prueba estudiante( de)?|estudiante (de )?prueba|"
    r"test etudiant|etudiant test|test ?kursteilnehmer\w*"
)
MOST_COMPARED = 2000


class Rows(NamedTuple):
    body: Ints
    described: dict[Role, int]
    """The row that gives each column's concept, marks available and so on."""


def sort_rows(header: Header, notes: list[str]) -> Rows:
    keep = np.arange(header.sheet.height) > header.row
    keep &= ~_repeats_of_header(header, keep)
    for title, pattern in header.format.drop_rows.items():
        if (at := header.find(title)) is not None:
            column = header.sheet.column(at)
            if len(dropped := np.flatnonzero(keep & column.matches(pattern))):
                keep[dropped] = False
                notes.append(
                    f"Left out {count(len(dropped), 'row')} of test or summary data, such as row "
                    f"{dropped[0] + 1}, where {quoted(title)} is {quoted(column.at(dropped[0]))}."
                )
    described, skipped = (
        ({}, _totals(header, keep)) if header.score_role else _labelled(header, keep, notes)
    )
    keep[[*described.values(), *skipped]] = False
    if named := [f"{row + 1} ({label})" for row, label in skipped.items() if label]:
        notes.append(f"Left out these rows, which are not students: {listing(named)}.")
    return Rows(np.flatnonzero(keep), described)


def _repeats_of_header(header: Header, keep: Flags) -> Flags:
    """Pasting files together repeats the header."""
    repeats = keep.copy()
    telling = [at[0] for at in header.roles.values() if at and header.titles[at[0]]]
    for at in telling[:2]:
        repeats &= header.sheet.column(at).matches(re.escape(header.titles[at]))
    rows = np.flatnonzero(repeats & bool(telling))
    for row, cells in zip(rows, header.sheet.rows(rows), strict=True):
        if [cell.casefold() for cell in cells] != [title.casefold() for title in header.titles]:
            raise GradebookError(
                f"Row {row + 1} starts a second table, with other titles. Put it in a file or on "
                "a sheet of its own."
            )
    return repeats & bool(telling)


def _totals(header: Header, keep: Flags) -> dict[int, str]:
    """With a row per answer, totals are the rows that have a label and no question."""
    no_item = np.all([header.sheet.column(at).blank for at in header.roles[Role.ITEM]], axis=0)
    rows = np.flatnonzero(keep & no_item)[:MOST_COMPARED]
    labels = (next(filter(is_summary_row, cells), "") for cells in header.sheet.rows(rows))
    return {row: label for row, label in zip(rows.tolist(), labels, strict=True) if label}


def _labelled(
    header: Header, keep: Flags, notes: list[str]
) -> tuple[dict[Role, int], dict[int, str]]:
    """With a row per student: the rows that describe columns, and the labels of those to skip."""
    sheet, roles = header.sheet, header.roles
    people = sorted({at for role in IDENTITY for at in roles.get(role, [])})
    keys = [at for role in IDENTITY if role not in NAMES for at in roles.get(role, [])]
    rows = np.flatnonzero(keep)
    who = pd.DataFrame(
        {at: sheet.column(at)[rows].series() for at in people}, index=range(len(rows))
    )
    names = [
        " ".join(filter(None, name)) or " ".join(filter(None, key))
        for name, key in zip(who.drop(columns=keys).to_numpy(), who[keys].to_numpy(), strict=True)
    ]
    # An export gives every student an id or an email, so a lone cell without one is a label.
    keyless = (who[keys] == "").all(axis=1)
    stray = keyless & ((who != "").sum(axis=1) <= 1) & (not header.hand_kept and not keyless.all())
    suspect = stray.to_numpy() | np.array([_could_be_label(name) for name in names], dtype=bool)
    students = rows[~suspect]
    first_student = students[0] if len(students) else sheet.height

    described: dict[Role, int] = {}
    skipped: dict[int, str] = {}
    suspects = np.append(np.arange(header.row), rows[suspect])
    name_of = dict(zip(rows.tolist(), names, strict=True))
    strays = set(rows[stray].tolist())
    for row, cells in zip(suspects.tolist(), sheet.rows(suspects), strict=True):
        label = name_of.get(row) or next(filter(None, cells), "")
        above = row < first_student
        role = (
            _role_of_row(header, label, cells, people, above)
            if row > header.row
            else role_of(label)
        )
        if row in strays and header.format.points_row and Role.POINTS not in described and not role:
            role = Role.POINTS if any(parse_mark(cell).mark >= 0 for cell in cells) else None
        if plain(label) in ("max", "min") and row > header.row:
            titled = any(split_maximum(title)[1] for title in header.titles)
            heads = above and plain(label) == "max" and Role.POINTS not in described and not titled
            if not _is_extreme(header, row, students, plain(label), exact=not heads):
                continue  # It is a student's name.
            role = role if heads else None
            if heads:
                notes.append(f"Took row {row + 1} ({label}) as the marks available.")
        if role in DESCRIBING and role not in described:
            described[role] = row
        elif row < header.row:
            continue
        elif role in DESCRIBING and above:
            raise GradebookError(
                f"Rows {described[role] + 1} and {row + 1} are both labelled like {quoted(label)}. "
                "Remove or rename one."
            )
        elif not label or (row in strays and not name_of[row] and header.format.points_row):
            skipped[row] = ""
        elif (
            role in DESCRIBING
            or is_summary_row(label)
            or re.fullmatch(TEST_STUDENT, plain(label))
            or (row in strays and name_of[row] and not header.format.no_one and len(people) > 2)
        ):
            skipped[row] = label
    return described, skipped


def _could_be_label(name: str) -> bool:
    pattern = f"{MAXIMA_ABOVE}|{TEST_STUDENT}|"
    return (
        bool(re.fullmatch(pattern, plain(name)))
        or role_of(name) in DESCRIBING
        or is_summary_row(name)
    )


def _role_of_row(
    header: Header, label: str, cells: list[str], people: list[int], above: bool
) -> Role | None:
    if (role := role_of(label)) in DESCRIBING or not above or not label or not header.hand_kept:
        return role
    if re.fullmatch(MAXIMA_ABOVE, plain(label)):
        return Role.POINTS
    if any(cells[at] for at in people) or header.roles.get(Role.TIME):
        return None
    # A row with no label, right under the header, shows by its cells what it is.
    filled = [cell for cell in cells if cell]
    if all(re.fullmatch(r"/ ?[\d.,]+", cell) for cell in filled):
        return Role.POINTS
    if all(parse_mark(cell).unreadable for cell in filled):
        return Role.ITEM if all(re.fullmatch(QUESTION_NUMBER, c) for c in filled) else Role.CONCEPTS
    return None


def _is_extreme(header: Header, row: int, students: Ints, label: str, *, exact: bool) -> bool:
    """Does this row bound the students' marks, or if `exact` equal their best or worst?"""
    rows = header.sheet.rows(np.append(students[:MOST_COMPARED], row))
    marks = pd.DataFrame([[parse_mark(cell).mark for cell in cells] for cells in rows])
    own, extreme = marks.iloc[-1], marks.iloc[:-1].agg(label)
    both = own.notna() & extreme.notna()
    return bool(
        ((own == extreme) if exact else (own >= extreme))[both].all() and (both.any() or not exact)
    )
