"""The columns of work in a hand-kept markbook, among its totals, notes and other columns."""

import re

import numpy as np

from kt_core.gradebooks.cells import column_letter
from kt_core.gradebooks.errors import GradebookError, quoted
from kt_core.gradebooks.header import Header
from kt_core.gradebooks.labels import (
    IDENTITY,
    SCORES,
    Role,
    is_not_work,
    is_summary,
    plain,
    role_of,
)
from kt_core.gradebooks.marks import parse_mark, parse_marks
from kt_core.gradebooks.rows import Rows
from kt_core.gradebooks.titles import assessment_in, is_date, split_maximum
from kt_core.gradebooks.work import Work
from kt_core.wording import listing

MOST_GRADES, LONGEST_GRADE = 15, 25
"""A column of words with more kinds, or longer ones, holds comments and not grades."""


def markbook_work(
    header: Header, rows: Rows, described: dict[Role, list[str]], notes: list[str]
) -> list[Work]:
    taken = {column for columns in header.roles.values() for column in columns}
    titles, groups = _titles(header, rows, described, taken)
    found: list[Work] = []
    summaries, unused = [], []
    group = date = ""
    for column, heading in enumerate(titles):
        if column in taken:
            continue
        texts = {role: cells[column] for role, cells in described.items()}
        title, points, percent = split_maximum(heading)
        points = texts.get(Role.POINTS) or points
        # A title or a date in merged cells is saved in the first of them only.
        if groups[column] not in ("", group) and column > min(taken):
            group, date = groups[column], ""
        date = texts.get(Role.TIME) or (heading if is_date(heading) else date if group else "")
        texts |= {Role.ITEM: title, Role.POINTS: points, Role.TIME: date}
        texts[Role.ASSESSMENT] = group or assessment_in(title)
        work = Work([column], heading, texts, percent=percent)

        cells = header.sheet.column(column)[rows.body]
        distinct = [cell for cell in cells.used().values.unique() if cell]
        if not distinct or (not heading and column < min(taken)):
            continue
        has_numbers = any(parse_mark(cell).mark >= 0 for cell in distinct)
        has_points = bool(re.search(r"\d", points))
        is_graded = (
            has_numbers
            or has_points
            or (
                len(distinct) <= MOST_GRADES
                and not any(
                    re.search(r"\d", cell) or len(cell) > LONGEST_GRADE for cell in distinct
                )
            )
        )
        if not is_graded or (
            not has_points and (role_of(heading) in IDENTITY or is_not_work(heading))
        ):
            unused.append(quoted(heading) if heading else column_letter(column))
        elif _is_total(header, rows, work, found):
            summaries.append(work)
        elif heading:
            found.append(work)
        elif has_numbers:
            row = rows.body[~cells.blank][0] + 1
            raise GradebookError(
                f"Column {column_letter(column)} has a mark in row {row} "
                "but no title. Give it one, or put quotes around any cell that holds a comma."
            )
    if found and summaries:
        left_out = listing(quoted(work.heading) for work in summaries)
        notes.append(f"Left out totals and averages: {left_out}.")
    if unused:
        notes.append(f"Left out columns that hold no marks: {listing(unused)}.")
    return found or summaries[:1]


def _is_total(header: Header, rows: Rows, work: Work, earlier: list[Work]) -> bool:
    """By its title where that settles it. "Mean" and "Total internal reflection" can be topics."""
    title = plain(work.texts[Role.ITEM])
    if role_of(work.heading) in (*SCORES, Role.POINTS):
        return True
    averaging = r".*\b(mean|median|average|sum)"
    could_be_a_topic = work.texts.get(Role.CONCEPTS) or (
        re.fullmatch(averaging, title) and work.texts[Role.POINTS] not in ("", "100")
    )
    if is_summary(title) and not could_be_a_topic:
        return True
    if not earlier or not re.search(r"\b(total|sum|mean|average|avg)\b", title):
        return False

    own, *others = (
        parse_marks(header.sheet.column(w.columns[0])[rows.body], {})["mark"].to_numpy()
        for w in (work, *earlier[::-1])
    )
    # It may add up the columns just before it, or the first few.
    for run in (others, others[::-1]):
        sums, counts = np.nancumsum(run, axis=0)[1:], np.isfinite(run).cumsum(axis=0)[1:]
        candidates = np.concatenate([sums, sums / np.maximum(counts, 1)])
        if np.isclose(candidates, own, atol=0.051)[:, np.isfinite(own)].all(axis=1).any():
            return True
    return False


def _titles(
    header: Header, rows: Rows, described: dict[Role, list[str]], taken: set[int]
) -> tuple[list[str], list[str]]:
    """Each column's title and its assessment, either of which may be on a row above the header."""
    free = [column for column in range(header.sheet.width) if column not in taken]
    candidates = [
        cells
        for row, cells in reversed(list(enumerate(header.sheet.top[: header.row + 1])))
        if row not in rows.described.values()
        and any(cells[column] for column in free)
        and (row == header.row or sum(map(bool, cells)) > 1)
    ]
    blank = [""] * header.sheet.width
    titles, above, *_ = [*candidates, blank, blank]
    if Role.ITEM in described:
        # Over a row of questions, the header names their assessments.
        pairs = list(zip(described[Role.ITEM], titles, strict=True))
        titles = [question or title for question, title in pairs]
        above = [title if question and title != question else "" for question, title in pairs]
        above = ["" if column in taken else title for column, title in enumerate(above)]
    # "Class: 7B, Teacher: ..." above the header is a title, and groups no columns.
    return titles, described.get(
        Role.ASSESSMENT, blank if any(above[at] for at in taken) else above
    )
