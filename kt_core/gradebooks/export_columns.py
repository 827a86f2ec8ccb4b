"""The columns that an export's own description says are work."""

import re

from kt_core.gradebooks.header import Header
from kt_core.gradebooks.labels import Role
from kt_core.gradebooks.marks import parse_mark
from kt_core.gradebooks.score_columns import ScoreColumn
from kt_core.gradebooks.titles import date_in


def exported_work(header: Header, described: dict[Role, list[str]]) -> dict[int, ScoreColumn]:
    """By column. `described` has the cells of the rows that give maxima, dates and so on."""
    format_, found = header.format, {}
    left, right = format_.around
    for column in range(len(header.titles)):
        text = "\n".join(header.titles[max(column - left, 0) : column + right + 1])
        match = re.fullmatch(format_.marks, text, re.IGNORECASE)
        if match and not re.fullmatch(format_.not_marks, text, re.IGNORECASE):
            texts = {role: cells[column] for role, cells in described.items()}
            if work := _work(header, column, match.groupdict(""), texts):
                found[column] = work
    return found


def _work(
    header: Header, column: int, parts: dict[str, str], texts: dict[Role, str]
) -> ScoreColumn | None:
    format_, sources = header.format, _beside(header, column, parts)
    if Role.POINTS in format_.beside and Role.POINTS not in sources:
        return None
    if Role.POINTS in texts and not parse_mark(texts[Role.POINTS]).mark >= 0:
        return None
    heading = header.titles[column]
    if format_.above:
        # Rows above the header name the assessment, and number its questions.
        assessment = texts.get(Role.ASSESSMENT, "")
        if re.fullmatch("(?i)summary|%score|", assessment):
            return None
        title = f"{assessment} {texts.get(Role.ITEM, '') if parts.get('share') else ''}".strip()
    else:
        title = format_.title.format(**parts) or parts.get("number") or parts.get("key") or heading
        assessment = "" if format_.one_quiz else title
        heading = header.titles[column - 1] if format_.around[0] else heading
    own = {Role.ITEM: title, Role.POINTS: parts.get("points"), Role.CONCEPTS: parts.get("concept")}
    texts |= {role: text for role, text in own.items() if text} | {Role.ASSESSMENT: assessment}
    if not format_.one_quiz and not texts.get(Role.TIME) and Role.TIME not in sources:
        texts[Role.TIME] = date_in(title)
    key = f"{format_.name} {parts['key']}" if parts.get("key") else ""
    scale = 100 if parts.get("percent") else 1 if parts.get("share") else None
    return ScoreColumn([column], heading, texts, sources, key, scale)


def _beside(header: Header, column: int, parts: dict[str, str]) -> dict[Role, list[int]]:
    sources = {}
    for role, where in header.format.beside.items():
        if isinstance(where, int):
            sources[role] = [column + where]
        elif beside := header.titled(where.format(**parts)):
            sources[role] = [next((at for at in beside if at > column), beside[-1])]
    if header.format.out_of:
        sources[Role.POINTS] = header.all_matching(header.format.out_of)
    return sources
