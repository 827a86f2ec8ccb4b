"""Tags as a file, to pass from one class to another."""

import re
from collections import defaultdict

import pandas as pd

from kt_core.gradebooks import GradebookError
from kt_core.gradebooks.labels import Role, role_of
from kt_core.gradebooks.sheets import File
from kt_core.gradebooks.titles import QUESTION_NUMBER
from kt_core.records.tables import Records


def tag_table(records: Records) -> pd.DataFrame:
    """The tags in the form that `read_tags` takes."""
    table = records.questions.assign(question=records.items)
    return table[["assessment", "question", "concepts"]]


def read_tags(records: Records, file: File) -> tuple[dict[int, str], int]:
    """The concepts that a file gives this class's questions, and how many of its rows fit none."""
    sheet = next(file.sheets())
    for row, titles in enumerate(sheet.top):
        at = {role_of(title): column for column, title in enumerate(titles)}
        if {Role.ITEM, Role.CONCEPTS} <= at.keys():
            header = row
            break
    else:
        raise GradebookError("The file needs a column headed “Question” and one headed “Concepts”.")
    wanted = [role for role in (Role.ASSESSMENT, Role.ITEM, Role.CONCEPTS) if role in at]
    rows = pd.DataFrame({role: sheet.column(at[role]).series() for role in wanted})[header + 1 :]
    rows = rows.reindex(columns=[Role.ASSESSMENT, Role.ITEM, Role.CONCEPTS], fill_value="")

    named: dict[tuple[str, str], set[int]] = defaultdict(set)
    for question, (assessment, label) in records.questions[["assessment", "label"]].iterrows():
        for name in (label, records.items[question], f"{assessment} {label}"):
            named[assessment.casefold(), name.casefold()].add(question)
            named["", name.casefold()].add(question)
    tags: dict[int, str] = {}
    unmatched = 0
    for assessment, name, concepts in rows[rows[Role.CONCEPTS] != ""].to_numpy():
        fitting = named[assessment.casefold(), name.casefold()]
        # A bare Q1 that several quizzes have says nothing about any of them.
        if not fitting or (len(fitting) > 1 and re.fullmatch(QUESTION_NUMBER, name)):
            unmatched += 1
        else:
            tags |= dict.fromkeys(fitting, concepts)
    return tags, unmatched
