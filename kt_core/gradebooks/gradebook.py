"""What a file holds: its people, its questions, and the marks that join them."""

from dataclasses import dataclass, replace
from functools import partial
from operator import call
from typing import Self

import pandas as pd
import pyarrow as pa

from kt_core.data.memo import memoized_property
from kt_core.gradebooks.bulk import in_parallel, taken
from kt_core.gradebooks.score_columns import Column

ALWAYS = ("student", "item", "concepts", "score", "time", "points", "assessment", "name")
WHERE_GIVEN = ("class", "topics", "response")
"""The answers table's columns, in order. Any chosen group labels follow them."""
LABEL_PREFIX = "label: "


@dataclass(frozen=True)
class Gradebook:
    format: str
    notes: list[str]
    """What was left out or reinterpreted, and why."""
    people: pd.DataFrame
    """student, name, id, email, username, other id, anonymous, and "label: …" for each label."""
    questions: pd.DataFrame
    """item, label, variant, assessment, key, concepts, and the right `answer` if it is stated."""
    marks: pd.DataFrame
    """person, question, score, points, time, serial, concepts and any of `WHERE_GIVEN`; in the
    order answered. A score of NaN says that the student was excused or absent."""
    title: str
    """If the file is one assessment but does not name it, a name to suggest. Otherwise empty."""
    words: list[str]
    """Letters and words that a `scale` would turn into marks."""
    strays: list[str]
    """Those of them that stand among numbers, where A is likelier to be an absence than a grade."""
    sheets: list[str]
    """Those that were read. Empty for a text file."""
    columns: list[Column]
    """What each column was taken to hold, and why."""
    encoding: str
    """That of a text file which is not in Unicode. Otherwise empty."""
    unmarked: frozenset[str] | None = None
    """The names and ids of students whose rows are blank. None for a log or a quiz's responses,
    which list only those who took part."""

    @memoized_property
    def answers(self) -> pd.DataFrame:
        marks = self.marks[self.marks["score"].notna()]
        return as_answers(marks, self.people, self.questions)

    def compact_answers(self) -> pd.DataFrame:
        """`answers` with its text as categories, for a file so large that memory matters."""
        tables = (self.marks[self.marks["score"].notna()], self.people, self.questions)
        answers = as_answers(
            *(t.astype(dict.fromkeys(t.select_dtypes("str"), "category")) for t in tables)
        )
        pa.default_memory_pool().release_unused()
        return answers

    @memoized_property
    def classes(self) -> list[str]:
        """Those with a mark, in order of appearance. Empty if the file names none."""
        if "class" not in self.marks:
            return []
        return self.marks["class"][self.marks["score"].notna()].unique().tolist()

    def only(self, name: str) -> Self:
        """The part of the file that is about one of its `classes`."""
        part = self.with_marks(self.marks[self.marks["class"] == name])
        student = part.people["student"].str.removesuffix(f" ({name})")
        sheets = [sheet for sheet in self.sheets if name in sheet] or self.sheets
        columns = [column for column in self.columns if column.sheet in sheets or not sheets]
        people = part.people.assign(student=student)
        return replace(part, people=people, sheets=sheets, columns=columns)

    def with_marks(self, marks: pd.DataFrame) -> Self:
        """With only these of its marks, and their people and questions."""
        return replace(
            self,
            marks=marks.reset_index(drop=True),
            people=self.people[self.people.index.isin(marks["person"])],
            questions=self.questions[self.questions.index.isin(marks["question"])],
        )


def as_answers(marks: pd.DataFrame, people: pd.DataFrame, questions: pd.DataFrame) -> pd.DataFrame:
    """The answers table, where `person` and `question` in `marks` are labels of the other two."""
    labels = [name for name in people if name.startswith(LABEL_PREFIX)]
    order = [*ALWAYS, *(name for name in WHERE_GIVEN if name in marks), *labels]
    lookups: dict[str, partial] = {}
    for table, key in ((questions, "question"), (people, "person")):
        at = marks[key].to_numpy()
        if not table.index.equals(pd.RangeIndex(len(table))):
            at = table.index.get_indexer(at)
        wanted = (name for name in order if name in table and name not in marks)
        lookups |= {name: partial(taken, table[name], at) for name in wanted}
    columns = dict(zip(lookups, in_parallel(call, lookups.values(), len(marks)), strict=True))
    columns |= {name: marks[name].array for name in order if name in marks}
    titles = {name: name.removeprefix(LABEL_PREFIX) for name in labels}
    titles = {name: title for name, title in titles.items() if title not in (*ALWAYS, *WHERE_GIVEN)}
    return pd.DataFrame({titles.get(name, name): columns[name] for name in order}, copy=False)
