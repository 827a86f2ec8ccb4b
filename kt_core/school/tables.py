"""The records of a course, or of some of its classes, as tables that refer to each other by id."""

from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray, take

from kt_core.data.answers import display_names
from kt_core.data.kinds import suggest_kind
from kt_core.data.memo import memoized, memoized_property
from kt_core.gradebooks.gradebook import as_answers
from kt_core.gradebooks.labels import plain
from kt_core.gradebooks.questions import item_names
from kt_core.gradebooks.titles import numbered
from kt_core.school.row_keys import arrays, equal_rows, row_codes

Alias = tuple[str, str]
"""What a student is known by: a kind (id, email, login, name or code) and its value."""

ID, TEXT, NUMBER, FLAG, TIME = "int64", "str", "float64", "bool", "datetime64[us]"
BLANKS = {TEXT: "", NUMBER: np.nan, FLAG: False, TIME: pd.NaT}
SCHEMA = {
    "classes": {"name": TEXT, "year": TEXT, "archived": FLAG},
    # `student` is the id that the first file gave. The student's own id is the row's.
    "students": {"student": TEXT, "name": TEXT},
    # `source` is the format of the file that gave the alias.
    "aliases": {"person": ID, "kind": TEXT, "value": TEXT, "source": TEXT},
    # A group label, such as "PP" with the value "Y".
    "labels": {"person": ID, "name": TEXT, "value": TEXT},
    # Either date may be unknown, so `ended` says whether the student has gone.
    "enrolments": {"class_id": ID, "person": ID, "joined": TIME, "until": TIME, "ended": FLAG},
    # In teaching order. `prerequisites` holds names of concepts, joined by ";".
    "concepts": {"name": TEXT, "topic": TEXT, "prerequisites": TEXT},
    # The course's grading scale, lowest first. With no rows, it is marked in percentages.
    "levels": {"name": TEXT, "score": NUMBER, "meets": FLAG},
    # `assessment` is a title that no other assessment of the course has. `key` is the question's
    # id in the system that it came from, and `answer` is the right answer or option.
    "questions": {
        "assessment": TEXT,
        "label": TEXT,
        "variant": TEXT,
        "key": TEXT,
        "concepts": TEXT,
        "own_tags": FLAG,
        "excluded": FLAG,
        "points": NUMBER,
        "text": TEXT,
        "answer": TEXT,
        "link": TEXT,
        "answer_checked": FLAG,
        # If it is an earlier question set again, as in a starter: that question's id.
        "original": NUMBER,
    },
    # One class doing one assessment. `kind` is test, quiz or practice, or empty to go by the title.
    "sittings": {"class_id": ID, "title": TEXT, "day": TIME, "position": ID, "kind": TEXT},
    # `imported` is the score as the file gave it, so that the same file cannot undo a correction.
    "marks": {
        "class_id": ID,
        "person": ID,
        "question": ID,
        "score": NUMBER,
        "imported": NUMBER,
        "points": NUMBER,
        "time": TIME,
        "serial": NUMBER,
        "response": TEXT,
    },
    "absences": {"class_id": ID, "person": ID, "question": ID},
    "renames": {"old": TEXT, "new": TEXT},
    # What the teacher has changed by hand, so that a later file cannot bring the old form back:
    # an assessment's title, the time of a mark, and a mark, or an absence, that was taken away.
    "retitles": {"old": TEXT, "new": TEXT},
    "redatings": {"person": ID, "question": ID, "time": TIME, "new_time": TIME},
    "removals": {"person": ID, "question": ID, "time": TIME, "score": NUMBER},
    "uploads": {"class_id": ID, "digest": TEXT},
    "notes": {"class_id": ID, "person": ID, "concept": TEXT, "text": TEXT, "verdict": TEXT},
    "reteaches": {"class_id": ID, "person": ID, "concept": TEXT, "day": TIME, "after": TEXT},
    "group_members": {"class_id": ID, "person": ID, "concept": TEXT, "team": ID},
    # An action of the plan that the teacher set aside on `day`, when `after` was the latest work.
    "deferrals": {"class_id": ID, "action": TEXT, "concept": TEXT, "day": TIME, "after": TEXT},
}
REFERENCES = {"class_id": "classes", "person": "students", "question": "questions"}
"""The columns that hold another table's ids."""
PERSONAL = tuple(name for name, columns in SCHEMA.items() if "person" in columns)
"""The tables whose rows are each about one student."""
TEACHING = ("notes", "reteaches", "group_members")
"""The tables that the teacher writes, each with a `person` and a `concept`."""
PRIVATE = (*TEACHING, "deferrals", "uploads")
"""The tables whose rows only their own class sees."""


def typed(name: str, rows: pd.DataFrame | None = None) -> pd.DataFrame:
    """The rows with just this table's columns, each of its proper type. Absent ones are blank."""
    if rows is None:
        return _empty(name).copy(deep=False)
    columns = {}
    for column, kind in SCHEMA[name].items():
        cells = rows[column] if column in rows else pd.Series(BLANKS[kind], rows.index, kind)
        columns[column] = (cells if cells.dtype == kind else cells.astype(kind)).array
    return pd.DataFrame(columns, rows.index.astype(ID))


@memoized(len(SCHEMA))
def _empty(name: str) -> pd.DataFrame:
    return typed(name, pd.DataFrame(columns=list(SCHEMA[name])))


def _with_any(table: pd.DataFrame, **wanted: Collection[int]) -> pd.DataFrame:
    """The rows that have a wanted id in any of these columns."""
    if not len(table):
        return table
    kept = np.zeros(len(table), bool)
    for column, ids in wanted.items():
        cells = table[column].to_numpy()
        # Looking ids up in a table of flags is several times quicker than `isin`.
        flags = np.zeros(max([cells.max(), *ids]) + 1, bool)
        flags[list(ids)] = True
        kept |= flags[cells]
    return table if kept.all() else table[kept]


def _at(values: pd.Series, ids: pd.Series) -> ExtensionArray:
    """The value for each of these ids."""
    return values.array.take(values.index.get_indexer(ids))


def _lone_class() -> pd.DataFrame:
    return typed("classes", pd.DataFrame(index=[1]))


@dataclass(frozen=True)
class Records:
    """The tables of `SCHEMA`, each indexed by ids that never change and are never used again.

    Records are `opened` on some of a course's classes. They hold all that the course shares (its
    classes, curriculum, questions and sittings), and the students, marks and notes of those classes
    alone. `Records()` is a course with one unnamed, empty class.
    """

    classes: pd.DataFrame = field(default_factory=_lone_class)
    students: pd.DataFrame = field(default_factory=partial(typed, "students"))
    aliases: pd.DataFrame = field(default_factory=partial(typed, "aliases"))
    labels: pd.DataFrame = field(default_factory=partial(typed, "labels"))
    enrolments: pd.DataFrame = field(default_factory=partial(typed, "enrolments"))
    concepts: pd.DataFrame = field(default_factory=partial(typed, "concepts"))
    levels: pd.DataFrame = field(default_factory=partial(typed, "levels"))
    questions: pd.DataFrame = field(default_factory=partial(typed, "questions"))
    sittings: pd.DataFrame = field(default_factory=partial(typed, "sittings"))
    marks: pd.DataFrame = field(default_factory=partial(typed, "marks"))
    absences: pd.DataFrame = field(default_factory=partial(typed, "absences"))
    renames: pd.DataFrame = field(default_factory=partial(typed, "renames"))
    retitles: pd.DataFrame = field(default_factory=partial(typed, "retitles"))
    redatings: pd.DataFrame = field(default_factory=partial(typed, "redatings"))
    removals: pd.DataFrame = field(default_factory=partial(typed, "removals"))
    uploads: pd.DataFrame = field(default_factory=partial(typed, "uploads"))
    notes: pd.DataFrame = field(default_factory=partial(typed, "notes"))
    reteaches: pd.DataFrame = field(default_factory=partial(typed, "reteaches"))
    group_members: pd.DataFrame = field(default_factory=partial(typed, "group_members"))
    deferrals: pd.DataFrame = field(default_factory=partial(typed, "deferrals"))
    opened: tuple[int, ...] = (1,)
    first_free: Mapping[str, int] = field(default_factory=dict)
    """For each table, an id above any that is in use outside these records."""

    @classmethod
    def classless(cls) -> Self:
        """A course that has no class yet."""
        return cls(typed("classes"), opened=())

    @property
    def class_id(self) -> int:
        """The class that the records are opened on. Raises ValueError unless there is just one."""
        (only,) = self.opened
        return only

    def next_ids(self, name: str, count: int) -> pd.Index:
        """The ids that the next `count` rows of a table will get."""
        own = int(getattr(self, name).index.to_numpy().max(initial=0)) + 1
        first = max(own, self.first_free.get(name, 1))
        return pd.RangeIndex(first, first + count)

    def extended(self, name: str, rows: pd.DataFrame) -> Self:
        """With these rows at the end of a table. Rows that name no class go to the opened one."""
        if not len(rows):
            return self
        if "class_id" in SCHEMA[name] and "class_id" not in rows:
            rows = rows.assign(class_id=self.class_id)
        rows, table = typed(name, rows), getattr(self, name)
        rows.index = self.next_ids(name, len(rows))
        return replace(self, **{name: pd.concat([table, rows]) if len(table) else rows})

    def of_classes(self, class_ids: Collection[int]) -> Self:
        """The part that these classes see. A student who has moved in brings their marks."""
        class_id, person, ended = arrays(self.enrolments, ["class_id", "person", "ended"])
        is_theirs = np.isin(class_id, list(class_ids))
        people, present = person[is_theirs], person[is_theirs & ~ended]
        tables = {"students": self.students[self.students.index.isin(people)]}
        for name in ("aliases", "labels", "enrolments", "redatings", "removals"):
            tables[name] = _with_any(getattr(self, name), person=people)
        for name in ("marks", "absences"):
            tables[name] = _with_any(getattr(self, name), class_id=class_ids, person=present)
        for name in PRIVATE:
            tables[name] = _with_any(getattr(self, name), class_id=class_ids)
        first_free = {name: self.next_ids(name, 1)[0] for name in SCHEMA}
        return replace(self, **tables, opened=tuple(class_ids), first_free=first_free)

    def with_part(self, before: Self, after: Self) -> Self:
        """With a part that `of_classes` gave, `before`, replaced by its edited form, `after`."""
        tables = {
            name: pd.concat([getattr(self, name).drop(old.index), new]).sort_index()
            for name in SCHEMA
            if (old := getattr(before, name)) is not (new := getattr(after, name))
        }
        return replace(self, **tables)

    @memoized(16)
    def found[T](self, finding: Callable[..., T], *arguments: Hashable) -> T:
        """`finding(self, *arguments)`, worked out once."""
        return finding(self, *arguments)

    @memoized_property
    def on_roll(self) -> pd.Index:
        """The students who are now in one of the opened classes."""
        rows = self.enrolments
        present = rows["person"][rows["class_id"].isin(self.opened) & ~rows["ended"]]
        return self.students.index[self.students.index.isin(present)]

    @memoized_property
    def keys(self) -> pd.Series:
        """Each student's `student` in the answers table. Two classes may both have an id "1"."""
        return numbered(self.students["student"])

    @property
    def anonymous_keys(self) -> pd.Series:
        """Numbers to stand for `keys`. They sort in the same order, so every estimate stays."""
        return self.keys.rank(method="first").map("{:08.0f}".format)

    @memoized_property
    def names(self) -> pd.Series:
        """What to call each student, by id and in alphabetical order."""
        names = self.keys.map(display_names(self.students.assign(student=self.keys))).astype("str")
        return names.sort_values(key=lambda names: names.map(plain))

    @memoized_property
    def class_names(self) -> pd.Series:
        """What to call each class, by id. Last year's 9M1 has its year after its name."""
        name, year = self.classes["name"], self.classes["year"]
        twin = name.duplicated(keep=False) & self.classes["archived"]
        names = name.mask(twin & (year != ""), name + " " + year)
        return numbered(names.iloc[self.classes["archived"].argsort(kind="stable")]).sort_index()

    @memoized_property
    def items(self) -> pd.Series:
        """What to call each question, by id."""
        return item_names(self.questions)

    @memoized_property
    def originals(self) -> pd.Series:
        """By id: the question that each one repeats, or itself if the course has no such one."""
        original, ids = self.questions["original"], self.questions.index
        return original.where(original.isin(ids), ids).astype(ID)

    @memoized_property
    def topics(self) -> dict[str, str]:
        """The topic of each concept that has one, in teaching order."""
        filed = self.concepts[self.concepts["topic"] != ""]
        return dict(zip(filed["name"], filed["topic"], strict=True))

    @property
    def own_sittings(self) -> pd.DataFrame:
        """The sittings of the opened classes."""
        return self.sittings[self.sittings["class_id"].isin(self.opened)]

    @memoized_property
    def kinds(self) -> pd.Series:
        """Each sitting's kind, by id: the stored one, or else the one that its title suggests."""
        stored, titles = self.sittings["kind"], self.sittings["title"]
        suggested = {title: suggest_kind(title).value for title in titles.unique()}
        return stored.mask(stored == "", titles.map(suggested)).astype("str")

    def answers(self, people: Collection[int] | None = None) -> pd.DataFrame:
        """The answers table of these `people`, or of all, without excluded questions.

        It has `kind`, and `class`, `topics` and `response` where the records have any. Group
        labels are never in it.
        """
        # A repeat is the same item as its original, so that the two tries can be compared.
        questions, first = self.questions, self.questions.index.get_indexer(self.originals)
        excluded = questions["excluded"].to_numpy()
        marks = self.marks if people is None else _with_any(self.marks, person=people)
        if excluded.any():
            marks = _with_any(marks, question=questions.index[~(excluded | excluded[first])])
        marks = self._with_sittings(marks)

        # A quiz may have come both question by question and as one mark in a gradebook.
        whole = np.asarray(_at(questions["label"] == questions["assessment"], marks["question"]))
        if whole.any():
            work = row_codes(arrays(marks, ["person", "paper"]))
            marks = marks[~whole | (np.bincount(work, ~whole)[work] == 0)]

        marks = marks.iloc[self._order(marks)]
        if not (marks["response"] != "").any():
            marks = marks.drop(columns="response")
        if len(self.classes) > 1:
            marks["class"] = _at(self.class_names, marks["class_id"])
        if self.topics:
            topics = questions["concepts"].map(self._topics_of).astype("str")
            marks["topics"] = _at(topics, marks["question"])
        questions = questions.assign(item=self.items.array[first])
        answers = as_answers(marks, self.students.assign(student=self.keys), questions)
        kinds = self.kinds.array.take(marks["sitting"].to_numpy(), allow_fill=True)
        return answers.assign(kind=kinds)

    def _with_sittings(self, marks: pd.DataFrame) -> pd.DataFrame:
        """With a code for each mark's `paper`, and the row and `position` of its `sitting`.

        A mark with no time of its own gets the sitting's day.
        """
        codes, titles = self.questions["assessment"].factorize()
        paper = codes[self.questions.index.get_indexer(marks["question"])]
        sittings, rows = self.sittings, np.full(len(marks), -1)
        found, sitting = equal_rows(
            [marks["class_id"].to_numpy(), paper],
            [sittings["class_id"].to_numpy(), titles.get_indexer(sittings["title"])],
        )
        rows[found] = sitting
        day, position = (
            take(own, rows, allow_fill=True) for own in arrays(sittings, ["day", "position"])
        )
        time = np.where(marks["time"].isna(), day, marks["time"])
        return marks.assign(paper=paper, sitting=rows, position=position, time=time)

    def _topics_of(self, concepts: str) -> str:
        return ";".join(self.topics.get(concept, "") for concept in concepts.split(";"))

    def _order(self, marks: pd.DataFrame) -> np.ndarray:
        """Undated work follows the dated work that comes before it in the teacher's order.

        Failing dates, work in a student's earlier class comes first.
        """
        sitting = [marks["class_id"], marks["position"]]
        when = marks["time"]
        if when.hasnans:
            reached = when.groupby(sitting).max().groupby(level=0).cummax().groupby(level=0).ffill()
            reached = reached.reindex(pd.MultiIndex.from_arrays(sitting)).set_axis(marks.index)
            when = when.groupby([marks["person"], *sitting]).ffill().fillna(reached)
        spell = np.zeros(len(marks))
        if not self.enrolments["person"].is_unique:
            spells = self.enrolments.drop_duplicates(["person", "class_id"])
            nth = spells.groupby("person").cumcount().rename("nth")
            nth = nth.set_axis(pd.MultiIndex.from_frame(spells[["person", "class_id"]]))
            spell = marks.join(nth, on=["person", "class_id"])["nth"].to_numpy()
            when = when.fillna(when.groupby(marks["person"]).transform("max").where(spell > 0))
        return np.lexsort((marks["position"], spell, when.to_numpy().view(np.int64)))
