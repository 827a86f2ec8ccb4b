"""What a hand-kept markbook states about each column, supposing that it holds marks."""

import re

import numpy as np

from kt_core.gradebooks.clues import SUMMARY, Facet, facet_of, names_work
from kt_core.gradebooks.header import Header
from kt_core.gradebooks.labels import SCORES, Role, label_words, plain, role_of
from kt_core.gradebooks.marks import MOST_CREDIT_TYPED, parse_mark
from kt_core.gradebooks.options import ChosenRoles, Options
from kt_core.gradebooks.rows import Rows
from kt_core.gradebooks.score_columns import ScoreColumn
from kt_core.gradebooks.titles import assessment_in, date_in, split_bracket, split_maximum
from kt_core.gradebooks.values import SheetValues, Values

COMPANIONS = (Role.POINTS, Role.RESPONSE, Role.KEY)
MOST_MARKS_FOR_WORK, MOST_MARKS_FOR_A_TOPIC = 10, 30
"""Under a title that ends in %, only higher numbers show that they are percentages."""


def markbook_work(
    header: Header,
    rows: Rows,
    described: dict[Role, list[str]],
    values: SheetValues,
    options: Options,
) -> dict[int, ScoreColumn]:
    """By column, for all but those that say who or what a row is about."""
    taken = {column for columns in header.roles.values() for column in columns}
    headings, groups = _headings(header, rows, described, taken)
    works: dict[int, ScoreColumn] = {}
    group = date = ""
    for column, heading in enumerate(headings):
        if column in taken:
            continue
        texts = {role: cells[column] for role, cells in described.items()}
        # A title or a date in merged cells is saved in the first of them only.
        if groups[column] not in ("", group) and column > min(taken, default=-1):
            group, date = groups[column], ""
        date = texts.get(Role.TIME) or date_in(heading) or date_in(group) or (date if group else "")
        title, points, _ = split_maximum(heading)
        texts |= {Role.ITEM: title, Role.POINTS: texts.get(Role.POINTS) or points}
        works[column] = ScoreColumn(
            [column], heading, texts | {Role.TIME: date, Role.ASSESSMENT: group}
        )
    _add_bracketed_maxima(works, values)
    _add_companions(works, values, options.chosen)
    given = options.given_maxima
    for column, work in works.items():
        if split_maximum(work.heading)[2]:
            _settle_percent(work, values[column], given.get(work.heading, np.nan))
        work.texts[Role.ASSESSMENT] = work.texts[Role.ASSESSMENT] or assessment_in(
            work.texts[Role.ITEM]
        )
    return works


def is_named_total(work: ScoreColumn) -> bool:
    """Total, Average, or a bare Score or Mark."""
    title = work.texts[Role.ITEM]
    return role_of(title) in (*SCORES, Role.POINTS) or bool(SUMMARY.fullmatch(label_words(title)))


def stated_maximum(work: ScoreColumn) -> float:
    """NaN unless the title or a row gives one."""
    number = re.search(r"\d+([.,]\d+)?", work.texts.get(Role.POINTS, ""))
    return parse_mark(number[0]).mark if number else np.nan


def _settle_percent(work: ScoreColumn, values: Values, given: float) -> None:
    """A title ends in %. It is a topic, such as "Reverse %", if the numbers fit its maximum."""
    maximum = stated_maximum(work) if work.texts[Role.POINTS] else given
    if Role.POINTS in work.sources:
        most = np.inf
    elif maximum > 0:
        most = MOST_CREDIT_TYPED * maximum
    elif 0 < values.highest <= MOST_CREDIT_TYPED:
        work.scale = 1
        return
    else:
        is_work = names_work(work.texts[Role.ITEM]) or work.heading.endswith(")")
        most = MOST_MARKS_FOR_WORK if is_work else MOST_MARKS_FOR_A_TOPIC
    if values.highest > most or values.has_percentages:
        work.scale = 100
    elif maximum != 100:
        work.texts[Role.ITEM] = work.heading


def _add_bracketed_maxima(works: dict[int, ScoreColumn], values: SheetValues) -> None:
    """In "Quiz (4)" the number may be the marks available, or may only number the quizzes."""
    split = {at: split_bracket(work.heading) for at, work in works.items()}
    numbers = {at: n for at, (_, n) in split.items() if n > 0 and not works[at].has(Role.POINTS)}
    best = {at: values[at].highest for at in numbers if len(values[at].numbers)}
    if not best or any(best[at] > MOST_CREDIT_TYPED * numbers[at] for at in best):
        return
    listed = list(numbers.values())
    totals = {at for at in numbers if SUMMARY.fullmatch(plain(split[at][0]))}
    confirmed = (
        all(works[at].heading.endswith("]") and numbers[at] <= 1000 for at in numbers)
        or any(
            np.isclose(numbers[at], sum(numbers[n] for n in numbers.keys() - totals))
            for at in totals
        )
        or (
            not (np.diff(listed) == 1).all()
            and all(numbers[at] / 2 <= best[at] <= numbers[at] for at in best)
            and (all(n % 5 == 0 for n in listed) or sum(best[at] == numbers[at] for at in best) > 1)
        )
    )
    for at in numbers if confirmed else []:
        works[at].texts |= {Role.ITEM: split[at][0], Role.POINTS: f"{numbers[at]:g}"}


def _add_companions(
    works: dict[int, ScoreColumn], values: SheetValues, chosen: ChosenRoles
) -> None:
    """Gives each column of marks those that hold its maximum, its chosen options and its key."""
    facets = {at: facet_of(work.heading) for at, work in works.items()}
    by_stem: dict[str, list[int]] = {}
    for at, facet in facets.items():
        if facet.role in (None, Role.MARK) and facet.stem:
            by_stem.setdefault(plain(facet.stem), []).append(at)
    for at, facet in facets.items():
        said = chosen.of(at, works[at].heading)
        role = said or _role_by_values(facet, values[at])
        if role not in COMPANIONS or works[at].texts.get(Role.POINTS):
            continue
        others = (other for other in by_stem.get(plain(facet.stem), []) if other != at)
        owner = min(others, key=lambda other: abs(other - at), default=None)
        bare_maximum = role == Role.POINTS and not facet.stem
        if (
            owner is None
            and at - 1 in works
            and (said or (bare_maximum and _pairs_left(works, values, at)))
        ):
            owner = at - 1
        if owner is None:
            continue
        if said or role != Role.POINTS or _bounds(values[at], values[owner]):
            _attach(works[owner], facets[owner], role, at)
    _add_keys_without_marks(works, facets)


def _role_by_values(facet: Facet, values: Values) -> Role | None:
    """Points or Total can be what the marks beside it are out of, if it never varies."""
    is_bare_mark = facet.role == Role.MARK and not facet.stem
    unclear = is_bare_mark or (facet.role == Role.TOTAL and len(values.numbers) > 1)
    return Role.POINTS if unclear and len(set(values.numbers) - {0}) <= 1 else facet.role


def _pairs_left(works: dict[int, ScoreColumn], values: SheetValues, at: int) -> bool:
    """Is a bare "Max" that of the column before it, and not of the whole paper?"""
    return (
        is_named_total(works[at - 1])
        or any(work.heading == works[at].heading for other, work in works.items() if other != at)
        or sum(bool(len(values[other].numbers)) for other in works) == 2
    )


def _bounds(maxima: Values, marks: Values) -> bool:
    over = marks.marks > np.where(maxima.marks > 0, maxima.marks, np.inf)
    return len(maxima.numbers) > 0 and 2 * int(over.sum()) < max(len(marks.numbers), 1)


def _attach(work: ScoreColumn, facet: Facet, role: Role, column: int) -> None:
    work.sources.setdefault(role, [column])
    if facet.role == Role.MARK and re.search(r"\D\D|[Qq]", facet.stem):
        work.texts[Role.ITEM] = facet.stem


def _add_keys_without_marks(works: dict[int, ScoreColumn], facets: dict[int, Facet]) -> None:
    """Q1 Answer beside Q1 Key, with no column of marks, is marked against that key."""
    owned = {at for work in works.values() for columns in work.sources.values() for at in columns}
    keys = {f.stem: at for at, f in facets.items() if f.role == Role.KEY and at not in owned}
    for at, (role, stem) in facets.items():
        if role == Role.RESPONSE and stem and stem in keys:
            works[at].sources[Role.KEY], works[at].texts[Role.ITEM] = [keys[stem]], stem


def _headings(
    header: Header, rows: Rows, described: dict[Role, list[str]], taken: set[int]
) -> tuple[list[str], list[str]]:
    """Each column's title and its assessment, either of which may be on a row above the header."""
    free = [column for column in range(header.sheet.width) if column not in taken]
    candidates = [
        cells
        for row, cells in ((row, header.sheet.spread(row)) for row in range(header.row, -1, -1))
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
