"""What can be done with the store. Each method is one transaction."""

import json
import os
import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from dashboard.store import revisions
from dashboard.store.database import StoreError, check_whole, connected, transaction
from kt_core.answers import tidy
from kt_core.gradebooks.titles import unused_name
from kt_core.insights.verdicts import Bar
from kt_core.records.edits import aliases_by_student
from kt_core.records.erasure import Erased, erase, reworded
from kt_core.records.tables import Records

FOLDER_VARIABLE = "MASTERYMAP_DATA_DIR"
ROLL = ("students", "aliases")


class ClassInfo(NamedTuple):
    id: int
    name: str
    simulated: bool
    bar: Bar
    revision: int
    """Never the same for two different states of any class."""
    last_change: str
    undoable: bool
    store: str
    """Tells this store from any other that has been in its place."""
    model: str
    projector: bool
    """One switch for the whole store, so that no reload or second tab brings the names back."""


class Store:
    def __init__(self, folder: Path | None = None) -> None:
        default = os.environ.get(FOLDER_VARIABLE) or user_data_path("masterymap", appauthor=False)
        self.path = Path(folder or default) / "classes.sqlite"

    def classes(self) -> list[ClassInfo]:
        """The most recently opened first."""
        with self._open(write=False) as db:
            return _classes(db)

    def load(self, class_id: int) -> Records:
        with self._open(write=False) as db:
            check_whole(db)
            return revisions.load(db, class_id)

    def roll(self, class_id: int) -> Records:
        """Just the students, and what they are known by."""
        with self._open(write=False) as db:
            return revisions.load(db, class_id, ROLL)

    def change(
        self,
        target: int | str,
        description: str,
        edit: Callable[[Records], Records],
        *,
        simulated: bool = False,
    ) -> int:
        """Apply `edit` to the records as they are now. A name makes the class if there is none."""
        with self._open(write=True) as db:
            class_id = (
                _find(db, target) if isinstance(target, int) else _made(db, target, simulated)
            )
            old = revisions.load(db, class_id)
            revisions.save(db, class_id, old, edit(old), description)
            return class_id

    def amend(self, class_id: int, description: str, edit: Callable[[Records], Records]) -> bool:
        """`change`, for a class that exists. Returns whether there was anything to save."""
        with self._open(write=True) as db:
            old = revisions.load(db, _find(db, class_id))
            return revisions.save(db, class_id, old, edit(old), description)

    def undo(self, info: ClassInfo) -> None:
        with self._open(write=True) as db:
            now = next((found for found in _classes(db) if found.id == info.id), None)
            if not now or now.revision != info.revision or not now.undoable:
                raise StoreError("The class has changed in another window. Nothing was undone.")
            revisions.undo(db, info.id, info.revision)

    def set_bar(self, class_id: int, bar: Bar) -> None:
        self._update(class_id, "standard = ?, confidence = ?", bar.standard, bar.confidence)

    def set_model(self, class_id: int, model: str) -> None:
        self._update(class_id, "model = ?", model)

    def projector(self) -> bool:
        with self._open(write=False) as db:
            return bool(db.execute("SELECT projector FROM settings").fetchone()[0])

    def set_projector(self, on: bool) -> None:
        with self._open(write=True) as db:
            db.execute("UPDATE settings SET projector = ?", [on])

    def fitted(self, class_id: int, digest: str) -> bytes | None:
        """The class's saved tracer, if it is the one that this digest stands for."""
        with self._open(write=False) as db:
            query = "SELECT saved FROM fitted WHERE class = ? AND digest = ?"
            return next((saved for (saved,) in db.execute(query, [class_id, digest])), None)

    def keep_fitted(self, info: ClassInfo, digest: str, saved: bytes) -> None:
        """Does nothing if the class has changed meanwhile, as a student may have been erased."""
        with self._open(write=True) as db:
            if (info.id, info.revision) in ((now.id, now.revision) for now in _classes(db)):
                db.execute("REPLACE INTO fitted VALUES (?, ?, ?)", [info.id, digest, saved])

    def mark_opened(self, class_id: int) -> None:
        self._update(class_id, "opened = (SELECT max(opened) + 1 FROM classes)")

    def rename(self, class_id: int, name: str) -> None:
        if not name.strip() or any(info.name == name.strip() for info in self.classes()):
            raise ValueError("Give the class a name that no class has yet.")
        self._update(class_id, "name = ?", name.strip())

    def erased(self) -> Erased:
        with self._open(write=False) as db:
            return _erased(db)

    def erase_student(
        self, class_id: int, student: int, mentions: Collection[str] | None = None
    ) -> None:
        """`mentions` are the texts to take the name out of; by default, the student's own titles.

        The class's undo history goes too, since it holds the student's marks.
        """
        with self._erasing() as db:
            old = revisions.load(db, _find(db, class_id))
            if student not in old.students.index:
                raise StoreError("That student is no longer in the class. Nothing was erased.")
            new, erased = erase(old, [student], _erased(db), mentions)
            _remember(db, class_id, erased)
            revisions.save(db, class_id, old, new, "")
            revisions.forget_history(db, class_id, "Erased a student")
            db.execute("DELETE FROM fitted WHERE class = ?", [class_id])

    def delete_class(self, class_id: int) -> None:
        """Nothing of it stays. Its students are not erased, and may well be in next year's."""
        with self._erasing() as db:
            db.execute("DELETE FROM classes WHERE id = ?", [class_id])

    def backup(self, info: ClassInfo) -> bytes:
        """A store of its own, with this one class as it is now."""
        records = self.load(info.id)
        with connected(None) as db:
            with transaction(db, write=True):
                _copy(db, info, records)
            return db.serialize()

    def restore(self, backup: bytes, *, with_erased: bool = False) -> tuple[int, int]:
        """Adds a class, and overwrites none. Returns its id, and how many erased stayed out."""
        info, records = _unpacked(backup)
        with self._open(write=True) as db:
            erased = Erased() if with_erased or info.simulated else _erased(db)
            gone = [
                s for s, aliases in aliases_by_student(records).items() if erased.exactly(aliases)
            ]
            if gone and len(gone) == len(records.students):
                raise StoreError(
                    "Everyone in this backup has been erased. Tick the box to bring them back."
                )
            if gone:
                records, erased = erase(reworded(records, erased.scrubbed), gone, erased, None)
            class_id = _copy(db, info, records)
            _remember(db, class_id, erased)
            return class_id, len(gone)

    def layouts(self) -> list[dict[str, str]]:
        """What the teacher has said that columns hold, latest first."""
        with self._open(write=False) as db:
            rows = db.execute("SELECT columns FROM layouts ORDER BY rowid DESC")
            return [json.loads(columns) for (columns,) in rows]

    def remember_layout(self, columns: dict[str, str]) -> None:
        with self._open(write=True) as db:
            db.execute("REPLACE INTO layouts VALUES (?)", [json.dumps(columns, sort_keys=True)])

    @contextmanager
    def _open(self, *, write: bool) -> Iterator[sqlite3.Connection]:
        with connected(self.path) as db, transaction(db, write=write):
            yield db

    @contextmanager
    def _erasing(self) -> Iterator[sqlite3.Connection]:
        with connected(self.path) as db:
            with transaction(db, write=True):
                yield db
            # Deleted rows are overwritten already. This also drops stale copies from moved pages.
            try:
                db.execute("VACUUM")
            except sqlite3.OperationalError as error:
                raise StoreError(
                    "The records are erased, but the file could not be tidied, so traces "
                    "may stay in it until the next erasure. Check that the disk is not full."
                ) from error

    def _update(self, class_id: int, assignments: str, *values: object) -> None:
        with self._open(write=True) as db:
            db.execute(f"UPDATE classes SET {assignments} WHERE id = ?", [*values, class_id])


def _classes(db: sqlite3.Connection) -> list[ClassInfo]:
    rows = db.execute(
        """SELECT classes.id, name, simulated, standard, confidence,
                  coalesce(max(revisions.id), 0), coalesce(description, ''), undoable,
                  (SELECT hex(substr(value, 1, 8)) FROM salt), model,
                  (SELECT projector FROM settings)
           FROM classes LEFT JOIN revisions ON class = classes.id
           GROUP BY classes.id ORDER BY opened DESC, classes.id DESC"""
    )
    return [
        ClassInfo(
            id_,
            name,
            bool(made_up),
            Bar(standard, sure),
            at,
            change,
            bool(undo),
            store,
            model,
            bool(hide),
        )
        for id_, name, made_up, standard, sure, at, change, undo, store, model, hide in rows
    ]


def _find(db: sqlite3.Connection, class_id: int) -> int:
    if not db.execute("SELECT 1 FROM classes WHERE id = ?", [class_id]).fetchone():
        raise StoreError("This class has been deleted in another window.")
    return class_id


def _made(db: sqlite3.Connection, name: str, simulated: bool) -> int:
    db.execute("INSERT OR IGNORE INTO classes (name, simulated) VALUES (?, ?)", [name, simulated])
    class_id, kind = db.execute(
        "SELECT id, simulated FROM classes WHERE name = ?", [name]
    ).fetchone()
    if kind != simulated:
        raise StoreError("Real and simulated marks cannot share a class. Choose another name.")
    return class_id


def _erased(db: sqlite3.Connection) -> Erased:
    (salt,) = db.execute("SELECT value FROM salt").fetchone()
    return Erased(salt, frozenset(text for (text,) in db.execute("SELECT hash FROM erased")))


def _remember(db: sqlite3.Connection, class_id: int, erased: Erased) -> None:
    """For good: letting someone in later is that class's business, and may be a namesake."""
    if db.execute("SELECT 1 FROM classes WHERE id = ? AND NOT simulated", [class_id]).fetchone():
        db.executemany("INSERT OR IGNORE INTO erased VALUES (?)", zip(erased.hashes))


def _copy(db: sqlite3.Connection, info: ClassInfo, records: Records) -> int:
    name = unused_name(info.name, (other.name for other in _classes(db)))
    class_id = _made(db, name, info.simulated)
    settings = [info.bar.standard, info.bar.confidence, info.model, class_id]
    db.execute("UPDATE classes SET standard = ?, confidence = ?, model = ? WHERE id = ?", settings)
    revisions.save(db, class_id, Records(), records, "")
    revisions.forget_history(db, class_id, "Restored from a backup")
    return class_id


def _unpacked(backup: bytes) -> tuple[ClassInfo, Records]:
    with connected(None) as db:
        db.deserialize(backup or b"\0")
        with transaction(db, write=True):
            try:
                (info,) = _classes(db)
                records = revisions.load(db, info.id)
                tidy(records.answers())
            except (ValueError, KeyError, TypeError, IndexError) as error:
                raise sqlite3.DatabaseError("does not hold one whole class") from error
            return info, records
