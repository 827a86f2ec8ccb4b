"""What a file holds: its people, its questions, and the marks that join them."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from kt_core.answers import COLUMNS


@dataclass(frozen=True)
class Gradebook:
    format: str
    notes: list[str]
    """What was left out or reinterpreted, and why."""
    people: pd.DataFrame
    """student, name, id, email, username, other id, anonymous."""
    questions: pd.DataFrame
    """item, label, variant, assessment, key, concepts."""
    marks: pd.DataFrame
    """person, question, score, points, time, serial, concepts; in the order answered.

    A score of NaN says that the student was excused or absent."""
    title: str
    """If the file is one assessment but does not name it, a name to suggest. Otherwise empty."""
    words: list[str]
    """Letters and words that a `scale` would turn into marks."""
    sheet: str

    @cached_property
    def answers(self) -> pd.DataFrame:
        marks = self.marks[self.marks["score"].notna()]
        return as_answers(marks, self.people, self.questions)

    def compact_answers(self) -> pd.DataFrame:
        """`answers` with its text as categories, for a file so large that memory matters."""
        tables = (self.marks[self.marks["score"].notna()], self.people, self.questions)
        return as_answers(
            *(t.astype(dict.fromkeys(t.select_dtypes("str"), "category")) for t in tables)
        )


def as_answers(marks: pd.DataFrame, people: pd.DataFrame, questions: pd.DataFrame) -> pd.DataFrame:
    """The answers table, where `person` and `question` in `marks` are labels of the other two."""
    columns: dict[str, object] = {}
    for table, key in ((questions, "question"), (people, "person")):
        at = table.index.get_indexer(marks[key])
        columns |= {
            name: table[name].array.take(at) for name in table.columns.intersection(COLUMNS)
        }
    columns |= {name: marks[name].array for name in marks.columns.intersection(COLUMNS)}
    return pd.DataFrame(columns, columns=list(COLUMNS), copy=False)
