"""Several files as one answers table, without a store: what the commands work from."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from kt_core.data.answers import topic_of_concepts
from kt_core.gradebooks import Gradebook
from kt_core.gradebooks.classes import NO_CLASS
from kt_core.school.classes import renamed_class, with_sittings
from kt_core.school.exporting import answers_of
from kt_core.school.importing import Choices
from kt_core.school.info import NewCourse
from kt_core.school.kinds import set_kinds
from kt_core.school.placing import parts_of
from kt_core.school.tables import Records
from kt_core.school.uploading import Destination, Upload

COURSE = NewCourse()


def combine(gradebooks: Sequence[Gradebook]) -> tuple[pd.DataFrame, list[str]]:
    """The answers in all the files, as one upload to one course would leave them, and notes.

    Files that name no class are one class, or join the classes that their students are in.
    People who are in doubt are kept apart.
    """
    upload, notes = Upload(), []
    for gradebook in sorted(gradebooks, key=lambda gradebook: len(gradebook.classes) < 2):
        parts, classes = list(parts_of(gradebook)), {}
        if upload.classes == (NO_CLASS,) and len(parts) == 1 and (name := parts[0]):
            upload = upload.edited(NO_CLASS, partial(renamed_class, name=name))
            upload, classes = replace(upload, classes=(name,)), {name: name}
        elif len(upload.classes) < 2 and parts == [""]:
            classes = {"": next(iter(upload.classes), NO_CLASS)}
        placement = upload.place(gradebook, NO_CLASS, Destination(classes, COURSE))
        apart = Choices(students=dict.fromkeys(gradebook.people.index))
        upload, imports = upload.add(placement, {COURSE: apart})
        result = imports[COURSE]
        for person, doubt in result.matches.doubts.items():
            others = result.records.students.loc[doubt.candidates]
            others = " or ".join(others["name"].mask(others["name"] == "", others["student"]))
            notes.append(f"Kept {gradebook.people['student'][person]} apart from {others}.")
        if result.corrected:
            notes.append(f"A later file changed {result.corrected:,} of the marks.")
    answers = answers_of([upload.records(COURSE)], labels=True)
    return answers.drop(columns=["class"] * (upload.classes == (NO_CLASS,))), notes


def latest_classes(answers: pd.DataFrame) -> pd.Series:
    """The class of each student's last answer."""
    return answers.groupby("student", observed=True)["class"].last().astype("str")


def records_of(answers: pd.DataFrame) -> Records:
    """The records of a course that has just these answers."""
    person = answers.groupby("student", sort=False).ngroup()
    question = answers.groupby(["item", "assessment"], sort=False).ngroup()
    tags = answers["concepts"].groupby(question).unique()
    questions = answers.groupby(question).first().rename(columns={"item": "label"})
    questions["concepts"] = [
        ";".join(dict.fromkeys(filter(None, ";".join(t).split(";")))) for t in tags
    ]
    names = answers["class"].astype("str") if "class" in answers else pd.Series("", answers.index)
    home, classes = pd.factorize(names)
    marks = answers.assign(class_id=home + 1, person=person + 1, question=question + 1)
    spells = marks.drop_duplicates(["person", "class_id"], keep="last")[["person", "class_id"]]
    filed, met = topic_of_concepts(answers), ";".join(questions["concepts"]).split(";")
    topics = {concept: filed[concept] for concept in met if concept in filed}
    tables = {
        "classes": pd.DataFrame({"name": classes}),
        "students": answers.groupby(person).last(),
        "enrolments": spells.assign(ended=spells["person"].duplicated(keep="last")),
        "concepts": pd.DataFrame({"name": list(topics), "topic": list(topics.values())}),
        "questions": questions,
        "marks": marks.assign(imported=answers["score"]),
    }
    records = replace(Records.classless(), opened=tuple(range(1, len(classes) + 1)))
    for name, rows in tables.items():
        records = records.extended(name, rows)
    records = with_sittings(records)
    if "kind" not in answers:
        return records
    kinds = marks.groupby(["class_id", "assessment"])["kind"].first().rename("given")
    return set_kinds(records, records.sittings.join(kinds, on=["class_id", "title"])["given"])
