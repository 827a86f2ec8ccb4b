"""Find a file's header row, and tell which of the two layouts it heads."""

import pandas as pd

from kt_core.gradebooks.errors import GradebookError, quoted
from kt_core.gradebooks.labels import IDENTITY, SCORES, Role, role_of
from kt_core.gradebooks.marks import parse_marks
from kt_core.wording import listing

HEADER_WITHIN = 30
"""How many rows of titles and descriptions may lie above the header."""


def find_header(cells: pd.DataFrame) -> tuple[int, bool]:
    """The header's row, and whether the layout is long."""
    top = cells.head(HEADER_WITHIN)
    for row, titles in top.iterrows():
        roles = set(map(role_of, titles))
        has_student, has_score = bool(roles & set(IDENTITY)), bool(roles & set(SCORES))
        has_item = Role.ITEM in roles
        if has_student and has_score and (has_item or _names_work(cells, row, Role.ASSESSMENT)):
            return row, True
        named = {
            "student": has_student,
            "item": has_item,
            "score": has_score,
        }
        per_answer = any(_names_work(cells, row, role) for role in (Role.ITEM, Role.CONCEPTS))
        if sum(named.values()) == 2 and (per_answer or not has_student):
            raise GradebookError(
                f"Row {row} heads a table with a row per answer, but it has no column called "
                f"{quoted(min(named, key=named.__getitem__))}. It needs student, item and score; "
                f"it has {listing(map(quoted, filter(None, titles)), most=10)}."
            )
        if has_student and (titles != "").sum() > 1:
            return row, False

    # Markbooks often leave the corner above the names empty.
    for row, titles in top.iterrows():
        if (titles != "").sum() > 1:
            if not titles.iloc[0]:
                return row, False
            break
    raise GradebookError(
        "No column of students was found. Head that column “Student” or “Name”, and give each "
        "question a column beside it, as in the template."
    )


def _names_work(cells: pd.DataFrame, header: int, role: Role) -> bool:
    """Is there a column with this role that holds names, or repeats, and not a mark per student?"""
    below = cells.loc[header + 1 :].head(200)
    for column, title in cells.loc[header].items():
        if role_of(title) == role:
            return role == Role.ITEM or parse_marks(below[column])["unreadable"].mean() > 0.5
    return False
