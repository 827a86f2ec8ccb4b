"""Read a gradebook, whichever system or hand it came from."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from kt_core.data.answers import OVERALL
from kt_core.gradebooks.bulk import in_parallel
from kt_core.gradebooks.classes import NO_CLASS, across_classes
from kt_core.gradebooks.dates import chronological, parse_dates, settle_far_dates
from kt_core.gradebooks.delimited import ENCODING_NAMES
from kt_core.gradebooks.errors import GradebookError
from kt_core.gradebooks.gradebook import Gradebook
from kt_core.gradebooks.header import Header
from kt_core.gradebooks.labels import Role
from kt_core.gradebooks.limits import check_estimates
from kt_core.gradebooks.marks import Scale
from kt_core.gradebooks.options import ChosenRoles, FarDates, Maxima, Options
from kt_core.gradebooks.parts import Part, telling_name, title_line
from kt_core.gradebooks.questions import all_tags
from kt_core.gradebooks.roster import one_row_each
from kt_core.gradebooks.score_columns import Column
from kt_core.gradebooks.selection import read_sheets
from kt_core.gradebooks.sheets import File, Source
from kt_core.gradebooks.tabs import join_sheets, without_class
from kt_core.gradebooks.tags import OVERALL_TAG, match_tags, read_tag_table
from kt_core.gradebooks.texts import Texts
from kt_core.gradebooks.titles import QUESTION_NUMBER
from kt_core.wording import count

MOST_QUESTIONS_IN_A_QUIZ = 100
FILE_NAME_ENDING = (
    r"(?i)([ -]+\(?(scores|grades|responses|Quiz Student Analysis Report)\)?)?( ?\(\d+\))?$"
)


def read_gradebook(
    source: Source | File,
    *,
    maxima: Maxima = None,
    day_first: bool | None = None,
    far_dates: FarDates = None,
    sheet: str | None = None,
    scale: Scale | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    tags: Source | File | None = None,
) -> Gradebook:
    """Read a path, bytes or a binary file. docs/files.md lists the formats.

    These options apply only where the file does not say:

    - `maxima` maps a column or question to its marks available, or is "highest" to use the best
      mark in each column that is known to be work.
    - `day_first` says how to read 03/04/2026.
    - `far_dates` is "keep" or "correct", for a date whose year looks mistyped.
    - `scale` maps letters and words to shares from 0 to 1.
    - `tags` is a table of questions and their concepts.

    These override it:

    - `sheet` names the one to read, instead of every visible sheet with marks.
    - `columns` maps titles to what they hold, such as "student", "mark", "label" or "ignore".
    - `encoding` is that of a text file, such as "cp1250".

    Raises GradebookError if the file is faulty, or ambiguous without an option.

    >>> gradebook = read_gradebook(b"Name,Quiz 1 /10\\nAda Quill,8\\nBram Voss,abs")
    >>> gradebook.answers[["name", "item", "score"]].to_numpy().tolist()
    [['Ada Quill', 'Quiz 1', 0.8]]
    """
    options = Options(ChosenRoles(columns or {}), maxima, scale or {})
    notes: list[str] = []
    decided: list[Column] = []
    file = File.of(source)
    file_name, sheets = file.name, list(file.sheets(sheet, encoding, notes))
    del file  # Its bytes can be as large as all that follows.
    try:
        parts, tag_tables = read_sheets(sheets, options, decided, notes)
        part = join_sheets(parts, notes) if len(parts) > 1 else parts[0]
        dates = part.texts[Role.TIME]
        time = parse_dates(dates, day_first, part.date_place)
        time = settle_far_dates(time, dates, far_dates, part.date_place, notes)
    except GradebookError as error:
        error.columns = decided
        raise
    for table in tag_tables + ([] if tags is None else [read_tag_table(File.of(tags))]):
        part = _tagged(part, table, notes)

    people, marks = _people_and_marks(part, time, notes)
    questions = _questions(part, len(people), notes)
    header = part.header
    if found := header.sheet.encoding:
        name = ENCODING_NAMES.get(found, found)
        notes.append(f"Read the text as {name}. If names look wrong, choose another encoding.")
    title = _title(file_name, header, alone=len(parts) == 1)
    return Gradebook(
        format=header.format.name,
        notes=notes,
        people=people,
        questions=questions,
        marks=marks,
        title=title if _is_unnamed_quiz(header, questions, marks) else "",
        words=list(part.words),
        strays=[word for word, among_numbers in part.words.items() if among_numbers],
        sheets=[one.name for one in parts if one.name],
        columns=decided,
        encoding=header.sheet.encoding,
        unmarked=part.unmarked,
    )


def _tagged(part: Part, table: pd.DataFrame, notes: list[str]) -> Part:
    """With the table's concepts and topics for the marks that have none."""
    found, unmatched = match_tags(table, part.questions)
    unused = f" Nothing in the file fits {count(unmatched, 'row')} of it." if unmatched else ""
    notes.append(f"Took tags for {count(len(found), 'question')} from the table of tags.{unused}")
    found = found.reindex(part.questions.index, fill_value="")
    untagged, texts = part.texts[Role.CONCEPTS].blank, dict(part.texts)
    for role in (Role.CONCEPTS, Role.TOPICS):
        given = Texts(part.marks["question"], found[role]).blanked(~untagged)
        texts[role] = texts[role].otherwise(given) if role in texts else given
    return replace(part, texts=texts)


def _people_and_marks(
    part: Part, time: np.ndarray, notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A child in two classes becomes one person, and each mark keeps the class it was gained in."""
    people, marks = part.people, part.marks | {"time": time}
    texts = {
        str(role): cells
        for role, cells in part.texts.items()
        if role == Role.CONCEPTS or (role not in (Role.TIME, Role.KEY) and not cells.blank.all())
    }
    if (people["class"] != "").any():
        people = people.replace({"class": {"": NO_CLASS}})
        texts["class"] = Texts(marks["person"], people["class"])
        people["student"] = across_classes(people, notes)
        child = pd.factorize(people["student"])[0]
        people, marks["person"] = one_row_each(people, child), child[marks["person"]]
    order = chronological(marks["person"], time)

    def in_order(column: np.ndarray | Texts) -> np.ndarray | pd.Series:
        return column[order].series() if isinstance(column, Texts) else column[order]

    columns = marks | texts
    ordered = zip(columns, in_parallel(in_order, columns.values(), len(time)), strict=True)
    return people.drop(columns="class"), pd.DataFrame(dict(ordered), copy=False)


def _questions(part: Part, students: int, notes: list[str]) -> pd.DataFrame:
    """Those with a mark, with their concepts and any right answer that the file states."""
    question, size = part.marks["question"], len(part.questions)
    questions = part.questions.assign(concepts=all_tags(part.texts[Role.CONCEPTS], question, size))
    questions["answer"] = ""
    if Role.KEY in part.texts:
        # Versions of a paper may have different keys under one number.
        keys = part.texts[Role.KEY].series().replace("", None).groupby(question)
        agreed = keys.first()[keys.nunique() == 1]
        questions.loc[agreed.index, "answer"] = agreed
    questions = questions[np.bincount(question, minlength=size) > 0]
    concepts = {name for tags in questions["concepts"].unique() for name in tags.split(";")} - {""}
    check_estimates(students, len(concepts), len(question))
    if not concepts:
        notes.append(f"No question has a concept, so the only estimate is {OVERALL} until some do.")
    if OVERALL_TAG in concepts:
        notes.append(f"“{OVERALL_TAG}” is the file’s own concept, and “{OVERALL}” covers all work.")
    return questions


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


def _title(file_name: str, header: Header, *, alone: bool) -> str:
    """The line above the header, or the file's name without what systems add to it."""
    stem = re.sub(FILE_NAME_ENDING, "", PurePath(file_name).stem.replace("_", " "))
    sheet, line = telling_name(header), title_line(header)
    if not alone:
        sheet, line = "", without_class(line, header.sheet.name)
    return (line or f"{stem} {sheet}".strip() or "Assessment")[:80]
