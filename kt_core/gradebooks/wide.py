"""The wide layout: a row per student, a column per question, and rows that describe the columns."""

import re

import numpy as np
import pandas as pd

from kt_core.gradebooks.cells import column_letter
from kt_core.gradebooks.dates import parse_dates
from kt_core.gradebooks.errors import GradebookError, quoted
from kt_core.gradebooks.labels import (
    IDENTITY,
    Role,
    is_not_work,
    is_summary,
    is_summary_row,
    role_of,
)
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
from kt_core.gradebooks.titles import assessment_in, numbered, split_maximum
from kt_core.wording import listing

DESCRIBING = (Role.CONCEPTS, Role.POINTS, Role.TIME, Role.ASSESSMENT, Role.ITEM)


def read_wide(
    cells: pd.DataFrame, header: int, maxima: Maxima, day_first: bool | None, notes: list[str]
) -> pd.DataFrame:
    identity: dict[Role, int] = {}
    for column, title in cells.loc[header].items():
        if (role := role_of(title)) in IDENTITY:
            identity.setdefault(role, column)
    identity = identity or {Role.STUDENT: cells.columns[0]}
    described, students = _sort_rows(cells, header, identity, notes)
    titles = cells.loc[header]
    if Role.ITEM in described:
        titles = titles.mask(cells.loc[described[Role.ITEM]] != "", cells.loc[described[Role.ITEM]])
    titles = _work_columns(cells.loc[students.index], titles, identity, notes)
    questions = _questions(cells, titles, described, day_first)

    row = students.index.repeat(len(questions))
    column = np.tile(questions.index, len(students))

    def place(entry: int) -> str:
        cell = f"{column_letter(column[entry])}{row[entry]}"
        return f"cell {cell} (row {row[entry]}, column {quoted(titles[column[entry]])})"

    grid = cells.loc[students.index, questions.index].to_numpy()
    marks = graded(parse_marks(pd.Series(grid.ravel(), dtype="str")), place, notes)
    answers = pd.concat(
        [students.loc[row].reset_index(drop=True), questions.loc[column].reset_index(drop=True)],
        axis=1,
    ).loc[marks.index]

    # Where a column has cells such as 6/10, and they agree, a bare 7 beside them is out of 10 too.
    own = marks["out_of"].groupby(answers["item"])
    agreed = own.transform("max").where(own.transform("max") == own.transform("min"))
    in_percent = marks["percent"].groupby(answers["item"]).transform("any")
    points = answers["points"].fillna(marks["out_of"].fillna(agreed).mask(in_percent))
    maximum = points.fillna(answers["scale"])
    unknown = marks["mark"][marks["out_of"].isna() & maximum.isna()]
    if maxima is None and (unknown <= 1).all() and not in_percent[unknown.index].any():
        maximum = maximum.fillna(1)
    else:
        points = points.fillna(supplied_maxima(unknown, answers["item"][unknown.index], maxima))
        maximum = maximum.fillna(points)
    return answers.assign(score=shares(marks, maximum, place, notes), points=points)


def _sort_rows(
    cells: pd.DataFrame, header: int, identity: dict[Role, int], notes: list[str]
) -> tuple[dict[Role, int], pd.DataFrame]:
    """The rows that describe the columns, and the students' rows with who each is."""
    people = identify({role: cells[column] for role, column in identity.items()})
    described: dict[Role, int] = {}
    kept: list[int] = []
    skipped = []
    for row, texts in zip(cells.index, cells.to_numpy().tolist(), strict=True):
        if row == header or texts == cells.loc[header].tolist():
            continue
        label, *others = filter(None, texts)
        role = role_of(label)
        is_person = people["student"][row] not in ("", label) or _is_a_name(label, kept, described)
        if role in DESCRIBING and not is_person:
            if role in described and not kept:
                raise GradebookError(
                    f"Rows {described[role]} and {row} are both labelled like {quoted(label)}. "
                    "Remove or rename one."
                )
            if kept and (role in described or re.fullmatch(r"(?i)max(imum)?\W*", label)):
                skipped.append(f"{row} ({label})")
            else:
                described[role] = row
        elif row < header:
            continue
        elif is_summary_row(label) or is_summary_row(people["name"][row]):
            skipped.append(f"{row} ({label})")
        elif people["student"][row]:
            kept.append(row)
        elif parse_marks(pd.Series([*others, ""]))["mark"].notna().any():
            raise GradebookError(f"Row {row} has marks but no student. Fill in the name.")
        else:
            skipped.append(f"{row} (no student)")
    if skipped:
        notes.append(f"Left out these rows, which are not students: {listing(skipped)}.")
    return described, _distinct(people.loc[kept], identity, notes)


def _is_a_name(label: str, kept: list[int], described: dict[Role, int]) -> bool:
    """Max is a student wherever the marks available are given elsewhere, or he is not on top."""
    return label.casefold() == "max" and bool(kept or Role.POINTS in described)


def _distinct(people: pd.DataFrame, identity: dict[Role, int], notes: list[str]) -> pd.DataFrame:
    """Each row is one student, so a repeated name is a namesake and a repeated id a mistake."""
    repeats = people["student"].str.casefold().duplicated()
    has_id = (people["name"] != "") & (people["name"] != people["student"])
    if (clash := repeats & (has_id | (identity.keys() <= {Role.ID, Role.EMAIL}))).any():
        student = people["student"][clash.idxmax()]
        rows = people.index[people["student"].str.casefold() == student.casefold()]
        raise GradebookError(
            f"Rows {rows[0]} and {rows[1]} both have the id {quoted(student)}. Correct the id, or "
            "put that student’s marks on one row."
        )
    if repeats.any():
        names = listing(people["student"][repeats].unique())
        notes.append(f"Kept rows with the same name as different students: {names}.")
    student = numbered(people["student"])
    return people.assign(student=student, name=people["name"].mask(repeats, student))


def _work_columns(
    body: pd.DataFrame, titles: pd.Series, identity: dict[Role, int], notes: list[str]
) -> pd.Series:
    """The titles of the columns that hold marks for a piece of work."""
    work, summaries, unused = [], [], []
    for column, title in titles.drop(list(identity.values())).items():
        marks = parse_marks(body[column])
        if role_of(title) in IDENTITY or is_not_work(title) or marks["mark"].isna().all():
            if (marks["text"] != "").any():
                unused.append(quoted(title) if title else column_letter(column))
        elif is_summary(title) or role_of(title) == Role.PERCENT:
            summaries.append(column)
        elif title:
            work.append(column)
        elif column > min(identity.values()):
            raise GradebookError(
                f"Column {column_letter(column)} has a mark in row "
                f"{marks['mark'].first_valid_index()} but no title. Give it one, or put quotes "
                "around any cell in that row that holds a comma."
            )
    if work and summaries:
        notes.append(f"Left out totals and averages: {listing(map(quoted, titles[summaries]))}.")
    if unused:
        notes.append(f"Left out columns that hold no marks: {listing(unused)}.")
    if not work + summaries:
        raise GradebookError(
            "The file has no column of marks. Give each question or assessment a column of "
            "numbers, as in the template."
        )
    return titles[work or summaries]


def _questions(
    cells: pd.DataFrame, titles: pd.Series, described: dict[Role, int], day_first: bool | None
) -> pd.DataFrame:
    """Per column: the answers table's fields, and a `scale` of 100 where the title says %."""

    def row(role: Role) -> pd.Series:
        if role in described:
            return cells.loc[described[role], titles.index]
        return pd.Series("", index=titles.index, dtype="str")

    def place(role: Role) -> Place:
        return lambda column: f"row {described[role]}, column {quoted(titles[column])}"

    parts = pd.DataFrame(map(split_maximum, titles), titles.index, ["item", "points", "scale"])
    # A title or a date in merged cells is saved in the first of them only.
    assessment = row(Role.ASSESSMENT).replace("", None).ffill()
    assessment = assessment.fillna(parts["item"].map(assessment_in)).astype("str")
    time = parse_dates(row(Role.TIME), day_first, place(Role.TIME))
    repeated = (
        parts["item"].duplicated(keep=False) & (assessment != "") & (assessment != parts["item"])
    )
    return parts.assign(
        item=numbered(parts["item"].mask(repeated, assessment + " " + parts["item"])),
        concepts=row(Role.CONCEPTS),
        points=parse_points(row(Role.POINTS), place(Role.POINTS)).fillna(parts["points"]),
        time=time.fillna(time.groupby(assessment.replace("", None)).ffill()),
        assessment=assessment,
    )
