"""Find a sheet's header row, the format that it belongs to, and what each column holds."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import takewhile

from kt_core.gradebooks.cells import Sheet, column_letter
from kt_core.gradebooks.errors import GradebookError, LayoutNeeded, quoted
from kt_core.gradebooks.formats import (
    CLASSROOM,
    FORMATS,
    FORMS_SHEET,
    HAND_KEPT,
    ROW_PER_ANSWER,
    ROW_PER_STUDENT,
    Format,
)
from kt_core.gradebooks.labels import IDENTITY, SCORES, Role, role_of
from kt_core.gradebooks.marks import parse_mark
from kt_core.wording import listing

LIKE_A_DATE = re.compile(r"\d{4}|\d\D+\d+\D+\d|\d:\d\d")

Columns = Mapping[str, str]
"""The teacher's own word on what some columns hold: title, and the name of a `Role`."""


@dataclass(frozen=True)
class Header:
    sheet: Sheet
    row: int
    format: Format
    roles: dict[Role, list[int]] = field(default_factory=dict)
    """The columns that say something about each row. A blank cell defers to the next column."""

    @property
    def titles(self) -> list[str]:
        return self.sheet.top[self.row]

    @property
    def score_role(self) -> Role | None:
        """None unless there is a row per answer."""
        return next((role for role in SCORES if self.roles.get(role)), None)

    @property
    def hand_kept(self) -> bool:
        return self.format in HAND_KEPT

    def all_matching(self, pattern: str) -> list[int]:
        return _matching(self.titles, pattern) if pattern else []

    def find(self, pattern: str) -> int | None:
        return next(iter(self.all_matching(pattern)), None)

    def sample(self, column: int) -> list[str]:
        """The first few cells of a column that are not blank."""
        return [row[column] for row in self.sheet.top[self.row + 1 :] if row[column]]


def exported_header(sheet: Sheet) -> Header | None:
    """The header of a known system's export, if the sheet is one."""
    for row, titles in enumerate(sheet.top[:10]):
        for format_ in FORMATS:
            if all(_matching(titles, pattern) for pattern in format_.signature):
                return _with_roles(Header(sheet, row, format_))
    return None


def hand_kept_header(sheet: Sheet, columns: Columns) -> Header:
    chosen = {title.casefold(): _role_named(name) for title, name in columns.items()}
    filled = [row for row, cells in enumerate(sheet.top) if any(cells)]
    if not filled:
        raise GradebookError("The file is empty. Choose the one that holds the marks.")
    for row in filled:
        titles = sheet.top[row]
        if chosen and not chosen.keys() & {title.casefold() for title in titles}:
            continue
        roles: dict[Role, list[int]] = {}
        for column, title in enumerate(titles):
            role = chosen.get(title.casefold()) or role_of(title)
            if role and (title.casefold() in chosen or role not in chosen.values()):
                roles.setdefault(role, []).append(column)
        if header := _as_header(Header(sheet, row, ROW_PER_STUDENT, roles)):
            return header

    # Markbooks often leave the corner above the names empty, or write "Question" there.
    left = min(next(at for at, cell in enumerate(sheet.top[row]) if cell) for row in filled)
    tables = [row for row in filled if any(sheet.top[row][left + 1 :])]
    labelled = [row for row in tables if role_of(sheet.top[row][left]) == Role.ITEM]
    if corner := labelled or [row for row in tables[:1] if not sheet.top[row][left]]:
        return Header(sheet, corner[0], ROW_PER_STUDENT, {Role.STUDENT: [left]})
    raise LayoutNeeded(
        "No column of students with marks beside it was found. Head the names “Student” or “Name”, "
        "as in the template, or say what each column holds."
    )


def _as_header(header: Header) -> Header | None:
    """Settles the layout that a row heads, if it heads one."""
    sheet, row, roles = header.sheet, header.row, header.roles
    people = {role: columns[:1] for role, columns in roles.items() if role in IDENTITY}
    labels = [role_of(cells[0]) for cells in sheet.top[row + 1 : row + 4]]
    if labels[:2] == [Role.TIME, Role.POINTS] and people.get(Role.EMAIL) == [2]:
        return Header(
            sheet, row, CLASSROOM, {Role.LAST_NAME: [0], Role.FIRST_NAME: [1], Role.EMAIL: [2]}
        )

    worded = {role for role, columns in roles.items() if _mostly(header, columns[0], _is_word)}
    if len(roles.get(Role.POINTS, [])) == 2 and not header.score_role:
        # "Points" beside "Max points" are those gained.
        roles[Role.MARK] = [roles[Role.POINTS].pop(0)]
    described = {Role.CONCEPTS, Role.POINTS} & set(labels)
    if not described and (long := _as_long(header, bool(people), worded)):
        return long
    # "Name, Ms Roy" is a title if another header follows before any marks do.
    filled = [sum(map(bool, cells)) for cells in sheet.top]
    unmarked = takewhile(
        lambda cells: not any(parse_mark(c).mark >= 0 for c in cells), sheet.top[row + 1 :]
    )
    again = any(role_of(cells[0]) in IDENTITY for cells in unmarked if cells != header.titles)
    if not people or max(filled[: row + 1]) < 2 or again:
        return None

    # Time and Data are topics too, so their cells decide.
    dates = [at for at in roles.get(Role.TIME, []) if _mostly(header, at, LIKE_A_DATE.search)]
    per_row = {Role.TIME: dates, Role.IGNORE: roles.get(Role.IGNORE, [])}
    per_row[Role.ASSESSMENT] = roles[Role.ASSESSMENT][:1] if Role.ASSESSMENT in worded else []
    total = header.find(FORMS_SHEET.marks)
    is_form = dates == [0] and total and all(" / " in cell for cell in header.sample(total))
    per_row = {role: columns for role, columns in per_row.items() if columns}
    return Header(sheet, row, FORMS_SHEET if is_form else ROW_PER_STUDENT, people | per_row)


def _as_long(header: Header, has_student: bool, worded: set[Role]) -> Header | None:
    roles, titles = header.roles, header.titles
    has_item = Role.ITEM in roles or Role.ASSESSMENT in worded
    if has_student and header.score_role and has_item:
        for role in (*SCORES, Role.POINTS, Role.STUDENT, Role.CONCEPTS):
            if len(twins := roles.get(role, [])) > 1:
                raise LayoutNeeded(
                    f"Columns {listing(map(column_letter, twins))} are all headed like "
                    f"{quoted(titles[twins[0]])}. Remove or rename all but one."
                )
        firsts = {role: at if role == Role.TIME else at[:1] for role, at in roles.items()}
        firsts.setdefault(Role.ITEM, firsts.get(Role.ASSESSMENT, []))
        return Header(header.sheet, header.row, ROW_PER_ANSWER, firsts)

    named = {"student": has_student, "item": Role.ITEM in roles, "score": header.score_role}
    missing = [name for name, present in named.items() if not present]
    if len(missing) == 1 and (Role.ITEM in roles or Role.CONCEPTS in worded):
        raise LayoutNeeded(
            f"Row {header.row + 1} heads a table with a row per answer, but it has no column "
            f"called {quoted(missing[0])}. It needs student, item and score; it has "
            f"{listing(map(quoted, filter(None, titles)), most=10)}."
        )
    if has_item and not has_student and {Role.CONCEPTS, Role.POINTS} & roles.keys():
        raise GradebookError(
            f"In row {header.row + 1}, the students seem to run across and the work down. Copy "
            "the table, paste it transposed, and use that."
        )
    return None


def _with_roles(header: Header) -> Header:
    format_, titles, roles = header.format, header.titles, header.roles
    has_score = any(role in SCORES for role in format_.columns)
    usual = (*IDENTITY, Role.ASSESSMENT, Role.POINTS) if has_score else IDENTITY
    for column, title in enumerate(titles):
        if (role := role_of(title)) in usual:
            roles.setdefault(role, [column])
    for role, choices in format_.columns.items():
        roles[role] = []
        for choice in choices if isinstance(choices, tuple) else (choices,):
            found = [choice] if isinstance(choice, int) else _matching(titles, choice)
            roles[role] += [at for at in found if at < len(titles) and at not in roles[role]][:1]

    # In a language that the labels do not cover, the cells show what a column holds.
    lead = range(min(len(titles), 10))
    for role, pattern in ((Role.EMAIL, r"\S+@\S+"), (Role.TIME, r".*\b20\d\d\b.*\d:\d\d.*|-")):
        if not roles.get(role) and (role == Role.EMAIL or format_.one_quiz):
            like = [
                at
                for at in lead
                if header.sample(at)
                and all(re.fullmatch(pattern, cell) for cell in header.sample(at))
            ]
            roles[role] = like[-1:]
    has_name = any(roles.get(role) for role in (Role.STUDENT, Role.NAME, Role.LAST_NAME))
    if not has_name and roles.get(Role.ID) == [1] and not has_score:
        roles[Role.NAME] = [0]
    return header


def _mostly(header: Header, column: int, test: Callable[[str], object]) -> bool:
    cells = header.sample(column)
    return 2 * sum(bool(test(cell)) for cell in cells) > len(cells)


def _is_word(cell: str) -> bool:
    return parse_mark(cell).unreadable


def _matching(titles: list[str], pattern: str) -> list[int]:
    compiled = re.compile(pattern, re.IGNORECASE)
    return [column for column, title in enumerate(titles) if compiled.fullmatch(title)]


def _role_named(name: str) -> Role:
    if name not in tuple(Role):
        raise GradebookError(f"A column cannot hold {quoted(name)}. Choose from {', '.join(Role)}.")
    return Role(name)
