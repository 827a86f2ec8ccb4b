"""From the roles of a sheet's columns to its pieces of work, with notes on what is left out."""

from dataclasses import replace

import numpy as np

from kt_core.gradebooks.cells import cell_name, column_letter
from kt_core.gradebooks.errors import GradebookError, NoMarks, RolesNeeded, quoted, quoted_list
from kt_core.gradebooks.evidence import Evidence
from kt_core.gradebooks.labels import SCORES, Role, role_of
from kt_core.gradebooks.marks import MOST_CREDIT_TYPED
from kt_core.gradebooks.roles import EMPTY, HIDDEN
from kt_core.gradebooks.score_columns import FIELDS, RARER_FIELDS, Column, ScoreColumn
from kt_core.gradebooks.titles import assessment_in


def find_work(evidence: Evidence, columns: list[Column], notes: list[str]) -> list[ScoreColumn]:
    header = evidence.header
    _refuse_untitled(evidence, columns)
    if undecided := [column.name for column in columns if column.role is None]:
        raise RolesNeeded(undecided)
    per_row = {role: at for role in (*FIELDS, *RARER_FIELDS) if (at := header.roles.get(role))}
    if role := header.score_role:
        at, scale = header.roles[role], 100 if role == Role.PERCENT else None
        found = [ScoreColumn(at, header.titles[at[0]], {}, per_row, scale=scale)]
    else:
        roles = {column.position: column.role for column in columns}
        found = [work for column in columns if (work := _work(evidence, column, roles))]
        found = _with_facts(evidence, _without_copies(evidence, found, notes))
        found = [replace(work, sources=per_row | work.sources) for work in found]
        _refuse_merged_marks(evidence, found)
    if not found:
        raise NoMarks(
            "The file has no column of marks. Give each question or assessment a column of "
            "numbers, as in the template."
        )
    _note_left_out(evidence, columns, notes)
    return found[::-1] if header.format.newest_first else found


def _work(evidence: Evidence, column: Column, roles: dict[int, Role | None]) -> ScoreColumn | None:
    at, title = column.position, evidence.titles[column.position] or column.name
    keyed = column.role == Role.RESPONSE and evidence.is_markbook and evidence.is_keyed(at)
    if column.role not in SCORES and not keyed:
        return None
    assessment = "" if evidence.header.format.one_quiz else assessment_in(title)
    work = evidence.works.get(at) or ScoreColumn(
        [at], title, {Role.ITEM: title, Role.ASSESSMENT: assessment}
    )
    # The caller may have said that a column beside it holds something else.
    sources = {
        role: columns
        for role, columns in work.sources.items()
        if not evidence.chosen(columns[0]) or roles[columns[0]] == role
    }
    texts = work.texts | {Role.ITEM: work.texts[Role.ITEM] or title}
    if keyed:
        sources[Role.RESPONSE] = [at]
    else:
        texts.pop(Role.KEY, None)
        sources.pop(Role.KEY, None)
    in_percent = column.role == Role.PERCENT or (
        evidence.is_markbook and role_of(title) == Role.PERCENT and evidence.is_titled_total(at)
    )
    scale = work.scale
    if in_percent and not scale:
        scale = 100 if evidence.values[at].highest > MOST_CREDIT_TYPED else 1
    return replace(work, texts=texts, sources=sources, scale=scale)


def _with_facts(evidence: Evidence, found: list[ScoreColumn]) -> list[ScoreColumn]:
    """Lines above the header speak for the work only where it is all one assessment."""
    facts = dict(evidence.rows.facts)
    if not facts or len({work.texts[Role.ASSESSMENT] for work in found}) != 1:
        return found
    if len(found) > 1:
        facts.pop(Role.POINTS, None)
    elif Role.ASSESSMENT in facts and role_of(found[0].heading) in SCORES:
        found[0].texts |= dict.fromkeys((Role.ITEM, Role.ASSESSMENT), facts[Role.ASSESSMENT])
    if Role.CONCEPTS not in facts and not any(work.has(Role.CONCEPTS) for work in found):
        facts[Role.CONCEPTS] = facts.pop(Role.TOPICS, "")
    for work in found:
        work.texts |= {
            role: text
            for role, text in facts.items()
            if not work.has(role) and role not in evidence.header.roles and role != Role.KEY
        }
        work.scale = 100 if Role.PERCENT in facts else work.scale
    return found


def _without_copies(
    evidence: Evidence, found: list[ScoreColumn], notes: list[str]
) -> list[ScoreColumn]:
    """Work that stands twice, as marks and as percentages, counts once."""
    kept: list[ScoreColumn] = []
    unpaired: dict[str, list[int]] = {}
    copies = []
    for work in found:
        earlier = unpaired.setdefault(work.texts[Role.ITEM].casefold(), [])
        twin = next(
            (at for at in earlier if not work.key and _is_copy(evidence, kept[at], work)), None
        )
        if twin is None:
            earlier.append(len(kept))
            kept.append(work)
            continue
        earlier.remove(twin)
        copies.append(work.texts[Role.ITEM])
        raw, percent = (work, kept[twin]) if kept[twin].scale else (kept[twin], work)
        kept[twin] = raw if raw.has(Role.POINTS) else replace(percent, texts=raw.texts)
    if copies:
        notes.append(
            f"Counted once what stands both as marks and as percentages: {quoted_list(copies)}."
        )
    return kept


def _is_copy(evidence: Evidence, first: ScoreColumn, second: ScoreColumn) -> bool:
    if bool(first.scale) != bool(second.scale):
        return True
    if not evidence.is_markbook or first.scale or second.has(Role.POINTS):
        return False
    raw, copy = evidence.values[first.columns[0]], evidence.values[second.columns[0]]
    both = np.isfinite(raw.marks + copy.marks)
    if raw.has_percentages or not raw.marks[both].sum():
        return False
    ours, theirs = raw.marks[both], copy.marks[both]
    ratio = theirs.sum() / ours.sum()
    scaled = np.allclose(theirs, ratio * ours, atol=0.011 * theirs.max())
    return bool(scaled and (copy.has_percentages or (len(ours) > 1 and not np.isclose(ratio, 1))))


def _refuse_untitled(evidence: Evidence, columns: list[Column]) -> None:
    """Cells beyond the titles mean that a comma has split one, and moved the rest along."""
    header, body = evidence.header, evidence.rows.body
    last = header.sheet.width - 1
    untitled = header.score_role and not header.titles[last] and not evidence.chosen(last)
    if untitled and not (blank := header.sheet.column(last)[body].blank).all():
        raise GradebookError(
            f"Row {body[blank.argmin()] + 1} has more cells than the header: column "
            f"{column_letter(last)} has no title. Put quotes around a cell that holds a comma, or "
            "give the column a title."
        )
    for column in columns if evidence.is_markbook else []:
        at = column.position
        if column.role in (None, Role.MARK) and not evidence.titles[at] and not evidence.chosen(at):
            row = body[np.isfinite(evidence.values[at].marks).argmax()] + 1
            raise GradebookError(
                f"Column {column_letter(at)} has a mark in row {row} but no title. Give it one, "
                "or put quotes around any cell that holds a comma."
            )


def _refuse_merged_marks(evidence: Evidence, found: list[ScoreColumn]) -> None:
    body = evidence.rows.body
    marks = {work.columns[0] for work in found}
    for (row, left), (_, right) in evidence.header.sheet.formatting.merges:
        spans = left in marks and any(left < at <= right for at in marks) and row in body
        if spans and evidence.values[left].marks[body.searchsorted(row)] >= 0:
            raise GradebookError(
                f"Cells {cell_name(row, left)} to {cell_name(row, right)} are merged, so "
                f"{quoted(evidence.header.sheet.column(left).at(row))} stands under several pieces "
                "of work. Unmerge them, and give each its own mark."
            )


def _note_left_out(evidence: Evidence, columns: list[Column], notes: list[str]) -> None:
    kinds: dict[str, list[str]] = {}
    for column in columns:
        if column.could_be_label:
            kind = "Did not keep these, which could be group labels"
        elif column.reason == HIDDEN:
            kind = "Left out hidden columns"
        elif column.role == Role.TOTAL:
            kind = "Left out totals and averages"
        elif column.role in (Role.COUNTER, Role.IGNORE) and column.reason != EMPTY:
            kind = "Left out columns that are not work"
        else:
            continue
        kinds.setdefault(kind, []).append(evidence.titles[column.position] or column.name)
    notes += [f"{kind}: {quoted_list(titles)}." for kind, titles in kinds.items()]
