"""What is saved, as tables to take away: everyone's answers, or all that is held on a student."""

from collections.abc import Collection, Sequence

import pandas as pd

from kt_core.gradebooks.gradebook import ALWAYS, WHERE_GIVEN
from kt_core.gradebooks.titles import numbered
from kt_core.school.edits import aliases_by_student
from kt_core.school.tables import PERSONAL, Records


def answers_of(
    courses: Sequence[Records], people: Collection[int] | None = None, *, labels: bool = False
) -> pd.DataFrame:
    """The answers of these `people`, or of all, with the `class` in which each was given.

    Where two children have one id, each gets their class after it. So does a question whose name
    another course has too. With `labels`, each group label is a further column.
    """
    keys = _student_keys(courses)
    tables = []
    for records in courses:
        answers = records.answers(people)
        person = answers["student"].map(pd.Series(records.students.index, records.keys))
        answers["student"] = person.map(keys).astype("str")
        if "class" not in answers:
            answers["class"] = records.class_names.iloc[0]
        for name, rows in records.labels.groupby("name", sort=False) if labels else ():
            if name not in answers:
                answers[name] = person.map(rows.set_index("person")["value"])
        tables.append(answers)
    answers = pd.concat(tables, ignore_index=True)
    if len(tables) > 1:
        homes = [records.class_names[records.opened[0]] for records in courses]
        home = pd.Series(homes).repeat([len(table) for table in tables]).reset_index(drop=True)
        shared = home.groupby(answers["item"]).transform("nunique") > 1
        answers["item"] = answers["item"].mask(shared, answers["item"] + " (" + home + ")")
    known = [column for column in (*ALWAYS, *WHERE_GIVEN) if column in answers]
    answers = answers[[*known, *answers.columns.difference(known, sort=False)]]
    return answers.fillna(dict.fromkeys(answers.columns[len(ALWAYS) :], ""))


def everything_on(records: Records, student: int) -> pd.DataFrame:
    """Every row that is about a student, under their id and name. `record` says what it is."""
    aliases = dict.fromkeys(aliases_by_student(records)[student])
    parts = {
        "student": pd.DataFrame({"known_as": ["; ".join(map(" ".join, aliases))]}),
        "marks": _marks_of(records, student),
    }
    for name in (name for name in PERSONAL if name not in ("aliases", "marks")):
        rows = getattr(records, name)
        rows = rows[rows["person"] == student].drop(columns="person")
        if "class_id" in rows:
            rows["class"] = rows.pop("class_id").map(records.class_names)
        if "question" in rows:
            rows["item"] = rows.pop("question").map(records.items)
        parts[name] = rows.rename(columns={"concept": "concepts", "day": "time", "name": "label"})
    held = pd.concat([rows.assign(record=name) for name, rows in parts.items()])
    first = ["record", *records.students.columns]
    return held.assign(**records.students.loc[student])[[*first, *held.columns.drop("record")]]


def _marks_of(records: Records, student: int) -> pd.DataFrame:
    """One student's marks, indexed by their ids."""
    marks = records.marks[records.marks["person"] == student]
    questions = records.questions.drop(columns="points").assign(item=records.items)
    marks = marks.join(questions, on="question").join(
        records.class_names.rename("class"), on="class_id"
    )
    return marks[
        ["item", "concepts", "score", "points", "time", "assessment", "class", "response",
         "imported", "excluded"]
    ]  # fmt: skip


def _student_keys(courses: Sequence[Records]) -> pd.Series:
    """By the student's id in the store, which is the same in each of their courses."""
    tables = []
    for records in courses:
        first = records.enrolments.drop_duplicates("person").set_index("person")["class_id"]
        tables.append(records.students.assign(home=first.map(records.class_names)))
    students = pd.concat(tables)
    students = students[~students.index.duplicated()].fillna("")
    key = students["student"]
    return numbered(key.mask(key.duplicated(keep=False), key + " (" + students["home"] + ")"))
