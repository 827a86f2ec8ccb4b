"""Revisions: what each touched, which can be undone, and forgetting them."""

import sqlite3
from collections.abc import Collection, Mapping

from kt_core.school.info import Change
from kt_core.school.store import access, rows
from kt_core.school.store.rows import AMONG, Difference, listed
from kt_core.school.tables import SCHEMA

SHARED = 0
"""Stands in `touched` for the rows that all of a course's classes see."""
FITTED = frozenset(
    {"classes", "students", "enrolments", "concepts", "questions", "sittings", "marks"}
)
"""The tables that a fit reads."""
NOT_FITTED = ("imported", "serial", "response")
"""The marks' columns that it does not."""


def record(
    db: sqlite3.Connection,
    user: int,
    description: str,
    changes: Mapping[int, dict[str, Difference]],
) -> None:
    """Writes the `changes` to each course as one revision."""
    insert = "INSERT INTO revisions (user, description, undoable) VALUES (?, ?, 1)"
    revision = db.execute(insert, [user, description]).lastrowid or 0
    for course, tables in changes.items():
        rows.write(db, course, revision, tables)
        touched = ((course, revision, class_id) for class_id in classes_touched(tables))
        db.executemany("INSERT INTO touched VALUES (?, ?, ?)", touched)
        _advance(db, course, marks=not FITTED.isdisjoint(tables))


def classes_touched(changes: dict[str, Difference]) -> set[int]:
    touched = set()
    for name, difference in changes.items():
        for table in difference:
            touched |= set(table["class_id"].unique().tolist()) if "class_id" in table else {SHARED}
            touched |= set(table.index.tolist()) if name == "classes" else set()
    return touched


def last_change(db: sqlite3.Connection, user: int, course: int, class_id: int) -> Change | None:
    """The latest revision that a class can see, if this user made it and nothing rests on it.

    Nor is there one if undoing it would change a colleague's class, as after a move to one.
    """
    found = db.execute(
        """SELECT id, description FROM revisions
           WHERE undoable AND user = :user AND id = (
               SELECT max(revision) FROM touched
               WHERE course = :course AND class_id IN (:class_id, :shared))
           AND NOT EXISTS (
               SELECT 1 FROM touched AS own JOIN touched AS later USING (course)
               WHERE own.revision = id AND later.revision > id
               AND (own.class_id = later.class_id OR :shared IN (own.class_id, later.class_id)))""",
        {"user": user, "course": course, "class_id": class_id, "shared": SHARED},
    ).fetchone()
    if found and classes_of(db, found[0]) <= {info.id for info in access.classes(db, user)}:
        return Change(*found)
    return None


def classes_of(db: sqlite3.Connection, revision: int) -> set[int]:
    """Those whose own rows the revision touched."""
    found = db.execute("SELECT class_id FROM touched WHERE revision = ?", [revision])
    return {class_id for (class_id,) in found} - {SHARED}


def undo(db: sqlite3.Connection, revision: int) -> None:
    query = "SELECT DISTINCT course FROM touched WHERE revision = ?"
    for (course,) in db.execute(query, [revision]).fetchall():
        changed, values = set(), [course, revision]
        for name in SCHEMA:
            before = db.total_changes
            db.execute(f"DELETE FROM {name} WHERE course = ? AND valid_from = ?", values)
            db.execute(
                f"UPDATE {name} SET valid_to = NULL WHERE course = ? AND valid_to = ?", values
            )
            changed |= {name} if db.total_changes > before else set()
        _advance(db, course, marks=not FITTED.isdisjoint(changed))
        if "students" in changed:
            # They were made with students whom an erasure would no longer find in this course.
            _drop_fits(db, [course])
    db.execute("DELETE FROM revisions WHERE id = ?", [revision])
    _drop_unused(db)


def forget(db: sqlite3.Connection, courses: Collection[int]) -> None:
    """Leaves these courses as they are now, with no earlier state and no saved fit.

    So it does with any course that shares a revision with them, as one that was joined to them.
    """
    linked = db.execute(
        """WITH RECURSIVE linked (course) AS (
               SELECT value FROM json_each(?)
               UNION SELECT other.course FROM linked JOIN touched AS own USING (course)
                     JOIN touched AS other ON other.revision = own.revision)
           SELECT course FROM linked""",
        [listed(courses)],
    )
    courses = [course for (course,) in linked]
    own, values = f"WHERE course {AMONG}", [listed(courses)]
    _drop_fits(db, courses)
    for name in SCHEMA:
        db.execute(f"DELETE FROM {name} {own} AND valid_to IS NOT NULL", values)
    db.execute(f"DELETE FROM revisions WHERE id IN (SELECT revision FROM touched {own})", values)
    _drop_unused(db)


def _advance(db: sqlite3.Connection, course: int, *, marks: bool) -> None:
    db.execute(
        "UPDATE courses SET version = version + 1, marks_version = marks_version + ? WHERE id = ?",
        [marks, course],
    )


def _drop_fits(db: sqlite3.Connection, courses: Collection[int]) -> None:
    query = f"DELETE FROM fitted WHERE class_id IN (SELECT id FROM classes WHERE course {AMONG})"
    db.execute(query, [listed(courses)])


def _drop_unused(db: sqlite3.Connection) -> None:
    """Courses and settings go with the last trace of their classes."""
    db.execute("DELETE FROM courses WHERE id NOT IN (SELECT course FROM classes)")
    db.execute("DELETE FROM class_settings WHERE id NOT IN (SELECT id FROM classes)")
