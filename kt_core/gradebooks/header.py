"""Find a sheet's header row, the format that it belongs to, and who and what each row is about."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile

import numpy as np

from kt_core.data.memo import memoized_property
from kt_core.gradebooks.cells import Sheet, column_letter
from kt_core.gradebooks.clues import CLASSES, GRADE, facet_of, names_a_question
from kt_core.gradebooks.errors import GradebookError, LayoutNeeded, quoted
from kt_core.gradebooks.formats import (
    CLASSROOM,
    FORMATS,
    FORMS_SHEET,
    HAND_KEPT,
    MATRIX,
    ROW_PER_ANSWER,
    ROW_PER_STUDENT,
    Format,
)
from kt_core.gradebooks.labels import IDENTITY, SCORES, Role, label_words, role_of
from kt_core.gradebooks.marks import parse_mark
from kt_core.gradebooks.options import ChosenRoles
from kt_core.wording import listing

LIKE_A_DATE = re.compile(r"\d{4}|\d\D+\d+\D+\d|\d:\d\d")
SURELY_A_TIME = r"20\d\d-\d\d-\d\d.*|1[2-9]\d{8}(\d{3})*(\.\d+)?"
"""An ISO date or a Unix time."""

PER_ROW = (*IDENTITY, Role.TIME, Role.ASSESSMENT, Role.VARIANT)
"""What a column can say of a row, where the row is a student."""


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

    def titled(self, title: str) -> list[int]:
        """The columns with this title, in any letter case."""
        return self._by_title.get(title.casefold(), [])

    @memoized_property
    def _by_title(self) -> dict[str, list[int]]:
        columns: dict[str, list[int]] = {}
        for column, title in enumerate(self.titles):
            columns.setdefault(title.casefold(), []).append(column)
        return columns

    def find(self, pattern: str) -> int | None:
        return next(iter(self.all_matching(pattern)), None)

    def columns_to_read(self) -> set[int]:
        """Those that say something about each row, or may give its class."""
        format_ = self.format
        titles = (format_.sort_by, format_.concept_ids, format_.item_prefix, *format_.drop_rows)
        words = map(label_words, self.titles)
        return {
            *(at for found in self.roles.values() for at in found),
            *(at for title in titles for at in self.all_matching(title)),
            *(at for at, own in enumerate(words) if any(p.fullmatch(own) for p in CLASSES)),
        }

    def sample(self, column: int) -> list[str]:
        """The first few cells of a column that are not blank."""
        return [row[column] for row in self.sheet.top[self.row + 1 :] if row[column]]


def exported_header(sheet: Sheet, chosen: ChosenRoles) -> Header | None:
    """The header of a known system's export, if the sheet is one."""
    for row, titles in enumerate(sheet.top[:10]):
        distinct = set(titles)
        for format_ in FORMATS:
            if _fits(format_, titles, distinct, sheet.top[:row]):
                header, own = _with_roles(Header(sheet, row, format_)), chosen.in_row(titles)
                if header.score_role:
                    changed = _with_chosen(header, own)
                    return changed if changed.score_role and Role.ITEM in changed.roles else None
                if Role.ITEM not in own.values():
                    return _with_chosen(header, own, only=PER_ROW)
    return None


def hand_kept_header(sheet: Sheet, chosen: ChosenRoles) -> Header:
    filled = [row for row, cells in enumerate(sheet.top) if any(cells)]
    if not filled:
        raise GradebookError("The file is empty. Choose the one that holds the marks.")
    named = [
        row
        for row in filled
        if any(role in IDENTITY for role in chosen.in_row(sheet.top[row]).values())
    ]
    for row in named or filled:
        titled = Header(sheet, row, ROW_PER_STUDENT, labelled_columns(sheet.top[row]))
        if header := _as_header(titled, chosen.in_row(sheet.top[row])):
            return header
    if header := _as_corner(sheet, filled) or _as_matrix(sheet, filled):
        return _with_chosen(header, chosen.in_row(header.titles), only=PER_ROW)
    raise LayoutNeeded(
        "No column of students with marks beside it was found. Head the names “Student” or “Name”, "
        "as in the template, or say what each column holds."
    )


def labelled_columns(titles: list[str]) -> dict[Role, list[int]]:
    """The columns with each of the usual labels. A concept's name is preferred to its id."""
    roles: dict[Role, list[int]] = {}
    for column, title in enumerate(titles):
        if role := role_of(title):
            roles.setdefault(role, []).append(column)
    for role in {Role.CONCEPTS, Role.TOPICS} & roles.keys():
        names = [at for at in roles[role] if not titles[at].lower().endswith("id")]
        roles[role] = names or roles[role]
    if Role.TOPICS in roles and Role.CONCEPTS not in roles:
        roles[Role.CONCEPTS] = roles.pop(Role.TOPICS)
    return roles


def _fits(format_: Format, titles: list[str], distinct: set[str], above: list[list[str]]) -> bool:
    if format_.above and not any(cells[0].casefold() == format_.above for cells in above):
        return False
    if not all(any(map(pattern.fullmatch, distinct)) for pattern in format_.signature_patterns):
        return False
    # Titles that any markbook might have prove nothing until they stand in the export's order.
    return not format_.around[1] or bool(re.search(format_.marks, "\n".join(titles[3:]), re.I))


def _with_chosen(
    header: Header, chosen: dict[int, Role], only: Collection[Role] = tuple(Role)
) -> Header:
    """A chosen role displaces the columns that had it by their titles."""
    given = {column: role for column, role in chosen.items() if role in only}
    displaced = {*given.values(), *(SCORES if set(SCORES) & set(given.values()) else ())}
    roles = {
        role: kept
        for role, columns in header.roles.items()
        if role not in displaced and (kept := [at for at in columns if at not in chosen])
    }
    for column, role in given.items():
        roles.setdefault(role, []).append(column)
    return replace(header, roles=roles)


def _as_header(titled: Header, chosen: dict[int, Role]) -> Header | None:
    """Settles the layout that a row heads, if it heads one."""
    header = _with_chosen(titled, chosen)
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
        roles[Role.POINTS].sort(key=lambda at: facet_of(header.titles[at]).role == Role.POINTS)
        roles[Role.MARK] = [roles[Role.POINTS].pop(0)]
    described = {Role.CONCEPTS, Role.TOPICS, Role.POINTS} & set(labels)
    if not described and (long := _as_long(header, people, worded)):
        return long
    if not people or _is_title_line(header):
        return None

    # Time and Data are topics too, so their cells decide.
    dates = [at for at in roles.get(Role.TIME, []) if _mostly(header, at, LIKE_A_DATE.search)]
    per_row = {Role.TIME: dates, Role.VARIANT: roles.get(Role.VARIANT, [])[:1]}
    per_row[Role.ASSESSMENT] = roles[Role.ASSESSMENT][:1] if Role.ASSESSMENT in worded else []
    total = header.find(FORMS_SHEET.marks)
    is_form = dates == [0] and total and all(" / " in cell for cell in header.sample(total))
    per_row = {role: columns for role, columns in per_row.items() if columns}
    return Header(sheet, row, FORMS_SHEET if is_form else ROW_PER_STUDENT, people | per_row)


def _is_title_line(header: Header) -> bool:
    """ "Name, Ms Roy" is a title if another header follows before any marks do."""
    top = header.sheet.top
    unmarked = takewhile(
        lambda cells: not any(parse_mark(cell).mark >= 0 for cell in cells), top[header.row + 1 :]
    )
    again = any(role_of(cells[0]) in IDENTITY for cells in unmarked if cells != header.titles)
    return again or max(sum(map(bool, cells)) for cells in top[: header.row + 1]) < 2


def _as_long(header: Header, people: dict[Role, list[int]], worded: set[Role]) -> Header | None:
    """The header of a table with a row per answer. `worded` are the roles whose cells are words."""
    roles, titles = header.roles, header.titles
    questions = [title for title in titles if names_a_question(facet_of(title).stem)]
    if Role.ITEM not in roles and max(len(questions), len(roles.get(Role.MARK, []))) > 1:
        return None
    # Without a column of questions, each row is a mark for its assessment, or else its concept.
    who = [header.sample(columns[0]) for columns in people.values()]
    repeated = all(len(set(cells)) < len(cells) for cells in who)
    is_log = repeated or header.find("(is.?)?correct") is not None
    stand_ins = {Role.ITEM, *worded, *([Role.CONCEPTS] if is_log else [])} & roles.keys()
    item = next((r for r in (Role.ITEM, Role.ASSESSMENT, Role.CONCEPTS) if r in stand_ins), None)
    if people and header.score_role and item:
        for role in (*SCORES, Role.POINTS, Role.STUDENT, Role.CONCEPTS):
            if len(twins := roles.get(role, [])) > 1:
                raise LayoutNeeded(
                    f"Columns {listing(map(column_letter, twins))} are all headed like "
                    f"{quoted(titles[twins[0]])}. Remove or rename all but one."
                )
        unused = {Role.KEY, *SCORES} - {header.score_role}
        firsts = {role: columns[:1] for role, columns in roles.items() if role not in unused}
        firsts[Role.TIME] = _times_of_answers(header)
        return Header(header.sheet, header.row, ROW_PER_ANSWER, firsts | {Role.ITEM: firsts[item]})

    named = {"student": people, "item": Role.ITEM in roles, "score": header.score_role}
    missing = [name for name, present in named.items() if not present]
    if len(missing) == 1 and Role.ITEM in roles:
        raise LayoutNeeded(
            f"Row {header.row + 1} heads a table with a row per answer, but it has no column "
            f"called {quoted(missing[0])}. It needs student, item and score; it has "
            f"{listing(map(quoted, filter(None, titles)), most=10)}."
        )
    is_work = item in (Role.ITEM, Role.ASSESSMENT)
    if is_work and not people and {Role.CONCEPTS, Role.POINTS} & roles.keys():
        raise GradebookError(
            f"In row {header.row + 1}, the students seem to run across and the work down. Copy "
            "the table, paste it transposed, and use that."
        )
    return None


def _times_of_answers(header: Header) -> list[int]:
    """A "time" may be how long an answer took, and a "created at" has to show that it is a date."""
    all_are = partial(_all_are, header)

    def is_duration(at: int) -> bool:
        is_number = all_are(at, r"\d{1,7}(\.\d+)?") and not all_are(at, r"4\d{4}(\.\d+)?")
        return all_are(at, "0") or (is_number and header.titles[at].casefold() == "time")

    titled = [at for at in header.roles.get(Role.TIME, []) if not is_duration(at)]
    likely = header.all_matching(r"(?!.*(birth|export|download)).*(time|date|stamp|ed.?(at|on))|ts")
    return titled or [at for at in likely if all_are(at, SURELY_A_TIME)][:1]


def _as_corner(sheet: Sheet, filled: list[int]) -> Header | None:
    """Markbooks often leave the corner above the names empty, or write "Question" there."""
    left = min(next(at for at, cell in enumerate(sheet.top[row]) if cell) for row in filled)
    tables = [row for row in filled if any(sheet.top[row][left + 1 :])]
    labelled = [row for row in tables if role_of(sheet.top[row][left]) == Role.ITEM]
    if not (corner := labelled or [row for row in tables[:1] if not sheet.top[row][left]]):
        return None
    header = Header(sheet, corner[0], ROW_PER_STUDENT)
    untitled = takewhile(lambda at: at == left or not header.titles[at], range(left, sheet.width))
    names = [at for at in untitled if _mostly(header, at, re.compile(r"\D\D+").fullmatch)]
    if len(names) > 1:
        return replace(header, roles={Role.FIRST_NAME: names[:1], Role.LAST_NAME: names[1:2]})
    return replace(header, roles={Role.STUDENT: names or [left]})


def _as_matrix(sheet: Sheet, filled: list[int]) -> Header | None:
    """Most columns hold only 0 and 1. A first column that never repeats holds the students."""
    binary = np.array([list(map(_is_binary, sheet.top[row])) for row in filled])
    starts = (n for n in range(len(filled) - 1) if 2 * binary[n:].all(axis=0).sum() > sheet.width)
    if sheet.width < 2 or (start := next(starts, None)) is None:
        return None
    if start == 0 and binary.all():
        raise GradebookError(
            "This matrix of 0 and 1 has no titles. Add a first row that names each question, and "
            "a column of the students’ names if you have them."
        )
    header = Header(sheet, filled[max(start - 1, 0)], MATRIX)
    samples = [header.sample(at) for at in range(sheet.width)]
    titled = all(title or not cells for title, cells in zip(header.titles, samples, strict=True))
    if not titled or not any(samples) or not {"0", "1"}.isdisjoint(header.titles[1:]):
        return None
    if start > 1 and all(sheet.top[filled[start - 2]][1:]):
        return None  # There are two rows of titles, and either may name the questions.
    if binary[start:, 0].all():
        return header
    is_named = len(set(samples[0])) == len(filled) - start
    return replace(header, roles={Role.STUDENT: [0]}) if is_named else None


def _is_binary(cell: str) -> bool:
    """0, 1 or no mark."""
    mark = parse_mark(cell)
    return not mark.unreadable and not mark.mark * (mark.mark - 1) > 0


def _with_roles(header: Header) -> Header:
    """An export's header, with the columns that its format or the usual labels give a role."""
    format_, titles = header.format, header.titles
    roles: dict[Role, list[int]] = {}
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
            roles[role] = [at for at in lead if _all_are(header, at, pattern)][-1:]
    has_name = any(roles.get(role) for role in (Role.STUDENT, Role.NAME, Role.LAST_NAME))
    if not has_name and roles.get(Role.ID) == [1] and not has_score:
        roles[Role.NAME] = [0]
    return replace(header, roles=roles)


def _all_are(header: Header, column: int, pattern: str) -> bool:
    cells = header.sample(column)
    return bool(cells) and all(re.fullmatch(pattern, cell) for cell in cells)


def _mostly(header: Header, column: int, test: Callable[[str], object]) -> bool:
    cells = header.sample(column)
    return 2 * sum(n for cell, n in Counter(cells).items() if test(cell)) > len(cells)


def _is_word(cell: str) -> bool:
    return parse_mark(cell).unreadable and not GRADE.fullmatch(cell.lower())


def _matching(titles: list[str], pattern: str) -> list[int]:
    compiled = re.compile(pattern, re.IGNORECASE)
    return [column for column, title in enumerate(titles) if compiled.fullmatch(title)]
