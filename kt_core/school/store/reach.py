"""How far an edit may go: to the classes that it was handed, and not into a colleague's.

In a course with colleagues' classes, anyone may add to what is shared and fill in its blanks. To
change what those classes rely on takes the course's lead, whose classes they all are.
"""

import sqlite3
from dataclasses import replace

import pandas as pd

from kt_core.school.errors import AccessDenied
from kt_core.school.store import access
from kt_core.school.store.rows import AMONG, Draft, listed
from kt_core.school.tables import Records

GUARDED = ["assessment", "label", "variant", "concepts", "points", "text", "answer", "link"]
"""What a question says, once it is filled in."""
MOVED_ON = (
    "Not saved. That student is now in a colleague's class. They, or the course's lead, can make "
    "this change."
)


def checked(
    db: sqlite3.Connection, user: int, course: int, draft: Draft, *, yielding: bool = False
) -> Draft:
    """What is to be saved. Raises AccessDenied if the draft goes too far.

    With `yielding`, as for a file, what colleagues rely on is kept and the rest is saved.
    """
    _check_classes(draft)
    if not (theirs := access.colleagues_classes(db, user, course)):
        return draft
    _check_names(draft, theirs)
    _check_rolls(draft, theirs)
    kept = _with_their_students(draft, theirs)
    if kept is not draft.new and not yielding:
        raise AccessDenied(MOVED_ON)
    shared = _with_shared(db, course, draft, kept, theirs)
    if shared is not kept and not yielding:
        raise AccessDenied(access.LEAD_ONLY)
    return draft.revised(shared)


def _check_classes(draft: Draft) -> None:
    old, new = draft.old, draft.new
    allowed = {*old.opened, *new.classes.index.difference(old.classes.index)}
    for name, (ended, begun) in draft.changes.items():
        if name == "classes":
            touched = {*ended.index, *begun.index}
        elif "class_id" in begun:
            # A title, or a mark that a student has brought along, may be changed where it lies.
            kept = begun["class_id"] == ended["class_id"].reindex(begun.index)
            touched = set(begun["class_id"][~kept].unique())
            if "person" in ended:
                touched |= set(ended["class_id"][~ended["person"].isin(old.on_roll)].unique())
        else:
            continue
        if not touched <= allowed:
            raise AccessDenied(access.NOT_YOURS)


def _check_names(draft: Draft, theirs: list[int]) -> None:
    """A department's workbook must not give a teacher a second copy of a colleague's class."""
    taken = set(draft.old.classes["name"][theirs].str.casefold())
    ended, begun = draft.difference("classes")
    renamed = begun["name"] != ended["name"].reindex(begun.index)
    for name in begun["name"][renamed & ~begun["archived"]]:
        if name.casefold() in taken:
            raise ValueError(
                f"Not saved. This course has a class “{name}” that is not one of yours. Leave that "
                "class out or choose another name, or ask an administrator to give it to you."
            )


def _check_rolls(draft: Draft, theirs: list[int]) -> None:
    """A colleague's roll and dates are theirs, and so is the work of a student who is on it.

    Enrolling such a student would bring that work along.
    """
    pupils = _pupils(draft.old.enrolments, theirs)
    ended, begun = draft.difference("enrolments")
    if len(_pupils(ended, theirs)) or len(_pupils(begun, theirs)):
        raise AccessDenied(access.NOT_YOURS)
    if begun["person"][~begun["ended"]].isin(pupils.difference(draft.old.on_roll)).any():
        raise AccessDenied(MOVED_ON)
    for name in ("marks", "absences"):
        work = draft.difference(name).ended
        if (work["class_id"].isin(theirs) & work["person"].isin(pupils)).any():
            raise AccessDenied(access.NOT_YOURS)
    before, after = (
        side[side["class_id"].isin(theirs)].drop(columns="title")
        for side in draft.difference("sittings")
    )
    if len(before) and not before.equals(after):
        raise AccessDenied(access.LEAD_ONLY)


def _with_their_students(draft: Draft, theirs: list[int]) -> Records:
    """With the names, ids and labels of those who have moved on to a colleague as they were."""
    old, new = draft.old, draft.new
    moved = _pupils(old.enrolments, theirs).difference(old.on_roll)

    def about_them(table: pd.DataFrame) -> pd.Series:
        return table.get("person", table.index.to_series()).isin(moved)

    for name in ("students", "aliases", "labels"):
        if any(about_them(side).any() for side in draft.difference(name)):
            before, after = getattr(old, name), getattr(new, name)
            stay = before[about_them(before)]
            rest = after[~about_them(after) & ~after.index.isin(stay.index)]
            new = replace(new, **{name: pd.concat([stay, rest]).sort_index()})
    return new


def _with_shared(
    db: sqlite3.Connection, course: int, draft: Draft, new: Records, theirs: list[int]
) -> Records:
    """`new`, with the scale, the curriculum and colleagues' questions as the draft found them."""
    old, changes = draft.old, draft.changes
    if "levels" in changes:
        new = replace(new, levels=old.levels)
    if len(draft.difference("renames").ended):
        new = replace(new, renames=old.renames)
    if "concepts" in changes and not _curriculum(old) <= _curriculum(new):
        new = replace(new, concepts=old.concepts)

    before, after = draft.difference("questions")
    if (both := before.index.intersection(after.index)).empty:
        return new
    used = db.execute(
        f"""SELECT DISTINCT question FROM marks WHERE course = ? AND class_id {AMONG}
            AND valid_to IS NULL AND question {AMONG}""",
        [course, listed(theirs), listed(both)],
    )
    ids = [question for (question,) in used]
    before, after = (side.loc[ids, [*GUARDED, "excluded"]] for side in (before, after))
    overwritten = (before != after) & before.notna() & (before.astype(object) != "")
    if not overwritten.to_numpy().any():
        return new
    questions = new.questions.copy()
    for column, cells in overwritten.items():
        questions.loc[cells.index[cells], column] = before[column][cells]
    return replace(new, questions=questions)


def _curriculum(records: Records) -> set[tuple[str, ...]]:
    """All that it states: each concept, its topic, and each of its prerequisites."""
    facts: set[tuple[str, ...]] = set()
    for name, topic, needs in records.concepts.itertuples(index=False):
        facts |= {(name,), *((name, "needs", need) for need in needs.split(";") if need)}
        facts |= {(name, "in", topic)} if topic else set()
    return facts


def _pupils(enrolments: pd.DataFrame, class_ids: list[int]) -> pd.Index:
    """The students whom these rows put in these classes now."""
    now = enrolments["class_id"].isin(class_ids) & ~enrolments["ended"]
    return pd.Index(enrolments["person"][now])
