"""Which classes a user may see and change: those that they teach, and all of a course they lead."""

import sqlite3
from collections.abc import Collection

from kt_core.insights.verdicts import MasteryCriteria
from kt_core.school.errors import AccessDenied
from kt_core.school.info import ClassInfo
from kt_core.school.store.rows import AMONG, listed

NOT_YOURS = "This would change a class that is not one of yours."
LEAD_ONLY = (
    "Not saved. Colleagues' classes rely on this too, so only the course's lead can change it. An "
    "administrator can name a lead."
)
REACHED = """SELECT class_id FROM teachers WHERE user = :user
    UNION SELECT id FROM leads JOIN classes USING (course)
          WHERE user = :user AND valid_to IS NULL"""
"""SQL for the ids of a user's classes."""


def check_user(db: sqlite3.Connection, user: int) -> None:
    if not db.execute("SELECT 1 FROM users WHERE id = ? AND NOT removed", [user]).fetchone():
        raise AccessDenied("You have no account here. Ask an administrator for an invitation.")


def classes(db: sqlite3.Connection, user: int) -> list[ClassInfo]:
    """The user's classes: the most recently opened first, and archived ones last."""
    return _classes(db, user)


def _classes(db: sqlite3.Connection, user: int, condition: str = "") -> list[ClassInfo]:
    found = db.execute(
        f"""SELECT classes.id, classes.name, simulated, standard, confidence, model, year, archived,
                  course, courses.name, version, marks_version,
                  (SELECT hex(substr(value, 1, 8)) FROM salt), projector
           FROM ({REACHED}) AS reached JOIN users ON users.id = :user
           JOIN classes ON classes.id = reached.class_id AND valid_to IS NULL
           JOIN class_settings ON class_settings.id = classes.id
           JOIN courses ON courses.id = course
           LEFT JOIN visits ON visits.user = :user AND visits.class_id = classes.id
           {condition}
           ORDER BY archived, coalesce(turn, 0) DESC, classes.id DESC""",
        {"user": user},
    )
    return [
        ClassInfo(
            id_, name, bool(simulated), MasteryCriteria(standard, confidence), model, year,
            bool(archived), course, course_name, version, marks_version, store, bool(projector),
            user,
        )
        for (
            id_, name, simulated, standard, confidence, model, year,
            archived, course, course_name, version, marks_version, store, projector,
        ) in found
    ]  # fmt: skip


def own_class(db: sqlite3.Connection, user: int, class_id: int) -> ClassInfo:
    """Raises AccessDenied unless the class is one of the user's."""
    if found := _classes(db, user, f"WHERE reached.class_id = {class_id:d}"):
        return found[0]
    raise AccessDenied


def own_classes(db: sqlite3.Connection, user: int, course: int) -> list[int]:
    """The user's classes in a course. Raises AccessDenied if there are none."""
    if found := sorted(info.id for info in classes(db, user) if info.course == course):
        return found
    raise AccessDenied


def check(db: sqlite3.Connection, user: int, class_ids: Collection[int]) -> None:
    """Raises AccessDenied unless all of these classes are the user's."""
    if not set(class_ids) <= {info.id for info in classes(db, user)}:
        raise AccessDenied(NOT_YOURS)


def colleagues_classes(db: sqlite3.Connection, user: int, course: int) -> list[int]:
    """A course's classes that are neither the user's nor archived."""
    found = db.execute(
        f"""SELECT id FROM classes WHERE course = :course AND valid_to IS NULL
            AND NOT archived AND id NOT IN ({REACHED})""",
        {"user": user, "course": course},
    )
    return [class_id for (class_id,) in found]


def check_whole_course(db: sqlite3.Connection, user: int, course: int) -> None:
    """Raises AccessDenied unless the user leads the course, or nobody else teaches it."""
    own_classes(db, user, course)
    if colleagues_classes(db, user, course):
        raise AccessDenied(LEAD_ONLY)


def add_classes(db: sqlite3.Connection, user: int, course: int, class_ids: Collection[int]) -> None:
    """Gives new classes their settings, and the user as their teacher unless that is the lead."""
    leading = db.execute("SELECT 1 FROM leads WHERE user = ? AND course = ?", [user, course])
    teaching = not leading.fetchone()
    for class_id in class_ids:
        new = db.execute("INSERT OR IGNORE INTO class_settings (id) VALUES (?)", [class_id])
        if new.rowcount and teaching:
            db.execute("INSERT INTO teachers (user, class_id) VALUES (?, ?)", [user, class_id])


def teachers(db: sqlite3.Connection, class_ids: Collection[int]) -> dict[int, set[int]]:
    """By class."""
    found: dict[int, set[int]] = {class_id: set() for class_id in class_ids}
    query = f"SELECT class_id, user FROM teachers WHERE class_id {AMONG}"
    for class_id, user in db.execute(query, [listed(class_ids)]):
        found[class_id].add(user)
    return found
