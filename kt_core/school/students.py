"""A class's students: who is on the roll, their names and their group labels."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date

import pandas as pd

from kt_core.gradebooks.names import name_key
from kt_core.school.classes import check_students, enrol, unenrol
from kt_core.school.edits import merge_students
from kt_core.school.tables import Alias, Records

LONGEST_NAME = 100
LONGEST_LABEL = 40


def current_classes(records: Records, person: int) -> list[int]:
    """The classes of the course that a student is in now. Archived ones come last."""
    rows = records.enrolments
    present = rows["class_id"][(rows["person"] == person) & ~rows["ended"]].unique().tolist()
    return sorted(present, key=lambda class_id: records.classes["archived"][class_id])


def add_student(
    records: Records, name: str, known_as: str = "", day: date | None = None
) -> Records:
    """With a new student in the opened class from `day` on.

    `known_as` is their id or email in the school's files. A namesake cannot be added without one.
    """
    name, known_as = _checked(name), known_as.strip()
    aliases: list[Alias] = [("name", name_key(name))]
    if known_as:
        aliases.append(("email" if "@" in known_as else "id", known_as.casefold()))
    kind, value = aliases[-1]
    same = records.aliases[(records.aliases["kind"] == kind) & (records.aliases["value"] == value)]
    for person in same["person"]:
        advice = "" if known_as else " If this is someone else, give their id or email."
        if person in records.on_roll:
            raise ValueError(f"{records.names[person]} is in the class already.{advice}")
        raise ValueError(f"{records.names[person]} was in this class. Bring them back.{advice}")
    (person,) = records.next_ids("students", 1)
    after = records.extended(
        "students", pd.DataFrame({"student": [known_as or name], "name": name})
    )
    rows = pd.DataFrame(aliases, columns=["kind", "value"]).assign(person=person)
    return enrol(after.extended("aliases", rows), [person], records.class_id, day)


def rename_student(records: Records, person: int, name: str) -> Records:
    """With another name for a student. Files may go on using the old one."""
    check_students(records, [person])
    students, name = records.students.copy(), _checked(name)
    if students["student"][person] == students["name"][person]:
        students.loc[person, "student"] = name
    students.loc[person, "name"] = name
    after = replace(records, students=students)
    own = records.aliases[
        (records.aliases["person"] == person) & (records.aliases["kind"] == "name")
    ]
    if name_key(name) in own["value"].to_numpy():
        return after
    alias = pd.DataFrame({"person": [person], "kind": "name", "value": name_key(name)})
    return after.extended("aliases", alias)


def merge_into_class(records: Records, keep: int, other: int, class_id: int) -> Records:
    """`merge_students`, for records of several classes. Of those, the student stays in one."""
    after = merge_students(records, keep, other)
    running = [c for c in current_classes(after, keep) if not after.classes["archived"][c]]
    if class_id in running:
        for left in set(running) & set(after.opened) - {class_id}:
            after = unenrol(after, [keep], left)
    return after


def set_labels(records: Records, values: Mapping[tuple[int, str], str]) -> Records:
    """With these values, each by student and label. An empty value takes the label away."""
    check_students(records, [person for person, _ in values])
    labels, new = records.labels.copy(), []
    spelling = {name.casefold(): name for name in labels["name"]}
    for (person, name), value in values.items():
        name, value = " ".join(name.split()), " ".join(value.split())
        if not 0 < len(name) <= LONGEST_LABEL or len(value) > LONGEST_LABEL:
            raise ValueError(f"Give the label a name and a value of up to {LONGEST_LABEL} letters.")
        name = spelling.setdefault(name.casefold(), name)
        if (own := (labels["person"] == person) & (labels["name"] == name)).any():
            labels.loc[own, "value"] = value
        elif value:
            new.append((person, name, value))
    after = replace(records, labels=labels)
    after = after.extended("labels", pd.DataFrame(new, columns=["person", "name", "value"]))
    return replace(after, labels=after.labels[after.labels["value"] != ""])


def _checked(name: str) -> str:
    if not 0 < len(name := " ".join(name.split())) <= LONGEST_NAME:
        raise ValueError(f"Give the student a name, of up to {LONGEST_NAME} characters.")
    return name
