"""The columns of marks in a sheet, and what each one is the marks for."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from kt_core.gradebooks.cells import column_letter
from kt_core.gradebooks.errors import GradebookError, LayoutNeeded, quoted
from kt_core.gradebooks.header import Header
from kt_core.gradebooks.labels import IDENTITY, SCORES, Role, is_not_work, is_summary, role_of
from kt_core.gradebooks.marks import parse_mark, parse_marks
from kt_core.gradebooks.rows import Rows
from kt_core.gradebooks.titles import assessment_in, is_date, split_maximum
from kt_core.wording import listing

FIELDS = (Role.ITEM, Role.VARIANT, Role.CONCEPTS, Role.POINTS, Role.TIME, Role.ASSESSMENT)


@dataclass(frozen=True)
class Work:
    """A column of marks. Each of its `FIELDS` is one text for all rows, or comes from columns."""

    columns: list[int]
    heading: str
    texts: dict[Role, str] = field(default_factory=dict)
    sources: dict[Role, list[int]] = field(default_factory=dict)
    key: str = ""
    """The exporting system's own id for it, which outlasts a change of title."""
    percent: bool = False
    """Bare numbers are percentages."""


def find_work(header: Header, rows: Rows, notes: list[str]) -> list[Work]:
    per_row = {role: at for role in FIELDS if (at := header.roles.get(role))}
    if role := header.score_role:
        columns = header.roles[role]
        _note_unused(header, rows, notes)
        return [Work(columns, header.titles[columns[0]], {}, per_row, percent=role == Role.PERCENT)]

    found = _hand_kept(header, rows, notes) if header.hand_kept else _exported(header, rows, notes)
    found = _without_copies(header, rows, found, notes)
    if not found:
        raise LayoutNeeded(
            "The file has no column of marks. Give each question or assessment a column of "
            "numbers, as in the template."
        )
    return [replace(work, sources=per_row | work.sources) for work in found]


def _described(header: Header, rows: Rows) -> dict[Role, list[str]]:
    cells = header.sheet.rows(np.array(list(rows.described.values()), dtype=np.int64))
    return dict(zip(rows.described, cells, strict=True))


def _exported(header: Header, rows: Rows, notes: list[str]) -> list[Work]:
    format_, titles, described = header.format, header.titles, _described(header, rows)
    used = {column for columns in header.roles.values() for column in columns}
    found = []
    for column, heading in enumerate(titles):
        text = f"{titles[column - 1]}\n{heading}" if format_.paired else heading
        match = re.fullmatch(format_.marks, text, re.IGNORECASE)
        if not match or column in used or re.fullmatch(format_.not_marks, text, re.IGNORECASE):
            continue
        parts = match.groupdict("")
        texts = {role: cells[column] for role, cells in described.items()}
        sources = {
            role: [titles.index(title, column)]
            for role, template in format_.beside.items()
            if (title := template.format(**parts)) in titles[column:]
        }
        if Role.POINTS in format_.beside and Role.POINTS not in sources:
            continue
        if Role.POINTS in described and not parse_mark(texts[Role.POINTS]).mark >= 0:
            continue
        title = format_.title.format(**parts) or parts.get("number") or parts["key"]
        own = {
            Role.ITEM: title,
            Role.POINTS: parts.get("points"),
            Role.CONCEPTS: parts.get("concept"),
        }
        texts |= {role: text for role, text in own.items() if text}
        texts[Role.ASSESSMENT] = "" if format_.one_quiz else title
        key = f"{format_.name} {parts['key']}" if parts.get("key") else ""
        found.append(
            Work([column], text.split("\n")[0], texts, sources, key, bool(parts.get("percent")))
        )
        used |= {column, *(at for columns in sources.values() for at in columns)}
    if others := [quoted(title) for at, title in enumerate(titles) if title and at not in used]:
        notes.append(f"Left out totals and other columns that are not work: {listing(others)}.")
    return found


def _hand_kept(header: Header, rows: Rows, notes: list[str]) -> list[Work]:
    sheet, described = header.sheet, _described(header, rows)
    taken = {column for columns in header.roles.values() for column in columns}
    titles, groups = _titles(header, rows, described, taken)
    found, summaries, unused = [], [], []
    group = date = ""
    for column, heading in enumerate(titles):
        if column in taken:
            continue
        texts = {role: cells[column] for role, cells in described.items()}
        cells = sheet.column(column)[rows.body].used().values
        marks = [parse_mark(cell) for cell in cells if cell]
        title, points, percent = split_maximum(heading)
        points = texts.get(Role.POINTS) or points
        # A title or a date in merged cells is saved in the first of them only.
        if groups[column] not in ("", group):
            group, date = groups[column], ""
        date = texts.get(Role.TIME) or (heading if is_date(heading) else date if group else "")
        assessment = group or assessment_in(title)
        texts |= {
            Role.ITEM: title,
            Role.POINTS: points,
            Role.ASSESSMENT: assessment,
            Role.TIME: date,
        }
        work = Work([column], heading, texts, percent=percent)

        has_numbers = any(mark.mark >= 0 for mark in marks)
        is_graded = has_numbers or (len(marks) <= 15 and max(map(len, cells), default=0) <= 20)
        role = role_of(heading)
        if not marks or (not heading and column < min(taken)):
            continue
        if role in IDENTITY or (is_not_work(heading) and not points) or not is_graded:
            unused.append(quoted(heading) if heading else column_letter(column))
        elif (is_summary(title) and not texts.get(Role.CONCEPTS)) or role in (*SCORES, Role.POINTS):
            summaries.append(work)
        elif heading:
            found.append(work)
        elif has_numbers:
            row = rows.body[~sheet.column(column)[rows.body].blank][0]
            raise GradebookError(
                f"Column {column_letter(column)} has a mark in row {row + 1} but no title. Give it "
                "one, or put quotes around any cell in that row that holds a comma."
            )
    if found and summaries:
        left_out = listing(quoted(work.heading) for work in summaries)
        notes.append(f"Left out totals and averages: {left_out}.")
    if unused:
        notes.append(f"Left out columns that hold no marks: {listing(unused)}.")
    return found or summaries[:1]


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
    if Role.ITEM in described:
        asked = zip(described[Role.ITEM], header.titles, strict=True)
        candidates[:1] = [[question or title for question, title in asked]]
    blank = [""] * header.sheet.width
    titles, above, *_ = [*candidates, blank, blank]
    # "Class: 7B, Teacher: ..." above the header is a title, and groups no columns.
    if any(above[column] for column in taken):
        above = blank
    return titles, described.get(Role.ASSESSMENT, above)


def _without_copies(header: Header, rows: Rows, found: list[Work], notes: list[str]) -> list[Work]:
    """Work that stands twice, as marks and as percentages, counts once."""

    def marks(work: Work) -> tuple[np.ndarray, bool]:
        parsed = parse_marks(header.sheet.column(work.columns[0])[rows.body], {})
        return parsed["mark"].to_numpy(), work.percent or bool(parsed["percent"].any())

    def is_copy(first: Work, second: Work) -> bool:
        if first.percent != second.percent:
            return True
        (raw, raw_is_percent), (copy, copy_is_percent) = marks(first), marks(second)
        both = np.isfinite(raw + copy)
        if raw_is_percent or not header.hand_kept or not raw[both].any():
            return False
        ratio = copy[both].sum() / raw[both].sum()
        scaled = np.allclose(copy[both], ratio * raw[both], atol=0.011 * copy[both].max())
        return bool(scaled and (copy_is_percent or (both.sum() > 2 and not np.isclose(ratio, 1))))

    kept: list[Work] = []
    unpaired: dict[str, list[int]] = {}
    copies = []
    for work in found:
        earlier = unpaired.setdefault(work.texts[Role.ITEM].casefold(), [])
        twin = next((at for at in earlier if not work.key and is_copy(kept[at], work)), None)
        if twin is None:
            earlier.append(len(kept))
            kept.append(work)
            continue
        earlier.remove(twin)
        copies.append(quoted(work.texts[Role.ITEM]))
        raw, percent = (work, kept[twin]) if kept[twin].percent else (kept[twin], work)
        kept[twin] = raw if raw.texts.get(Role.POINTS) else replace(percent, texts=raw.texts)
    if copies:
        notes.append(
            f"Counted once what stands both as marks and as percentages: {listing(copies)}."
        )
    return kept


def _note_unused(header: Header, rows: Rows, notes: list[str]) -> None:
    last = header.sheet.width - 1
    if not header.titles[last] and not (blank := header.sheet.column(last)[rows.body].blank).all():
        raise GradebookError(
            f"Row {rows.body[blank.argmin()] + 1} has more cells than the header: column "
            f"{column_letter(last)} has no title. Put quotes around any cell that holds a comma, or "
            "give the column a title."
        )
    used = {column for columns in header.roles.values() for column in columns}
    unused = [quoted(title) for at, title in enumerate(header.titles) if title and at not in used]
    if unused and header.hand_kept:
        notes.append(f"Did not use the columns {listing(unused)}.")
