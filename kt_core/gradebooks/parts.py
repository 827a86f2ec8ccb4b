"""Read one sheet, as far as that can be done without the others."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kt_core.gradebooks.choices import chosen_options
from kt_core.gradebooks.clues import names_a_question, names_work
from kt_core.gradebooks.columns import find_work
from kt_core.gradebooks.dates import Place
from kt_core.gradebooks.entries import Entries
from kt_core.gradebooks.errors import NoMarks
from kt_core.gradebooks.evidence import Evidence
from kt_core.gradebooks.header import Header
from kt_core.gradebooks.labels import Role
from kt_core.gradebooks.options import Options
from kt_core.gradebooks.questions import item_names, list_questions
from kt_core.gradebooks.roles import decide_columns
from kt_core.gradebooks.roster import identify, names_and_ids
from kt_core.gradebooks.rows import sort_rows
from kt_core.gradebooks.score_columns import Column
from kt_core.gradebooks.scores import read_scores
from kt_core.gradebooks.texts import Texts

TERM = r"(?i)\b(autumn|fall|winter|spring|summer|term|semester|quarter|[tq][1-6])\b"


@dataclass
class Part:
    """The marks on a sheet, or on several put together."""

    header: Header
    people: pd.DataFrame
    """A row for each student in each class."""
    questions: pd.DataFrame
    marks: dict[str, np.ndarray]
    """person, question, score, points and serial, for each mark."""
    texts: dict[Role, Texts]
    """The time and concepts of each mark, and where given its topics, response and key."""
    date_place: Place
    words: dict[str, bool]
    stated_class: str = ""
    """What a line above the header calls the class."""
    unmarked: frozenset[str] | None = None
    """As in `Gradebook`."""

    @property
    def name(self) -> str:
        return self.header.sheet.name

    @property
    def is_named_for_work(self) -> bool:
        """Test 2 or Spring, but not 8A, which on a tab is no question's number."""
        is_work = names_work(self.name) and not names_a_question(self.name)
        return is_work or bool(re.search(TERM, self.name))

    @property
    def is_log(self) -> bool:
        """A title means one question, in whichever assessment it turns up."""
        return self.header.score_role is not None and self.header.hand_kept


def read_part(header: Header, options: Options, columns: list[Column], notes: list[str]) -> Part:
    """Adds the sheet's columns to `columns` as soon as their roles are decided."""
    sheet = header.sheet
    sheet.fill_down(header.row, but=header.roles[header.score_role] if header.score_role else [])
    sheet.prepare(header.columns_to_read())
    rows = sort_rows(header, notes)
    if not len(rows.body):
        raise NoMarks("The file has a header but no marks under it.")
    if not header.score_role:
        sheet.prepare_rest()
    evidence = Evidence(header, rows, options)
    columns += (decided := decide_columns(evidence))
    works = find_work(evidence, decided, notes)
    classes = [column.position for column in decided if column.role == Role.CLASS]
    header = replace(header, roles=header.roles | {Role.CLASS: classes})

    entries = Entries.of(header, rows, works)
    question, questions = list_questions(entries)
    questions["item"] = item_names(
        questions, shared_titles=bool(header.score_role and header.hand_kept)
    )
    scores = read_scores(entries, Texts(question, questions["item"]), options, notes)
    marks: dict[str, np.ndarray] = {
        "question": question,
        "score": scores.score,
        "points": scores.points,
    }
    if not (kept := ~np.isnan(scores.score) | scores.excused).all():
        at = np.flatnonzero(kept)
        entries, marks = entries[at], {name: values[at] for name, values in marks.items()}
    labels = {column.name: column.position for column in decided if column.role == Role.LABEL}
    person, people = identify(entries, labels, notes)

    fields, is_register = entries.fields, not (header.score_role or header.format.one_quiz)
    texts: dict[Role, Texts] = {
        role: fields[role]
        for role in (Role.TIME, Role.CONCEPTS, Role.TOPICS, Role.KEY)
        if role in fields
    }
    if Role.RESPONSE in fields:
        texts[Role.RESPONSE] = chosen_options(
            fields[Role.RESPONSE], fields.get(Role.KIND), marks["question"], marks["score"]
        )
    return Part(
        header,
        people,
        questions,
        marks | {"person": person, "serial": entries.serial},
        texts,
        lambda entry: entries.place(entry, Role.TIME),
        scores.words,
        rows.facts.get(Role.CLASS, ""),
        names_and_ids(header, rows.body[~np.isin(rows.body, entries.row)]) if is_register else None,
    )


def title_line(header: Header) -> str:
    """The first line above the header that is a title and nothing else. Empty if there is none."""
    above = [[cell for cell in row if cell] for row in header.sheet.top[: header.row]]
    return next((cells[0] for cells in above if len(cells) == 1), "")


def telling_name(header: Header) -> str:
    """The sheet's name, unless a program gave it."""
    name = header.sheet.name
    is_default = re.fullmatch(r"(?i)(sheet|tabelle|hoja|feuil+e?|foglio|planilha|blad) ?\d*", name)
    return "" if is_default or header.format.whole_workbook else name
