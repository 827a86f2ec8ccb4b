"""Save edited records as one revision, after checking that they hold together."""

import sqlite3
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from kt_core.school.edits import aliases_by_student, with_notes_joined
from kt_core.school.info import Action, NewCourse
from kt_core.school.joining import with_ids
from kt_core.school.store import access, audit, history, people, rows
from kt_core.school.store.rows import AMONG, Draft, listed
from kt_core.school.tables import REFERENCES, SCHEMA, Records


def new_course(db: sqlite3.Connection, course: NewCourse) -> tuple[int, Records]:
    """Its id, and its records, which have no class yet."""
    insert = "INSERT INTO courses (name, simulated) VALUES (?, ?)"
    course_id = db.execute(insert, [" ".join(course.name.split()), course.simulated]).lastrowid
    return course_id or 0, replace(Records.classless(), first_free=rows.first_free(db))


def save(
    db: sqlite3.Connection,
    user: int,
    description: str,
    drafts: Mapping[int, Draft],
    action: Action | None = Action.CHANGED,
) -> bool:
    """Saves the draft of each course.

    Returns whether there was anything to save. Raises ValueError if the user would have two classes
    of one name. It is logged as `action`; with None, the caller logs it.
    """
    changed, names_before = {}, _names(db, user)
    for course, draft in drafts.items():
        old, new = draft.old, draft.new
        added = new.classes.index.difference(old.classes.index).tolist()
        access.add_classes(db, user, course, added)
        new = _with_known_students(db, user, course, old, new)
        draft = draft.revised(_with_notes_carried(db, old, new))
        # Having seen a file that brought nothing is no change to undo.
        if draft.changes.keys() - {"uploads"}:
            changed[course] = draft
    if not changed:
        return False
    history.record(db, user, description, {course: own.changes for course, own in changed.items()})
    for course, draft in changed.items():
        _check_references(db, course, draft)
        if action:
            touched = history.classes_touched(draft.changes) - {history.SHARED}
            detail = audit.counted(draft.changes)
            audit.record(db, user, action, touched or draft.old.opened, detail)
    # Older formats told 7a from 7A, and a server can give a user two classes of one name.
    if any(number > max(names_before[name], 1) for name, number in _names(db, user).items()):
        raise ValueError("Give the class a name that no other class has.")
    return True


def _names(db: sqlite3.Connection, user: int) -> Counter[str]:
    return Counter(info.name.casefold() for info in access.classes(db, user) if not info.archived)


def _with_known_students(
    db: sqlite3.Connection, user: int, course: int, old: Records, new: Records
) -> Records:
    """A new student who is surely in another of the user's courses keeps the id from there."""
    unused = old.next_ids("students", 1)[0]
    if not (new.students.index >= unused).any():
        return new
    (simulated,) = db.execute("SELECT simulated FROM courses WHERE id = ?", [course]).fetchone()
    elsewhere = [
        info.id
        for info in access.classes(db, user)
        if info.course != course and not (info.simulated or simulated)
    ]
    aliases = {p: own for p, own in aliases_by_student(new).items() if p >= unused}
    found = people.same_people(db, aliases, elsewhere) if elsewhere else {}
    here = db.execute("SELECT id FROM students WHERE course = ? AND valid_to IS NULL", [course])
    claims = Counter([*(person for (person,) in here), *(p for ids in found.values() for p in ids)])
    ids = {p: min(same) for p, same in found.items() if len(same) == 1 == claims[min(same)]}
    return with_ids(new, {"students": ids}) if ids else new


def _with_notes_carried(db: sqlite3.Connection, old: Records, new: Records) -> Records:
    """Notes follow a student who moves, unless that would show them to another teacher."""
    if old.notes.empty:
        return new
    arrivals = new.enrolments[~new.enrolments.index.isin(old.enrolments.index)]
    arrivals = arrivals[~arrivals["ended"] & arrivals["person"].isin(old.notes["person"])]
    if arrivals.empty:
        return new
    notes, teachers = new.notes.copy(), access.teachers(db, new.classes.index.tolist())
    for target, person in arrivals[["class_id", "person"]].to_numpy().tolist():
        own = new.enrolments[new.enrolments["person"] == person]
        left = set(own["class_id"]) - set(own["class_id"][~own["ended"]])
        sources = [c for c in left if teachers[target] and teachers[target] == teachers[c]]
        notes.loc[(notes["person"] == person) & notes["class_id"].isin(sources), "class_id"] = (
            target
        )
    return with_notes_joined(replace(new, notes=notes))


def _check_references(db: sqlite3.Connection, course: int, draft: Draft) -> None:
    """What an edit removes may be in use in a class that it could not see."""
    for column, table in REFERENCES.items():
        ended, begun = draft.difference(table)
        if (gone := ended.index.difference(begun.index)).empty:
            continue
        for name in (name for name, columns in SCHEMA.items() if column in columns):
            query = f"SELECT 1 FROM {name} WHERE course = ? AND valid_to IS NULL AND {column} "
            if db.execute(query + AMONG, [course, listed(gone)]).fetchone():
                raise ValueError("Not saved. Another class of the course has records that need it.")
