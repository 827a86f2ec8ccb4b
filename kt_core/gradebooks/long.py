"""The long layout: a row per answer."""

import pandas as pd

from kt_core.gradebooks.cells import column_letter
from kt_core.gradebooks.dates import parse_dates
from kt_core.gradebooks.errors import GradebookError, quoted
from kt_core.gradebooks.labels import IDENTITY, SCORES, Role, is_summary_row, role_of
from kt_core.gradebooks.marks import (
    Maxima,
    Place,
    graded,
    parse_marks,
    parse_points,
    shares,
    supplied_maxima,
)
from kt_core.gradebooks.roster import identify
from kt_core.wording import count, listing


def read_long(
    cells: pd.DataFrame, header: int, maxima: Maxima, day_first: bool | None, notes: list[str]
) -> pd.DataFrame:
    titles, body = cells.loc[header], cells.loc[header + 1 :]
    found = _columns(titles, body, notes)
    item_column = found.get(Role.ITEM, found.get(Role.ASSESSMENT))
    score_role = next(role for role in SCORES if role in found)

    def place(column: int | None) -> Place:
        return lambda row: f"row {row}, column {quoted(titles[column])}"

    def text(role: Role) -> pd.Series:
        return body[found[role]] if role in found else pd.Series("", index=body.index, dtype="str")

    body = body[~_not_answers(body, titles, found[score_role], item_column, notes)]
    score_place = place(found[score_role])
    marks = graded(parse_marks(text(score_role)), score_place, notes)
    body = body.loc[marks.index]
    answers = identify({role: text(role) for role in IDENTITY if role in found})
    answers["item"] = body[item_column]
    for column, word in (("student", "student"), ("item", "question")):
        if (blank := answers[column] == "").any():
            raise GradebookError(f"Row {blank.idxmax()} has a mark but no {word}. Fill it in.")

    points = parse_points(text(Role.POINTS), place(found.get(Role.POINTS)))
    bare = marks["mark"][marks["out_of"].isna()]
    maximum = pd.Series(100.0 if score_role == Role.PERCENT else 1.0, index=body.index)
    if score_role != Role.PERCENT and _are_marks(bare, points, score_role):
        unknown = bare[points[bare.index].isna()]
        title = titles[found[score_role]]
        whole_column = isinstance(maxima, dict) and title in maxima
        keys = pd.Series(title, unknown.index) if whole_column else answers["item"][unknown.index]
        maximum = points = points.fillna(supplied_maxima(unknown, keys, maxima))
        notes.append(f"Read {quoted(title)} as marks out of those available.")
    elif score_role != Role.PERCENT and (over := bare > 1).any():
        raise GradebookError(
            f"In {score_place(over.idxmax())}, {quoted(marks['text'][over.idxmax()])} is more than "
            "1, though the other scores are shares from 0 to 1. Correct it, or call the column "
            "“mark” if it holds marks."
        )
    return answers.assign(
        concepts=text(Role.CONCEPTS),
        score=shares(marks, maximum.mask(points == 0, 0), score_place, notes),
        time=parse_dates(_time_text(body, titles), day_first, place(found.get(Role.TIME))),
        points=points.fillna(marks["out_of"].mask(marks["percent"])),
        assessment=text(Role.ASSESSMENT),
    )


def _columns(titles: pd.Series, body: pd.DataFrame, notes: list[str]) -> dict[Role, int]:
    found: dict[Role, int] = {}
    unused = []
    for column, title in titles.items():
        role = role_of(title)
        if not title and column == titles.index[-1] and (filled := body[column] != "").any():
            raise GradebookError(
                f"Row {filled.idxmax()} has more cells than the header: column "
                f"{column_letter(column)} has no title. Put quotes around any cell that holds a "
                "comma, or give the column a title."
            )
        if role in found and role in (*SCORES, Role.POINTS, Role.STUDENT, Role.CONCEPTS):
            raise GradebookError(
                f"Columns {column_letter(found[role])} and {column_letter(column)} are both "
                f"headed like {quoted(title)}. Remove or rename one."
            )
        if role and role not in found:
            found[role] = column
        elif title and role != Role.TIME:
            unused.append(quoted(title))
    # Beside "Student", a bare "ID" that differs on every row numbers the rows.
    if Role.ID in found and found.keys() & IDENTITY[1:] and body[found[Role.ID]].is_unique:
        person = body[[found[role] for role in IDENTITY[1:] if role in found]]
        if person.duplicated().any() and titles[found[Role.ID]].casefold() == "id":
            unused.append(quoted(titles[found.pop(Role.ID)]))
    if unused:
        notes.append(f"Did not use the columns {listing(unused)}.")
    return found


def _not_answers(
    body: pd.DataFrame, titles: pd.Series, score: int, item: int | None, notes: list[str]
) -> pd.Series:
    """Repeats of the header, as left by pasting files together, and totals."""
    skip = body[score] == titles[score]
    no_item = body[body[item] == ""]
    totals = no_item.index[no_item.map(is_summary_row).any(axis=1)]
    if len(totals):
        notes.append(f"Left out {count(len(totals), 'row')} of totals, from row {totals[0]}.")
    return skip | body.index.isin(totals)


def _time_text(body: pd.DataFrame, titles: pd.Series) -> pd.Series:
    """The date, joined to the time of day if that has a column of its own."""
    columns = [body[column] for column, title in titles.items() if role_of(title) == Role.TIME]
    if not columns:
        return pd.Series("", index=body.index, dtype="str")
    clock = r"(?i)(\d\d?:\d\d(:\d\d)?( ?[ap]m)?)?"
    date, *rest = sorted(columns, key=lambda cells: cells.str.fullmatch(clock).all())
    if rest and rest[-1].str.fullmatch(clock).all():
        return (date + " " + rest[-1]).str.strip().where(date != "", "")
    return date


def _are_marks(bare: pd.Series, points: pd.Series, role: Role) -> bool:
    """Are these numbers raw marks, and not shares from 0 to 1? One stray value decides nothing."""
    if role == Role.MARK:
        return bool(points.notna().any() or (bare > 1).any())
    telling = bare[(bare > 0) & ~(points[bare.index] <= 1)]
    over = (telling > 1).sum()
    return bool(over > len(telling) / 2 or (over > 2 and over > (telling < 1).sum()))
