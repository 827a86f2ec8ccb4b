"""Read a gradebook, whichever system or hand it came from."""

import re
from pathlib import PurePath

import numpy as np
import pandas as pd

from kt_core.answers import OVERALL
from kt_core.arrays import Ints
from kt_core.gradebooks.columns import find_work
from kt_core.gradebooks.dates import parse_dates
from kt_core.gradebooks.entries import Entries
from kt_core.gradebooks.errors import GradebookError, quoted
from kt_core.gradebooks.gradebook import Gradebook
from kt_core.gradebooks.header import Columns, Header, exported_header, hand_kept_header
from kt_core.gradebooks.labels import Role
from kt_core.gradebooks.marks import Scale
from kt_core.gradebooks.questions import all_tags, item_names, list_questions
from kt_core.gradebooks.roster import identify
from kt_core.gradebooks.rows import sort_rows
from kt_core.gradebooks.scores import Maxima, read_scores
from kt_core.gradebooks.sheets import File, Source
from kt_core.gradebooks.texts import Texts
from kt_core.gradebooks.titles import QUESTION_NUMBER
from kt_core.wording import listing

MOST_QUESTIONS_IN_A_QUIZ = 100
FILE_NAME_ENDING = (
    r"(?i)([ -]+\(?(scores|grades|responses|Quiz Student Analysis Report)\)?)?( ?\(\d+\))?$"
)


def read_gradebook(
    source: Source | File,
    *,
    maxima: Maxima = None,
    day_first: bool | None = None,
    sheet: str | None = None,
    scale: Scale | None = None,
    columns: Columns | None = None,
) -> Gradebook:
    """Read a path, bytes or a binary file. docs/files.md lists the formats.

    The options apply only where the file does not say. `maxima` maps a column or question to its
    marks available, or is "highest" to use the best mark in each. `sheet` names one to read,
    `scale` maps letters and words to shares from 0 to 1, and `columns` maps titles that were not
    recognised to what they hold, such as "student". Raises GradebookError if the file is faulty,
    or ambiguous without an option.
    """
    file = source if isinstance(source, File) else File.of(source)
    notes: list[str] = []
    header = _header(file, sheet, columns or {}, notes)
    file_name = file.name
    del file  # Its bytes can be as large as all that follows.
    header.sheet.prepare(column for columns in header.roles.values() for column in columns)
    rows = sort_rows(header, notes)
    if not len(rows.body):
        raise GradebookError("The file has a header but no marks under it.")
    entries = Entries.of(header, rows, find_work(header, rows, notes))
    question, questions = list_questions(entries)
    is_long = header.score_role is not None and header.hand_kept
    questions["item"] = item_names(questions, shared_titles=is_long)
    scores = read_scores(entries, Texts(question, questions["item"]), maxima, scale or {}, notes)

    kept = np.flatnonzero(~np.isnan(scores.score) | scores.excused)
    entries = entries[kept] if len(kept) < len(question) else entries
    person, people = identify(entries, notes)
    time = parse_dates(
        entries.fields[Role.TIME], day_first, lambda at: entries.place(at, Role.TIME)
    )
    tags = entries.fields[Role.CONCEPTS]
    questions["concepts"] = all_tags(tags, question[kept], len(questions))
    questions = questions[np.bincount(question[kept], minlength=len(questions)) > 0]
    if (questions["concepts"] == "").all():
        notes.append(f"No question has a concept, so the only estimate is {OVERALL} until some do.")

    order = _chronological(person, time)
    marks = {"person": person, "question": question[kept], "time": time}
    marks |= {
        "score": scores.score[kept],
        "points": scores.points[kept],
        "serial": entries.serials(),
    }
    table = pd.DataFrame({name: values[order] for name, values in marks.items()}, copy=False)
    return Gradebook(
        format=header.format.name,
        notes=notes,
        people=people,
        questions=questions,
        marks=table.assign(concepts=tags[order].series()),
        title=_title(file_name, header) if _is_unnamed_quiz(header, questions, table) else "",
        words=scores.words,
        sheet=header.sheet.name,
    )


def _header(file: File, name: str | None, columns: Columns, notes: list[str]) -> Header:
    """A known export wherever it is in the workbook, or else the first sheet that has marks."""
    sheets = []
    for sheet in file.sheets(name):
        if not columns and (header := exported_header(sheet)):
            return header
        sheets.append(sheet)
    errors = []
    for sheet in sorted(sheets, key=lambda sheet: not sheet.height):
        try:
            header = hand_kept_header(sheet, columns)
            if len(sheets) > 1:
                find_work(header, sort_rows(header, []), [])
        except GradebookError as error:
            errors.append(error)
            continue
        if others := [
            quoted(other.name) for other in sheets if other.height and other is not sheet
        ]:
            notes.append(f"Read the sheet {quoted(sheet.name)}, and not {listing(others)}.")
        return header
    raise errors[0] if errors else GradebookError("The workbook has no sheets.")


def _chronological(person: Ints, time: np.ndarray) -> Ints:
    """By time, unless each student's rows already are. Undated rows stay behind the one before."""
    unchanged = np.arange(len(time))
    if np.isnat(time).all():
        return unchanged
    if np.isnat(time).any():
        time = pd.Series(time).groupby(person).ffill().groupby(person).bfill().to_numpy()
    ticks = time.view(np.int64)
    in_order = (pd.Series(ticks).groupby(person).cummax() == ticks).all()
    return unchanged if in_order else np.argsort(ticks, kind="stable")


def _is_unnamed_quiz(header: Header, questions: pd.DataFrame, marks: pd.DataFrame) -> bool:
    labels = questions["label"][questions["assessment"] == ""]
    if labels.empty or not header.score_role or header.format.one_quiz:
        return not labels.empty
    return bool(
        header.hand_kept
        and len(labels) <= MOST_QUESTIONS_IN_A_QUIZ
        and labels.str.fullmatch(QUESTION_NUMBER).all()
        and marks["time"].dt.normalize().nunique() <= 1
        and not marks.duplicated(["person", "question"]).any()
    )


def _title(file_name: str, header: Header) -> str:
    """The line above the header, or the file's name without what systems add to it."""
    above = [[cell for cell in row if cell] for row in header.sheet.top[: header.row]]
    lone = [cells[0] for cells in above if len(cells) == 1]
    stem = re.sub(FILE_NAME_ENDING, "", PurePath(file_name).stem.replace("_", " "))
    sheet = (
        ""
        if re.fullmatch(r"(?i)(\w+ ?\d|raw ?report.*)?", header.sheet.name)
        else header.sheet.name
    )
    return (lone[0] if lone else f"{stem} {sheet}".strip() or "Assessment")[:80]
