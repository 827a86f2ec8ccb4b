"""Erase a student from every course, or delete a class, leaving no trace in the file."""

import json
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from kt_core.school import naming
from kt_core.school.classes import without_class
from kt_core.school.edits import aliases_by_student, with_questions_kept
from kt_core.school.erasure import Mention, erase, mentions
from kt_core.school.errors import AccessDenied, StoreError
from kt_core.school.info import Action, ClassInfo, Enrolment, Namesake
from kt_core.school.store import access, audit, history, people, rows, saving
from kt_core.school.store.database import connected, transaction
from kt_core.school.tables import Alias, Records

ROLL = ("classes", "students", "aliases", "enrolments")


@contextmanager
def traceless(path: Path) -> Iterator[sqlite3.Connection]:
    """A transaction, after which the file is written afresh."""
    with connected(path) as db:
        with transaction(db, write=True):
            yield db
        # Deleted rows are overwritten already. This also drops stale copies from moved pages.
        try:
            db.execute("VACUUM")
            # On a server, the file has the old pages until the write-ahead log is played into it.
            if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise sqlite3.OperationalError("a reader still has the old pages")
        except sqlite3.OperationalError as error:
            raise StoreError(
                "The records are erased, but the file could not be tidied, so traces "
                "may stay in it until the next erasure. Check that the disk is not full."
            ) from error


def records_of(db: sqlite3.Connection, user: int, info: ClassInfo, person: int) -> set[int]:
    """The student's id, and those of the user's other students who are surely the same child."""
    aliases = {person: _aliases(db, info, person)}
    return {person} | people.same_people(db, aliases, _peers(db, user, info))[person]


def enrolments_of(db: sqlite3.Connection, ids: set[int]) -> list[Enrolment]:
    found = []
    for course in people.courses_with(db, ids):
        records = rows.load(db, course, tables=("classes", "enrolments"))
        spells = records.enrolments[records.enrolments["person"].isin(ids)]
        for person, class_id in (
            spells[["person", "class_id"]].drop_duplicates().to_numpy().tolist()
        ):
            found.append(Enrolment(person, class_id, records.class_names[class_id]))
    return found


def namesakes(db: sqlite3.Connection, user: int, info: ClassInfo, person: int) -> list[Namesake]:
    names = [alias for alias in _aliases(db, info, person) if alias[0] == "name"]
    same, peers = records_of(db, user, info, person), _peers(db, user, info)
    return [
        Namesake(other, peer.name)
        for peer in access.classes(db, user)
        if peer.id in peers
        for other in sorted(set().union(*people.holders(db, names, [peer.id]).values()) - same)
    ]


def mentions_of(db: sqlite3.Connection, user: int, ids: set[int]) -> list[Mention]:
    """In all of the user's classes in the student's courses."""
    found: dict[str, Mention] = {}
    own = access.classes(db, user)
    for course in people.courses_with(db, ids):
        records = rows.load(db, course, [info.id for info in own if info.course == course])
        for mention in mentions(records, _among(records, ids)):
            found.setdefault(mention.text, mention)
    return list(found.values())


def erase_student(
    db: sqlite3.Connection, user: int, info: ClassInfo, ids: set[int], texts: Collection[str] | None
) -> None:
    """Raises AccessDenied if a colleague has the student now, or was the last to have them."""
    courses, drafts, class_ids = people.courses_with(db, ids), {}, set[int]()
    erased = known = people.erased(db, user)
    own_hashes: set[str] = set()
    for course in courses:
        old = rows.load(db, course)
        spells = old.enrolments[old.enrolments["person"].isin(ids)]
        holding = spells["class_id"][~spells["ended"] | ~spells["person"].duplicated(keep="last")]
        if holding.isin(access.colleagues_classes(db, user, course)).any():
            raise AccessDenied(
                "This student is also in a colleague's class, or has moved to one. Nothing was "
                "erased. Someone who has all of the student's classes can erase them."
            )
        aliases = aliases_by_student(old)
        own_hashes.update(*(known.hashes_of(aliases[person]) for person in _among(old, ids)))
        class_ids.update(spells["class_id"])
        new, erased = erase(old, _among(old, ids), erased, texts)
        drafts[course] = rows.Draft(old, new)
        _forget_in_preferences(db, old, _among(old, ids))
    if not info.simulated:
        people.remember(db, user, own_hashes | (erased.hashes - known.hashes), class_ids)
    saving.save(db, user, "", drafts, None)
    audit.record(db, user, Action.ERASED, class_ids, f"student {', '.join(map(str, sorted(ids)))}")
    history.forget(db, courses)


def delete_class(db: sqlite3.Connection, user: int, info: ClassInfo) -> None:
    old = rows.load(db, info.course)
    new = without_class(old, info.id)
    gone = naming.known_as(old, old.students.index.difference(new.students.index))
    saving.save(db, user, "", {info.course: rows.Draft(old, _without_work_of(new, gone))}, None)
    audit.record(db, user, Action.DELETED, [info.id])
    history.forget(db, [info.course])


def _without_work_of(records: Records, names: list[str]) -> Records:
    """Without the assessments that no class has now, and whose titles have one of these names.

    Those students are gone, so no erasure could find the titles later.
    """
    titles, find = records.questions["assessment"], naming.name_finder(names, any_case=False)
    named = [title for title in set(titles) - set(records.sittings["title"]) if find(title)]
    return with_questions_kept(records, ~titles.isin(named))


def _forget_in_preferences(db: sqlite3.Connection, records: Records, ids: list[int]) -> None:
    """Remembered column titles and words can name a student.

    A title that has been given a role goes only for their full name: "Mark" is no mention of Mark.
    """
    in_part = naming.name_finder(naming.known_as(records, ids))
    in_full = naming.full_name_finder(records.students["name"][ids])
    for row, saved in db.execute("SELECT rowid, columns FROM layouts").fetchall():
        layout = json.loads(saved)
        rest = {t: role for t, role in layout.items() if not (in_full if role else in_part)(t)}
        if rest != layout:
            update = "UPDATE OR REPLACE layouts SET columns = ? WHERE rowid = ?"
            db.execute(update, [json.dumps(rest, sort_keys=True), row])
    words = [word for (word,) in db.execute("SELECT word FROM word_shares") if in_full(word)]
    db.execute(f"DELETE FROM word_shares WHERE word {rows.AMONG}", [rows.listed(words)])


def _aliases(db: sqlite3.Connection, info: ClassInfo, person: int) -> list[Alias]:
    found = aliases_by_student(rows.load(db, info.course, [info.id], ROLL))
    if person not in found:
        raise StoreError("That student is no longer in the class. Nothing was erased.")
    return found[person]


def _peers(db: sqlite3.Connection, user: int, info: ClassInfo) -> set[int]:
    """The user's other classes that could hold the same children."""
    own = access.classes(db, user)
    return {peer.id for peer in own if peer.simulated == info.simulated} - {info.id}


def _among(records: Records, ids: set[int]) -> list[int]:
    return sorted(ids & set(records.students.index))
