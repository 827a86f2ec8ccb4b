"""Find the columns of marks in a sheet."""

import re
from dataclasses import replace

import numpy as np

from kt_core.gradebooks.cells import column_letter
from kt_core.gradebooks.errors import GradebookError, LayoutNeeded, quoted
from kt_core.gradebooks.header import Header
from kt_core.gradebooks.labels import Role
from kt_core.gradebooks.markbook import markbook_work
from kt_core.gradebooks.marks import parse_mark, parse_marks
from kt_core.gradebooks.rows import Rows
from kt_core.gradebooks.work import FIELDS, Work
from kt_core.wording import listing


def find_work(header: Header, rows: Rows, notes: list[str]) -> list[Work]:
    per_row = {role: at for role in FIELDS if (at := header.roles.get(role))}
    if role := header.score_role:
        columns = header.roles[role]
        _note_unused(header, rows, notes)
        return [Work(columns, header.titles[columns[0]], {}, per_row, percent=role == Role.PERCENT)]

    cells = header.sheet.rows(np.array(list(rows.described.values()), dtype=np.int64))
    described = dict(zip(rows.described, cells, strict=True))
    if header.hand_kept:
        found = markbook_work(header, rows, described, notes)
    else:
        found = _exported(header, described, notes)
    found = _without_copies(header, rows, found, notes)
    if not found:
        raise LayoutNeeded(
            "The file has no column of marks. Give each question or assessment a column of "
            "numbers, as in the template."
        )
    return [replace(work, sources=per_row | work.sources) for work in found]


def _exported(header: Header, described: dict[Role, list[str]], notes: list[str]) -> list[Work]:
    format_, titles = header.format, header.titles
    used = {column for columns in header.roles.values() for column in columns}
    found = []
    for column, heading in enumerate(titles):
        text = f"{titles[column - 1]}\n{heading}" if format_.paired else heading
        match = re.fullmatch(format_.marks, text, re.IGNORECASE)
        if not match or column in used or re.fullmatch(format_.not_marks, text, re.IGNORECASE):
            continue
        parts = match.groupdict("")
        texts = {role: cells[column] for role, cells in described.items()}
        sources = {}
        for role, template in format_.beside.items():
            if beside := header.all_matching(re.escape(template.format(**parts))):
                sources[role] = [next((at for at in beside if at > column), beside[-1])]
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
        if (
            raw_is_percent
            or second.texts.get(Role.POINTS)
            or not header.hand_kept
            or not raw[both].any()
        ):
            return False
        ratio = copy[both].sum() / raw[both].sum()
        scaled = np.allclose(copy[both], ratio * raw[both], atol=0.011 * copy[both].max())
        return bool(scaled and (copy_is_percent or (both.sum() > 1 and not np.isclose(ratio, 1))))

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
            f"{column_letter(last)} has no title. Put quotes around a cell that holds a comma, or "
            "give the column a title."
        )
    used = {column for columns in header.roles.values() for column in columns}
    unused = [quoted(title) for at, title in enumerate(header.titles) if title and at not in used]
    if unused and header.hand_kept:
        notes.append(f"Did not use the columns {listing(unused)}.")
