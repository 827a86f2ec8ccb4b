"""Sort a sheet's rows: those that hold a student's marks, those that describe columns, the rest."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.data.arrays import Flags, Ints
from kt_core.gradebooks.cells import TOP_ROWS
from kt_core.gradebooks.clues import CLASSES, SUMMARY, SUMMARY_ROW, is_summary_row
from kt_core.gradebooks.errors import GradebookError, quoted
from kt_core.gradebooks.header import Header
from kt_core.gradebooks.labels import IDENTITY, NAMES, Role, plain, role_of
from kt_core.gradebooks.marks import OPTION, parse_mark
from kt_core.gradebooks.names import NO_ID, NO_NAME
from kt_core.gradebooks.texts import Texts
from kt_core.gradebooks.titles import QUESTION_NUMBER, split_maximum
from kt_core.wording import count

DESCRIBING = (
    *(Role.CONCEPTS, Role.TOPICS, Role.POINTS, Role.TIME),
    *(Role.ASSESSMENT, Role.ITEM, Role.KEY),
)
MAXIMA_ABOVE = (
    r"marks|points? value|perfect score|total (marks|points)|.*\b(possible|available|out of)\b.*"
)
"""Further labels that mean the marks available, but only above the students."""
TEST_STUDENT = (
    r"student test|test ?student|(de )?prueba estudiante( de)?|estudiante (de )?prueba|"
    r"test etudiant|etudiant test|test ?kursteilnehmer\w*"
)
ROW_LABEL = re.compile(
    "|".join((MAXIMA_ABOVE, TEST_STUDENT, "correct|answer|", SUMMARY.pattern, SUMMARY_ROW.pattern))
)
"""With the labels of `DESCRIBING`, all that may stand in place of a student's name."""
MOST_COMPARED = 2000


@dataclass
class Rows:
    body: Ints
    described: dict[Role, int] = field(default_factory=dict)
    """The row that gives each column's concept, marks available and so on."""
    facts: dict[Role, str] = field(default_factory=dict)
    """What lines such as "Points possible: 20" say of the whole sheet."""


class Suspect(NamedTuple):
    """A row under the header that may not be a student's."""

    row: int
    cells: list[str]
    name: str
    """What stands where a student's name or id would."""
    above: bool
    """It comes before the first student."""
    keyless: bool
    """An export gave it no id or email, though it gives the students one."""

    @property
    def label(self) -> str:
        return self.name or next(filter(None, self.cells), "")


def sort_rows(header: Header, notes: list[str]) -> Rows:
    keep = np.arange(header.sheet.height) > header.row
    keep &= ~_repeats_of_header(header, keep)
    _drop_by_format(header, keep, notes)
    rows = Rows(np.flatnonzero(keep))
    if header.score_role:
        skipped = _totals(header, keep)
    else:
        _read_preamble(header, rows)
        skipped = _read_suspects(header, rows, notes)
    keep[[*rows.described.values(), *skipped]] = False
    if named := [f"{row + 1} ({label})" for row, label in skipped.items() if label]:
        notes.append(f"Left out these rows, which are not students: {', '.join(named)}.")
    if hidden := sorted(
        row for row in header.sheet.formatting.hidden_rows if keep[row : row + 1].any()
    ):
        keep[hidden] = False
        notes.append(
            f"Left out {count(len(hidden), 'hidden row')}, starting with row {hidden[0] + 1}. "
            "Unhide any that should count."
        )
    rows.body = np.flatnonzero(keep)
    return rows


def _drop_by_format(header: Header, keep: Flags, notes: list[str]) -> None:
    for title, pattern in header.format.drop_rows.items():
        if (at := header.find(title)) is not None:
            column = header.sheet.column(at)
            if len(dropped := np.flatnonzero(keep & column.matches(pattern))):
                keep[dropped] = False
                notes.append(
                    f"Left out {count(len(dropped), 'row')} of test or summary data, such as row "
                    f"{dropped[0] + 1}, where {quoted(title)} is {quoted(column.at(dropped[0]))}."
                )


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


def _read_preamble(header: Header, rows: Rows) -> None:
    """A labelled line above the header describes each column, or has one value for the sheet."""
    last_name = max(_identity_columns(header), default=-1)
    for row, cells in enumerate(header.sheet.top[: header.row]):
        filled = [(at, cell) for at, cell in enumerate(cells) if cell]
        if not filled:
            continue
        label, colon, value = filled[0][1].partition(":")
        if len(filled) > 1 and filled[1][0] <= last_name and (colon or len(filled) == 2):
            value = filled[1][1]
        elif len(filled) > 1:
            value = ""
        role = role_of(label)
        if (
            re.fullmatch(MAXIMA_ABOVE, plain(label))
            and parse_mark(value.strip() or filled[-1][1]).mark > 0
        ):
            role = Role.POINTS
        if not (value := value.strip()):
            if role in DESCRIBING and len(filled) > 1:
                rows.described.setdefault(role, row)
        elif role in DESCRIBING:
            rows.facts.setdefault(role, value)
        elif CLASSES[0].fullmatch(plain(label)):
            rows.facts.setdefault(Role.CLASS, value)
        elif plain(label) == "score type" and plain(value).startswith("percent"):
            rows.facts[Role.PERCENT] = value


def _read_suspects(header: Header, rows: Rows, notes: list[str]) -> dict[int, str]:
    """Adds the rows that describe columns to `rows`, and gives the labels of those to skip."""
    suspects, students = _suspects(header, rows.body)
    described, skipped = rows.described, _closing_average(header, students)
    for suspect in suspects:
        role = _role_of_row(header, suspect, students, described)
        if role in DESCRIBING and role not in described:
            described[role] = suspect.row
            if role == Role.POINTS and header.hand_kept and _is_inferred(suspect):
                notes.append(f"Took row {suspect.row + 1} as the marks available.")
        elif role in DESCRIBING and (suspect.above or role == Role.KEY):
            raise GradebookError(
                f"Rows {described[role] + 1} and {suspect.row + 1} are both labelled like "
                f"{quoted(suspect.label)}. Remove or rename one."
            )
        elif role:
            skipped[suspect.row] = suspect.label * (role != Role.IGNORE)
    if Role.TOPICS in described and Role.CONCEPTS not in described:
        described[Role.CONCEPTS] = described.pop(Role.TOPICS)
    return skipped


def _closing_average(header: Header, students: Ints) -> dict[int, str]:
    """The last row, whatever it is called, if it has each column's mean."""

    def fine(cells: list[str]) -> int:
        return sum(parse_mark(cell).mark % 0.5 > 0 for cell in cells)

    if len(students) < 4:
        return {}
    before, last = header.sheet.rows(students[-2:])
    if fine(last) < fine(before) + 2:
        return {}
    own, means = _beside_students(header, last, students[:-1], "mean")
    is_mean = np.allclose(own, means, rtol=0, atol=0.051)
    return {int(students[-1]): next(filter(None, last))} if is_mean else {}


def _is_inferred(suspect: Suspect) -> bool:
    return plain(suspect.label) == "max" or parse_mark(suspect.label).mark >= 0


def _suspects(header: Header, body: Ints) -> tuple[list[Suspect], Ints]:
    """The rows whose name is missing or reads like a label, and the rest."""
    if not (people := _identity_columns(header)):
        return [], body
    keys = sorted({at for r in IDENTITY if r not in NAMES for at in header.roles.get(r, [])})
    cells = {at: _present(header.sheet.column(at)[body], at in keys) for at in people}
    keyed = np.zeros(len(body), dtype=bool)
    for at in keys:
        keyed |= cells[at] != ""
    filled = np.sum([column != "" for column in cells.values()], axis=0)
    keyless = ~keyed & (filled <= 1) & (not header.hand_kept and keyed.any())

    def joined(columns: list[int]) -> list[str]:
        texts = zip(*(cells[at].tolist() for at in columns), strict=True)
        return [" ".join(filter(None, row)) for row in texts] or [""] * len(body)

    pairs = zip(joined([at for at in people if at not in keys]), joined(keys), strict=True)
    names = [name or key for name, key in pairs]
    suspect = keyless | np.array([_could_be_label(name) for name in names], dtype=bool)
    students, positions = body[~suspect], np.flatnonzero(suspect)
    first = students[0] if len(students) else header.sheet.height
    return [
        Suspect(int(body[n]), row, names[n], bool(body[n] < first), bool(keyless[n]))
        for n, row in zip(positions, header.sheet.rows(body[positions]), strict=True)
    ], students


def _present(cells: Texts, are_ids: bool) -> np.ndarray:
    """Without placeholders such as NA."""
    nothing = NO_ID if are_ids else NO_NAME
    return cells.each(lambda v: np.where(v.str.fullmatch(nothing), "", v.to_numpy(object)))


def _identity_columns(header: Header) -> list[int]:
    return sorted({at for role in IDENTITY for at in header.roles.get(role, [])})


def _could_be_label(name: str) -> bool:
    return bool(ROW_LABEL.fullmatch(plain(name))) or role_of(name) in DESCRIBING


def _role_of_row(
    header: Header, suspect: Suspect, students: Ints, described: dict[Role, int]
) -> Role | None:
    """What the row describes. TOTAL if it has another label, IGNORE if empty, None if a student."""
    words, role = plain(suspect.label), role_of(suspect.label)
    if not suspect.label:
        return Role.IGNORE
    if words in ("max", "min"):
        return _max_or_min(header, suspect, students, Role.POINTS in described)
    if role == Role.KEY and not suspect.above and not _options_in(suspect.cells):
        return None  # It is a student's name.
    if role in DESCRIBING:
        return role
    if words in ("correct", "answer"):
        return Role.KEY if _options_in(suspect.cells) else Role.TOTAL
    if suspect.above and header.hand_kept:
        if re.fullmatch(MAXIMA_ABOVE, words):
            return Role.POINTS
        if words == "total" and Role.POINTS not in described:
            own, sums = _beside_students(header, suspect.cells, students, "sum")
            if not np.allclose(own, sums) and _tops_the_students(header, suspect, students):
                return Role.POINTS
        if not suspect.name and (role := _by_its_cells(header, suspect, students)):
            return role
    if suspect.keyless and header.format.points_row:
        if Role.POINTS not in described and any(parse_mark(c).mark >= 0 for c in suspect.cells):
            return Role.POINTS
        if not suspect.name:
            return Role.IGNORE
    return Role.TOTAL if _is_no_student(header, suspect) else None


def _is_no_student(header: Header, suspect: Suspect) -> bool:
    if is_summary_row(suspect.label) or re.fullmatch(TEST_STUDENT, plain(suspect.label)):
        return True
    if not suspect.name:
        return suspect.label.endswith(":")
    return suspect.keyless and not header.format.no_one and len(_identity_columns(header)) > 2


def _max_or_min(header: Header, suspect: Suspect, students: Ints, has_points: bool) -> Role | None:
    """Max may head the marks available, sum up the class, or be a student."""
    extreme = plain(suspect.label)
    has_points = has_points or any(split_maximum(title)[1] for title in header.titles)
    if suspect.above and extreme == "max" and not has_points:
        own, best = _beside_students(header, suspect.cells, students, "max")
        return Role.POINTS if (own >= best).all() else None
    own, best = _beside_students(header, suspect.cells, students, extreme)
    return Role.TOTAL if len(own) and (own == best).all() else None


def _by_its_cells(header: Header, suspect: Suspect, students: Ints) -> Role | None:
    """A row with no label, right under the header, shows by its cells what it is."""
    if any(suspect.cells[at] for at in header.roles.get(Role.TIME, [])):
        return None
    filled, below = [cell for cell in suspect.cells if cell], header.sheet.rows(students[:TOP_ROWS])
    if all(re.fullmatch(r"/ ?[\d.,]+", cell) for cell in filled):
        return Role.POINTS
    if all(cell.endswith("%") for cell in filled) and any(map(_options_in, below)):
        return Role.TOTAL  # How many chose each question's right option.
    if all(parse_mark(cell).mark > 0 for cell in filled):
        return Role.POINTS if _tops_the_students(header, suspect, students) else None
    keyed = set(_options_in(suspect.cells))
    if 2 * len(keyed) > len(filled) and any(keyed.intersection(_options_in(c)) for c in below):
        return Role.KEY
    if all(parse_mark(cell).unreadable for cell in filled):
        return Role.ITEM if all(re.fullmatch(QUESTION_NUMBER, c) for c in filled) else Role.CONCEPTS
    return None


def _tops_the_students(header: Header, suspect: Suspect, students: Ints) -> bool:
    own, best = _beside_students(header, suspect.cells, students, "max")
    return bool(len(own) and (own >= best).all())


def _options_in(cells: list[str]) -> list[int]:
    return [at for at, cell in enumerate(cells) if OPTION.fullmatch(cell)]


def _beside_students(
    header: Header, cells: list[str], students: Ints, statistic: str
) -> tuple[pd.Series, pd.Series]:
    """The row's numbers, and the students' `statistic`, such as "max", where there are both."""
    rows = [*header.sheet.rows(students[:MOST_COMPARED]), cells]
    marks = pd.DataFrame([[parse_mark(cell).mark for cell in row] for row in rows])
    own, theirs = marks.iloc[-1], marks.iloc[:-1].agg(statistic)
    both = own.notna() & theirs.notna()
    return own[both], theirs[both]
