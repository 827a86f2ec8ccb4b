"""Read a gradebook into the answers table."""

from dataclasses import dataclass

import pandas as pd

from kt_core.answers import OVERALL, filled_times, split_concepts, tidy
from kt_core.gradebooks.cells import Source, read_cells
from kt_core.gradebooks.errors import GradebookError
from kt_core.gradebooks.layout import find_header
from kt_core.gradebooks.long import read_long
from kt_core.gradebooks.marks import Maxima
from kt_core.gradebooks.roster import one_spelling
from kt_core.gradebooks.titles import QUESTION_NUMBER
from kt_core.gradebooks.wide import read_wide


@dataclass(frozen=True)
class Gradebook:
    answers: pd.DataFrame
    notes: list[str]
    """What was left out or reinterpreted, and why."""


def read_gradebook(
    source: Source, *, maxima: Maxima = None, day_first: bool | None = None
) -> Gradebook:
    """Read a CSV file, given as a path, bytes or a binary file. docs/files.md has the layouts.

    Both options apply only where the file does not say. `maxima` maps a column or question to its
    marks available, or is "highest" to use the best mark in each. Raises GradebookError if the
    file is faulty, or ambiguous without an option.
    """
    cells = read_cells(source)
    header, is_long = find_header(cells)
    notes: list[str] = []
    answers = (read_long if is_long else read_wide)(cells, header, maxima, day_first, notes)
    answers = tidy(answers.dropna(subset="score"))
    if answers.empty:
        raise GradebookError("All the work in the file is out of 0. Correct the marks available.")
    for column in ("student", "assessment"):
        answers[column] = one_spelling(answers[column])
    answers["concepts"] = _clean_tags(answers["concepts"])
    answers["item"] = _distinct_items(answers, notes)
    if (answers["concepts"] == "").all():
        notes.append(f"No question has a concept, so the only estimate is {OVERALL}.")
    return Gradebook(_in_order(answers), notes)


def _clean_tags(cells: pd.Series) -> pd.Series:
    tags = {cell: [tag.strip() for tag in cell.split(";")] for cell in cells.unique()}
    every = pd.Series([tag for listed in tags.values() for tag in listed], dtype="str")
    usual = dict(zip(every, one_spelling(every), strict=True))
    cleaned = {}
    for cell, listed in tags.items():
        names = dict.fromkeys(usual[tag] for tag in listed)
        cleaned[cell] = ";".join(name for name in names if split_concepts(name))
    return cells.map(cleaned).astype("str")


def _distinct_items(answers: pd.DataFrame, notes: list[str]) -> pd.Series:
    """Q1 of one quiz is not Q1 of the next."""
    item, assessment = answers["item"], answers["assessment"]
    shared = assessment.groupby(item).nunique().loc[lambda assessments: assessments > 1].index
    clash = item.isin(shared[shared.str.fullmatch(QUESTION_NUMBER)]) & (assessment != "")
    if clash.any():
        notes.append(
            "Took the same question number in different assessments as different questions."
        )
    return item.mask(clash, assessment + " " + item)


def _in_order(answers: pd.DataFrame) -> pd.DataFrame:
    """Sorted by time, unless each student's rows already are. Ties keep the file's order."""
    times = filled_times(answers)
    if not (times.groupby(answers["student"]).diff() < pd.Timedelta(0)).any():
        return answers
    return answers.loc[times.sort_values(kind="stable").index].reset_index(drop=True)
