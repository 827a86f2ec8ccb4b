"""Sort a sheet's rows: those that hold a student's marks, those that describe columns, the rest."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.arrays import Flags, Ints
from kt_core.gradebooks.errors import GradebookError, quoted
from kt_core.gradebooks.header import Header
from kt_core.gradebooks.labels import IDENTITY, Role, is_summary_row, role_of
from kt_core.gradebooks.marks import parse_mark
from kt_core.wording import count, listing

DESCRIBING = (Role.CONCEPTS, Role.POINTS, Role.TIME, Role.ASSESSMENT, Role.ITEM)
MOST_LABEL_ROWS = 1000


class Rows(NamedTuple):
    body: Ints
    described: dict[Role, int]
    """The row that gives each column's concept, marks available and so on."""


def sort_rows(header: Header, notes: list[str]) -> Rows:
    sheet = header.sheet
    keep = np.arange(sheet.height) > header.row
    # Pasting files together repeats the header.
    telling = [at[0] for role, at in header.roles.items() if at and header.titles[at[0]]][:3]
    if telling:
        keep &= ~np.all(
            [sheet.column(at).each(lambda v, at=at: v == header.titles[at]) for at in telling],
            axis=0,
        )
    for title, pattern in header.format.drop_rows.items():
        if (column := header.find(title)) is not None:
            dropped = keep & sheet.column(column).matches(pattern)
            if dropped.any():
                keep &= ~dropped
                first = int(dropped.argmax())
                notes.append(
                    f"Left out {count(dropped.sum(), 'row')} of test, practice or summary data, such "
                    f"as row {first + 1}, where {quoted(title)} is {quoted(sheet.column(column).at(first))}."
                )
    described = _set_aside_labelled(header, keep, notes)
    return Rows(np.flatnonzero(keep), described)


def _set_aside_labelled(header: Header, keep: Flags, notes: list[str]) -> dict[Role, int]:
    """Takes the rows that start with a label, and not with a student, out of `keep`."""
    sheet, wide = header.sheet, header.score_role is None
    people = sorted({at for role in IDENTITY for at in header.roles.get(role, [])})
    if wide:
        # A student fills several of these columns where the file has them. A label fills one.
        parts = sum((~sheet.column(at).blank for at in people), np.zeros(sheet.height, int))
        suspect = keep & (parts <= 1)
        if len(people) == 1:
            suspect &= sheet.column(people[0]).each(lambda names: names.map(_could_be_label))
        suspect[: header.row] = True
    else:
        suspect = keep & np.all([sheet.column(at).blank for at in header.roles[Role.ITEM]], axis=0)

    described: dict[Role, int] = {}
    skipped: list[str] = []
    suspects = np.flatnonzero(suspect)
    students = keep & ~suspect
    for row, cells in zip(suspects.tolist(), sheet.rows(suspects), strict=True):
        label, *rest = [cell for cell in (*(cells[at] for at in people), *cells) if cell] or [""]
        role = role_of(label) if wide else None
        below_students = bool(students[:row].any()) if role or not label else False
        has_id = any(cells[at] for at in header.roles.get(Role.ID, []))
        if wide and header.format.points_row and not has_id and Role.ID in header.roles:
            numbers = any(parse_mark(cell).mark >= 0 for cell in rest)
            role = Role.POINTS if numbers and Role.POINTS not in described else role
        is_max = bool(re.fullmatch(r"(?i)max(imum)?\W*", label))
        if role in DESCRIBING and role not in described and not (is_max and below_students):
            described[role] = row
        elif not label or row < header.row:
            pass
        elif is_max and not _tops_every_column(header, row, students):
            students[row] = True
        elif role in DESCRIBING and not below_students:
            raise GradebookError(
                f"Rows {described[role] + 1} and {row + 1} are both labelled like {quoted(label)}. "
                "Remove or rename one."
            )
        elif role in DESCRIBING or any(map(is_summary_row, [label, *(cells[at] for at in people)])):
            skipped.append(f"{row + 1} ({label})")
        elif header.format.points_row and not has_id and not cells[0]:
            pass
        else:
            students[row] = True
    if skipped:
        notes.append(f"Left out these rows, which are not students: {listing(skipped)}.")
    keep &= students
    return described


def _could_be_label(name: str) -> bool:
    return not name or role_of(name) in DESCRIBING or is_summary_row(name)


def _tops_every_column(header: Header, row: int, students: Flags) -> bool:
    """Tells a row of the best marks from a student called Max."""
    rows = header.sheet.rows(np.append(np.flatnonzero(students)[:MOST_LABEL_ROWS], row))
    marks = pd.DataFrame([[parse_mark(cell).mark for cell in cells] for cells in rows])
    return not (marks.iloc[-1] < marks.max()).any() and not students[row:].any()
