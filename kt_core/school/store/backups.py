"""A backup: a store of its own, with some of one course's classes as they are now."""

import sqlite3
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from kt_core.data.answers import tidy
from kt_core.gradebooks.titles import unused_name
from kt_core.school.classes import set_archived
from kt_core.school.edits import aliases_by_student, with_questions_kept
from kt_core.school.erasure import Erased, erase, reworded
from kt_core.school.errors import StoreError
from kt_core.school.info import OWNER, Action, ClassInfo, NewCourse
from kt_core.school.joining import renumbered
from kt_core.school.store import access, history, people, rows, saving
from kt_core.school.store.database import check_whole, connected, migrate, transaction
from kt_core.school.tables import REFERENCES, SCHEMA, Records


class Backup(NamedTuple):
    classes: list[ClassInfo]
    records: Records


def packed(backup: Backup) -> bytes:
    with connected(None) as db:
        migrate(db)
        with transaction(db, write=True):
            _add(db, OWNER, backup._replace(records=_standing_alone(backup.records)))
        return db.serialize()


def unpacked(content: bytes) -> Backup:
    """From any format. Raises StoreError unless it holds one whole course."""
    with connected(None) as db:
        db.deserialize(content or b"\0")
        migrate(db)
        check_whole(db)
        try:
            classes = access.classes(db, OWNER)
            (course,) = {info.course for info in classes}
            records = rows.load(db, course)
            _check_references(records)
            tidy(records.answers())
        except (ValueError, KeyError, TypeError, IndexError) as error:
            raise sqlite3.DatabaseError("does not hold one whole course") from error
        return Backup(classes, records)


def restore(
    db: sqlite3.Connection, user: int, backup: Backup, *, with_erased: bool
) -> tuple[int, int]:
    """Adds the backup as a course. Returns one of its classes, and how many erased stayed out."""
    records = backup.records
    known = Erased() if with_erased or backup.classes[0].simulated else people.erased(db, user)
    gone = [s for s, aliases in aliases_by_student(records).items() if known.exactly(aliases)]
    if gone and len(gone) == len(records.students):
        raise StoreError(
            "Everyone in this backup has been erased. Tick the box to bring them back."
        )
    erased = known
    if gone:
        records, erased = erase(reworded(records, known.scrubbed), gone, known, None)
    class_id = _add(db, user, backup._replace(records=records))
    people.remember(db, user, erased.hashes - known.hashes, [class_id])
    return class_id, len(gone)


def _add(db: sqlite3.Connection, user: int, backup: Backup) -> int:
    first = backup.classes[0]
    course, empty = saving.new_course(db, NewCourse(first.course_name, first.simulated))
    records = renumbered(backup.records, empty.first_free)
    ids = dict(zip(backup.records.classes.index, records.classes.index.tolist(), strict=True))
    classes = records.classes.copy()
    taken = [info.name for info in access.classes(db, user) if not info.archived]
    for class_id, name in classes["name"][~classes["archived"]].items():
        taken.append(unused_name(name, taken))
        classes.loc[class_id, "name"] = taken[-1]
    draft = rows.Draft(empty, replace(records, classes=classes))
    saving.save(db, user, "", {course: draft}, Action.RESTORED)
    history.forget(db, [course])
    for info in backup.classes:
        db.execute(
            "UPDATE class_settings SET standard = ?, confidence = ?, model = ? WHERE id = ?",
            [info.criteria.standard, info.criteria.confidence, info.model, ids[info.id]],
        )
    return ids[first.id]


def _standing_alone(records: Records) -> Records:
    """Without the course's other classes. One that a student came from stays, as archived."""
    enrolments = records.enrolments
    present = enrolments["person"].isin(records.on_roll)
    enrolments = enrolments[enrolments["class_id"].isin(records.opened) | present]
    earlier = set(enrolments["class_id"]) - set(records.opened)
    records = replace(
        records,
        enrolments=enrolments,
        classes=records.classes[records.classes.index.isin([*records.opened, *earlier])],
    )
    return set_archived(_with_own_work(records), earlier, True)


def _with_own_work(records: Records) -> Records:
    """Without the assessments that only other classes were set. Their titles can name a child."""
    titles, sittings = records.questions["assessment"], records.sittings
    work = pd.concat([t[["class_id", "question"]] for t in (records.marks, records.absences)])
    work = work.drop_duplicates()
    done = pd.MultiIndex.from_arrays([work["class_id"], titles[work["question"]]])
    brought = pd.MultiIndex.from_frame(sittings[["class_id", "title"]]).isin(done)
    own = sittings[sittings["class_id"].isin(records.opened) | brought]
    kept = titles.isin(own["title"]) | ~titles.isin(sittings["title"])
    repeated = titles.index.isin(records.originals[kept])
    return with_questions_kept(replace(records, sittings=own), kept | repeated)


def _check_references(records: Records) -> None:
    for name in SCHEMA:
        table = getattr(records, name)
        for column in REFERENCES.keys() & set(table):
            if not table[column].isin(getattr(records, REFERENCES[column]).index).all():
                raise KeyError(column)
