"""`School`: the only door to stored data."""

import sqlite3
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from datetime import date

from kt_core.school import classes, edits, joining
from kt_core.school.administration import Administration
from kt_core.school.erasure import Erased, Mention
from kt_core.school.errors import AccessDenied, StoreError
from kt_core.school.info import Action, Change, ClassInfo, Enrolment, Namesake, NewCourse
from kt_core.school.preferences import Preferences
from kt_core.school.store import (
    access,
    audit,
    backups,
    erasing,
    history,
    people,
    reach,
    rows,
    saving,
)
from kt_core.school.store.rows import Draft
from kt_core.school.tables import SCHEMA, Records, typed

Edit = Callable[[Records], Records]
"""Turns records into what they should be, or raises ValueError with a message for the teacher."""


class School(Preferences, Administration):
    """The stored classes, as one user may see and change them.

    Each method is one transaction. It checks that the user may, and then does all that was asked,
    or raises and changes nothing: `AccessDenied` for somebody else's class, `StoreError` if the
    store cannot be used, and ValueError for an edit that makes no sense.

    Args:
        user: Whose classes these are. On a teacher's own computer there is only `OWNER`. On a
            server, a user's classes are those that they teach and all of the courses they lead.
        folder: Where the store lies. By default, `MASTERYMAP_DATA_DIR` or the user's data folder.

    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from kt_core import read_gradebook
    >>> from kt_core.school.uploading import Saved, Upload
    >>> folder = TemporaryDirectory()
    >>> school = School(folder=Path(folder.name))
    >>> file = read_gradebook(b"Name,Quiz /5\\nAda Quill,4\\nBram Voss,2")
    >>> upload = Upload(Saved(school))
    >>> upload, _ = upload.add(upload.place(file, "9A.csv"))
    >>> (class_id,) = upload.save(school)
    >>> school.change(class_id, "correction", lambda now: edits.correct_mark(now, 1, score=1.0))
    True
    >>> school.records(class_id).answers()["score"].tolist()
    [1.0, 0.4]
    >>> school.undo(class_id, school.last_change(class_id))
    >>> school.records(class_id).answers()["score"].tolist()
    [0.8, 0.4]
    >>> folder.cleanup()
    """

    # Reading

    def classes(self) -> list[ClassInfo]:
        """The most recently opened first, and archived ones last."""
        with self._reading() as db:
            return access.classes(db, self.user)

    def records(self, class_id: int) -> Records:
        """One class's records, with all that its course shares."""
        with self._reading() as db:
            return rows.load(db, self._class(db, class_id).course, [class_id])

    def course_records(self, course: int, *, marks: bool = True) -> Records:
        """The records of the user's classes in a course. They load faster without `marks`."""
        with self._reading() as db:
            own = access.own_classes(db, self.user, course)
            return rows.load(db, course, own, SCHEMA.keys() - ({"marks"} if not marks else set()))

    def anonymous_course(self, course: int) -> Records:
        """What a fit reads, from all of a course's classes. Students are numbers, in id order."""
        with self._reading() as db:
            access.own_classes(db, self.user, course)
            whole = rows.load(db, course, tables=history.FITTED, unread=history.NOT_FITTED)
        students = typed("students", whole.anonymous_keys.to_frame("student"))
        return replace(whole, students=students)

    def count_known(self, values: Collection[str]) -> dict[int, int]:
        """By course: how many of these names, ids and emails the user's students there have."""
        with self._reading() as db:
            own = [info.id for info in access.classes(db, self.user)]
            return people.count_known(db, values, own)

    def last_change(self, class_id: int) -> Change | None:
        """The change to a class or its course that this user can undo, if there is one."""
        with self._reading() as db:
            return history.last_change(db, self.user, self._class(db, class_id).course, class_id)

    # Changing

    def change(self, class_id: int, description: str, edit: Edit) -> bool:
        """Applies `edit` to a class's records as they are now. Returns whether anything changed."""
        with self._writing() as db:
            return self._edit(db, self._class(db, class_id).course, [class_id], description, edit)

    def change_course(self, course: int, description: str, edit: Edit) -> bool:
        """`change`, for the user's classes in a course together. `edit` may add classes."""
        with self._writing() as db:
            own = access.own_classes(db, self.user, course)
            return self._edit(db, course, own, description, edit)

    def change_courses(
        self, description: str, changes: Mapping[int | NewCourse, Edit]
    ) -> dict[int | NewCourse, tuple[int, ...]]:
        """`change_course` for several, as one change. Returns the user's classes in each.

        The edit of a `NewCourse` starts from records with no class, and has to add one. This is
        the way in for files, so what colleagues' classes rely on is kept, without a refusal.
        """
        with self._writing() as db:
            drafts, opened, free = {}, {}, rows.first_free(db)
            for target, edit in changes.items():
                if isinstance(target, NewCourse):
                    course, old = saving.new_course(db, target)
                else:
                    course = target
                    old = rows.load(db, course, access.own_classes(db, self.user, course))
                new = edit(old := replace(old, first_free=free))
                if new.classes.empty:
                    raise ValueError("A course needs a class.")
                draft = reach.checked(db, self.user, course, Draft(old, new), yielding=True)
                drafts[course], opened[target], new = draft, new.opened, draft.new
                free = {name: new.next_ids(name, 1)[0] for name in SCHEMA}
            saving.save(db, self.user, description, drafts)
            return opened

    def undo(self, class_id: int, change: Change) -> None:
        """Reverses `change`, which must still be the class's `last_change`."""
        with self._writing() as db:
            course = self._class(db, class_id).course
            if history.last_change(db, self.user, course, class_id) != change:
                raise StoreError("The class has changed in another window. Nothing was undone.")
            touched = history.classes_of(db, change.revision) or [class_id]
            audit.record(db, self.user, Action.UNDID, touched)
            history.undo(db, change.revision)

    def move_student(self, class_id: int, person: int, target: int, day: date | None) -> None:
        """Moves one of a class's students to another class of its course, with their marks."""
        with self._writing() as db:
            course = self._class(db, class_id).course
            old = rows.load(db, course, tables=SCHEMA.keys() - {"marks"})
            draft = Draft(old, classes.move(old, person, class_id, target, day))
            saving.save(db, self.user, "move of a student", {course: draft}, Action.MOVED)

    def rename_concepts(self, course: int, old: Collection[str], new: str) -> bool:
        """Renames or merges concepts in every class of a course. Returns whether any changed."""
        with self._writing() as db:
            access.check_whole_course(db, self.user, course)
            before = rows.load(db, course, tables=SCHEMA.keys() - {"marks"})
            draft = Draft(before, edits.rename_concepts(before, old, new))
            return saving.save(db, self.user, "renaming of concepts", {course: draft})

    def rename_course(self, course: int, name: str) -> None:
        with self._writing() as db:
            access.check_whole_course(db, self.user, course)
            db.execute("UPDATE courses SET name = ? WHERE id = ?", [" ".join(name.split()), course])
            own = access.own_classes(db, self.user, course)
            audit.record(db, self.user, Action.CHANGED, own, "course name")

    def join_courses(self, course: int, other: int, same: Collection[str]) -> None:
        """Brings all of `other` into `course`. `same` holds the titles that are one paper."""
        with self._writing() as db:
            own = [access.own_classes(db, self.user, one)[0] for one in (course, other)]
            if course == other or len({self._class(db, one).simulated for one in own}) > 1:
                raise ValueError("Choose another course. Real and simulated classes stay apart.")
            target, source = rows.load(db, course), rows.load(db, other)
            access.check(db, self.user, source.opened)
            both = Draft(target, joining.joined(target, source, same))
            drafts = {
                other: Draft(source, Records.classless()),
                course: reach.checked(db, self.user, course, both, yielding=True),
            }
            saving.save(db, self.user, "joining of courses", drafts)

    # Erasing, and backups

    def erased(self) -> Erased:
        """What lets an upload recognise erased students."""
        with self._reading() as db:
            return people.erased(db, self.user)

    def enrolled(self, class_id: int, person: int) -> list[Enrolment]:
        """Every class that a student was ever in. These are the ones that erasure covers."""
        with self._reading() as db:
            ids = erasing.records_of(db, self.user, self._class(db, class_id), person)
            return erasing.enrolments_of(db, ids)

    def namesakes(self, class_id: int, person: int) -> list[Namesake]:
        """Students of the user's other classes who may be this one. Erasure takes them if told."""
        with self._reading() as db:
            return erasing.namesakes(db, self.user, self._class(db, class_id), person)

    def mentions(self, class_id: int, person: int) -> list[Mention]:
        """The titles and classmates' notes that may name a student, in all of their courses."""
        with self._reading() as db:
            ids = erasing.records_of(db, self.user, self._class(db, class_id), person)
            return erasing.mentions_of(db, self.user, ids)

    def erase_student(
        self,
        class_id: int,
        person: int,
        mentions: Collection[str] | None = None,
        namesakes: Collection[int] = (),
    ) -> None:
        """Erases a student from every class that they were ever in.

        Those courses' undo history and saved fits go too, since they hold the student's marks.

        Args:
            class_id: One of the student's classes.
            person: The student.
            mentions: The texts to take the name out of. By default, the student's own titles.
            namesakes: Those of the student's `namesakes` who are the same child.
        """
        with erasing.traceless(self.path) as db:
            info = self._class(db, class_id)
            offered = {found.person for found in erasing.namesakes(db, self.user, info, person)}
            if not set(namesakes) <= offered:
                raise AccessDenied("That student is in none of your classes. Nothing was erased.")
            ids = erasing.records_of(db, self.user, info, person) | set(namesakes)
            erasing.erase_student(db, self.user, info, ids, mentions)

    def delete_class(self, class_id: int) -> None:
        """Its students are not erased. Those who have moved to another class keep their marks."""
        with erasing.traceless(self.path) as db:
            erasing.delete_class(db, self.user, self._class(db, class_id))

    def backup(self, *class_ids: int) -> bytes:
        """A store of its own, with these classes of one course as they are now."""
        with self._reading() as db:
            chosen = [self._class(db, class_id) for class_id in class_ids]
            (course,) = {info.course for info in chosen}
            records, logged = rows.load(db, course, class_ids), audit.is_kept(db)
        if logged:
            with self._writing() as db:
                audit.record(db, self.user, Action.BACKED_UP, class_ids)
        return backups.packed(backups.Backup(chosen, records))

    def restore(self, backup: bytes, *, with_erased: bool = False) -> tuple[int, int]:
        """Adds a backup's classes as a course, and overwrites none.

        Returns one of the classes, and how many erased students stayed out.
        """
        found = backups.unpacked(backup)
        with self._writing() as db:
            return backups.restore(db, self.user, found, with_erased=with_erased)

    def _edit(
        self, db: sqlite3.Connection, course: int, opened: list[int], description: str, edit: Edit
    ) -> bool:
        old = rows.load(db, course, opened)
        draft = reach.checked(db, self.user, course, Draft(old, edit(old)))
        return saving.save(db, self.user, description, {course: draft})
