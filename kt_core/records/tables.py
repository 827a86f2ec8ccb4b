"""The records of one class."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
import pandas as pd

from kt_core.answers import display_names
from kt_core.gradebooks.gradebook import as_answers
from kt_core.gradebooks.labels import plain
from kt_core.gradebooks.questions import item_names

Alias = tuple[str, str]
"""What a student is known by: a kind (id, email, login, name or code) and its value."""

TIME = "datetime64[us]"
SCHEMA = {
    "students": {"student": "str", "name": "str"},
    # `source` is the format of the file that gave the alias.
    "aliases": {"person": "int64", "kind": "str", "value": "str", "source": "str"},
    "assessments": {"title": "str", "day": TIME, "position": "int64"},
    "questions": {
        "assessment": "str",
        "label": "str",
        "variant": "str",
        "key": "str",
        "concepts": "str",
        "own_tags": "bool",
        "excluded": "bool",
    },
    # `imported` is the score as the file gave it, so that the same file cannot undo a correction.
    "marks": {
        "person": "int64",
        "question": "int64",
        "score": "float64",
        "imported": "float64",
        "points": "float64",
        "time": TIME,
        "serial": "float64",
    },
    "renames": {"old": "str", "new": "str"},
    "uploads": {"digest": "str"},
    "notes": {"person": "int64", "concept": "str", "text": "str", "verdict": "str"},
    "reteaches": {"person": "int64", "concept": "str", "day": TIME, "after": "str"},
    "seats": {"person": "int64", "concept": "str", "team": "int64"},
}
TEACHING = ("notes", "reteaches", "seats")
"""The tables that the teacher writes, each with a `person` and a `concept`."""


def typed(name: str, rows: pd.DataFrame | None = None) -> pd.DataFrame:
    """The rows with just the columns of this table, each of its proper type."""
    rows = pd.DataFrame(columns=list(SCHEMA[name])) if rows is None else rows
    return rows[list(SCHEMA[name])].astype(SCHEMA[name]).set_axis(rows.index.astype("int64"))


@dataclass(frozen=True)
class Records:
    """Each table is indexed by whole-number ids, to which `person` and `question` refer."""

    students: pd.DataFrame = field(default_factory=partial(typed, "students"))
    aliases: pd.DataFrame = field(default_factory=partial(typed, "aliases"))
    assessments: pd.DataFrame = field(default_factory=partial(typed, "assessments"))
    questions: pd.DataFrame = field(default_factory=partial(typed, "questions"))
    marks: pd.DataFrame = field(default_factory=partial(typed, "marks"))
    renames: pd.DataFrame = field(default_factory=partial(typed, "renames"))
    uploads: pd.DataFrame = field(default_factory=partial(typed, "uploads"))
    notes: pd.DataFrame = field(default_factory=partial(typed, "notes"))
    reteaches: pd.DataFrame = field(default_factory=partial(typed, "reteaches"))
    seats: pd.DataFrame = field(default_factory=partial(typed, "seats"))

    def next_ids(self, name: str, count: int) -> pd.Index:
        first = getattr(self, name).index.to_numpy().max(initial=0) + 1
        return pd.RangeIndex(first, first + count)

    def extended(self, name: str, rows: pd.DataFrame) -> Self:
        """With these rows at the end of a table, under its `next_ids`."""
        rows = typed(name, rows.set_axis(self.next_ids(name, len(rows))))
        return replace(self, **{name: pd.concat([getattr(self, name), rows])})

    @cached_property
    def names(self) -> pd.Series:
        """What to call each student, by id and in alphabetical order."""
        names = self.students["student"].map(display_names(self.students)).astype("str")
        return names.sort_values(key=lambda names: names.map(plain))

    @cached_property
    def items(self) -> pd.Series:
        """What to call each question, by id."""
        return item_names(self.questions)

    def answers(self) -> pd.DataFrame:
        """The answers table, without excluded questions."""
        questions = self.questions.assign(item=self.items)
        marks = self.marks.join(questions[["assessment", "excluded"]], on="question")
        marks = marks[~marks["excluded"]].join(self.assessments.set_index("title"), on="assessment")
        marks["time"] = marks["time"].fillna(marks["day"])

        # A quiz may have come both question by question and as one mark in a gradebook.
        whole = marks["question"].map(questions["label"] == questions["assessment"]).astype(bool)
        if whole.any():
            only_whole = whole.groupby([marks["person"], marks["assessment"]]).transform("all")
            marks = marks[only_whole | ~whole]

        # Undated work follows the dated work that comes before it in the teacher's order.
        reached = marks["time"].groupby(marks["position"]).max().cummax().ffill()
        when = marks["time"].groupby([marks["person"], marks["position"]]).ffill()
        when = when.fillna(reached.reindex(marks["position"]).set_axis(marks.index))
        order = np.lexsort((marks["position"], when.to_numpy().view(np.int64)))
        return as_answers(marks.iloc[order], self.students, questions)
