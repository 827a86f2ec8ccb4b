"""Add a file to a course's records, so that doing it twice is the same as doing it once."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.gradebooks import Gradebook
from kt_core.gradebooks.formats import ROW_PER_ANSWER
from kt_core.gradebooks.tabs import without_class
from kt_core.gradebooks.titles import numbered
from kt_core.school import details, enrolling
from kt_core.school.amendments import as_amended
from kt_core.school.batches import with_batch
from kt_core.school.enrolling import SPELL, Leaver, Move
from kt_core.school.erasure import Erased, without_mentions
from kt_core.school.kinds import with_source_kinds
from kt_core.school.matching import Matches, alias_rows, match_people
from kt_core.school.pairing import CELL, pair_marks, without_twins
from kt_core.school.papers import system_of
from kt_core.school.recognising import with_questions
from kt_core.school.row_keys import arrays, distinct, is_among, row_codes
from kt_core.school.same_work import PaperMatch
from kt_core.school.tables import SCHEMA, Records

MARK = ["class_id", "person", "score", "points", "time", "serial", "response"]
"""The columns of a file's marks that are saved as they are."""


class Differing(StrEnum):
    """What to do where the file has another mark for the same student, question and time."""

    REPLACE = "They are corrections"
    RESIT = "They are resits"
    KEEP = "Keep the saved marks"


@dataclass(frozen=True)
class Choices:
    """The teacher's answers. Whatever is left out takes the suggestion."""

    title: str = ""
    """For a file that is one assessment and does not name it."""
    students: Mapping[int, int | None] = field(default_factory=dict)
    """For a person in the file who is on offer: the student, or None for someone new."""
    welcome_back: Collection[int] = ()
    """People to add although they match an erased student."""
    differing: Differing | None = None
    work: Mapping[str, str | None] = field(default_factory=dict)
    """For one of the file's papers: the saved one that it is, or None for new work."""
    moves: Mapping[int, bool] = field(default_factory=dict)
    leavers: Mapping[int, bool] = field(default_factory=dict)
    """By student: whether they did move, and whether they have left."""


@dataclass(frozen=True)
class Import:
    records: Records
    """As they would be afterwards."""
    title: str
    """That under which a file of one unnamed assessment is saved."""
    matches: Matches
    students: pd.Series
    questions: pd.Series
    """The records' ids for the file's people and questions."""
    erased: list[int]
    """The file's people who match an erased student."""
    work: dict[str, PaperMatch]
    moves: list[Move]
    leavers: list[Leaver]
    """These three are all that is on offer, whatever the teacher has answered."""
    differing: Differing
    differences: pd.DataFrame
    """person, question, saved, score. A score of NaN says that the student is now excused."""
    new_students: int
    new_questions: int
    added: int
    corrected: int
    unchanged: int
    redated: int
    moved: int
    left: int


def import_gradebook(
    records: Records,
    gradebook: Gradebook,
    choices: Choices | None = None,
    erased: Erased | None = None,
    class_ids: Mapping[str, int] | None = None,
) -> Import:
    """What a file would do to a course's records. Nothing is saved.

    Args:
        records: Opened on the file's classes, and on any others that its students may come from.
        gradebook: The file.
        choices: The teacher's answers to what an earlier `Import` of it offered.
        erased: Those who are to be left out.
        class_ids: The records' class for each of the file's, where "" is a file that names none.
            By default, everything goes to the one class that is opened.

    Raises:
        ValueError: If one of the classes is archived.
    """
    choices, erased = choices or Choices(), erased or Erased()
    gradebook = _in_classes(records, gradebook, class_ids)
    digests = _digests(gradebook)
    saved = set(distinct(records.uploads, ["class_id", "digest"]))
    seen = {class_id for class_id, _ in saved.intersection(digests)}

    matches = match_people(records, gradebook, erased)
    gradebook = without_mentions(gradebook, matches.aliases.values(), records, erased)
    after, students, gone = _with_students(records, gradebook, matches, choices, erased, seen)
    gradebook = _by_student(records, gradebook, students)

    typed = " ".join(choices.title.split()) if gradebook.title else ""
    class_names = records.classes["name"][sorted({class_id for class_id, _ in digests})]
    title = typed or _without_class(gradebook.title, class_names)
    older = _older_exports(records, gradebook) - seen
    outdated = seen | older
    found = with_questions(
        after, gradebook, title, choices.work, is_guess=not typed, may_rename=not outdated
    )
    rows = as_amended(records, gradebook.marks[MARK].assign(question=found.of_marks))
    is_log = gradebook.format == ROW_PER_ANSWER.name
    merged = _merged(found.records, rows, choices.differing, seen, older, is_log=is_log)
    rows = rows.assign(fresh=rows.index.isin(merged.fresh))

    moves = enrolling.find_moves(records, rows, outdated)
    leavers = []
    if gradebook.unmarked is not None:
        leavers = enrolling.find_leavers(records, rows, gradebook.unmarked, outdated)
    moving = [move for move in moves if choices.moves.get(move.student, move.likely)]
    leaving = [one for one in leavers if choices.leavers.get(one.student, one.likely)]
    rows = enrolling.in_own_classes(records, rows, [m for m in moves if m not in moving])
    after = enrolling.with_enrolments(found.records, rows, moving, leaving, older)
    after = with_batch(replace(after, marks=merged.marks), rows[rows["fresh"]])

    remarked = set(merged.differences["question"] if merged.corrected else ())
    after = details.with_wording_and_keys(after, gradebook, found.ids, remarked)
    after = details.with_marks_available(after, remarked)
    after = details.with_labels(after, gradebook, students, overwrite=not outdated)
    after = with_source_kinds(records, details.with_topics(after, gradebook), gradebook.format)
    unseen = [row for row in digests if row not in saved]
    return Import(
        records=after.extended("uploads", pd.DataFrame(unseen, columns=["class_id", "digest"])),
        title=found.titles.get(title, title),
        matches=matches,
        students=students,
        questions=found.ids,
        erased=gone,
        work=found.work,
        moves=moves,
        leavers=leavers,
        differing=merged.differing,
        differences=merged.differences,
        new_students=len(after.students) - len(records.students),
        new_questions=len(after.questions) - len(records.questions),
        added=int(rows["score"][rows["fresh"]].count()),
        corrected=merged.corrected,
        unchanged=merged.unchanged,
        redated=merged.redated,
        moved=len(moving),
        left=len(leaving),
    )


def _in_classes(
    records: Records, gradebook: Gradebook, class_ids: Mapping[str, int] | None
) -> Gradebook:
    """With a `class_id` and a `response` for each mark."""
    marks = gradebook.marks
    part, names = marks.get("class", pd.Series("", marks.index)).factorize()
    ids = [records.class_id if class_ids is None else class_ids[name] for name in names]
    if records.classes["archived"][ids].any():
        raise ValueError("An archived class takes no more marks. Choose another class.")
    marks = marks.assign(class_id=np.array(ids, np.int64)[part], response=marks.get("response", ""))
    # The reader has told apart two children with one id by their classes. Here they have ids.
    last = pd.Series(part).groupby(marks["person"].to_numpy()).last().map(dict(enumerate(names)))
    last = last.reindex(gradebook.people.index, fill_value="")
    pairs = zip(gradebook.people["student"], last, strict=True)
    keys = pd.array([key.removesuffix(f" ({name})") for key, name in pairs], "str")
    return replace(gradebook, marks=marks, people=gradebook.people.assign(student=keys))


def _digests(gradebook: Gradebook) -> list[tuple[int, str]]:
    """Each class with a digest of its marks, in any order, and with one of all the file's.

    The second still holds when a student has moved, and so the marks are shared out differently.
    """
    marks = gradebook.marks
    # Text is hashed as categories, which gives the same hashes sooner.
    hashed = {
        name: pd.Categorical(table[name])[table.index.get_indexer(marks[key])]
        for name, table, key in (
            ("student", gradebook.people, "person"),
            ("item", gradebook.questions, "question"),
        )
    }
    hashed |= {name: marks[name].array for name in ("score", "time", "serial")}
    marked = marks["score"].notna().to_numpy()
    rows = pd.util.hash_pandas_object(pd.DataFrame(hashed), index=False)[marked]

    def digest(rows: pd.Series) -> str:
        return hashlib.sha256(np.sort(rows).tobytes()).hexdigest()

    own = {at: digest(part) for at, part in rows.groupby(marks["class_id"].to_numpy()[marked])}
    whole = dict.fromkeys(own, digest(rows)) if len(own) > 1 else {}
    return [*own.items(), *whole.items()]


def _older_exports(records: Records, gradebook: Gradebook) -> set[int]:
    """The classes that have all of a system's export, and work that the system has added since."""
    given = gradebook.questions
    keys = set(given["key"][given["label"] == given["assessment"]]) - {""}
    if not keys:
        return set()
    saved = records.questions["key"].str.split(";").explode()
    if not keys <= set(saved):
        return set()
    known = saved.index[saved.isin(keys)]
    later = saved[(saved.index > known.max()) & (saved.map(system_of) == system_of(min(keys)))]
    marks = records.marks
    sat = [set(marks["class_id"][marks["question"].isin(ids)]) for ids in (later.index, known)]
    return sat[0] & sat[1] & set(gradebook.marks["class_id"].unique())


def _with_students(
    records: Records,
    gradebook: Gradebook,
    matches: Matches,
    choices: Choices,
    erased: Erased,
    seen: Collection[int],
) -> tuple[Records, pd.Series, list[int]]:
    """With the file's new students and aliases; each person's id; and those who were erased."""
    student_of = dict(matches.sure)
    for person, offered in matches.offers.items():
        likely = matches.doubts[person].likely if person in matches.doubts else None
        if (chosen := choices.students.get(person, likely)) in offered:
            student_of[person] = chosen
    homes = gradebook.marks.groupby("person")["class_id"].last()
    unknown = [person for person in homes.index if person not in student_of]
    gone = [person for person in unknown if erased.includes(matches.aliases[person])]
    # A file that was saved before has brought its students already, whoever they are now.
    joining = [
        p for p in unknown if p in choices.welcome_back or not (homes[p] in seen or p in gone)
    ]
    ids = records.next_ids("students", len(joining))
    students = pd.Series(student_of | dict(zip(joining, ids, strict=True)), dtype="int64")
    after = _with_joiners(records, gradebook.people.loc[joining], homes) if joining else records
    return _with_aliases(after, gradebook, matches, students), students, gone


def _with_joiners(records: Records, people: pd.DataFrame, homes: pd.Series) -> Records:
    """With these of a file's people as students. `homes` has their classes.

    One whose id from the file is a classmate's too gets a number after it.
    """
    after = records.extended("students", people)
    table, ids = after.students, after.students.index[len(records.students) :]
    if table["student"].is_unique:
        return after
    last = records.enrolments.groupby("person")["class_id"].last()
    classes = pd.concat([last, homes[people.index].set_axis(ids)]).reindex(table.index).fillna(0)
    keys = table["student"].groupby(classes).transform(numbered)
    keys = keys.where(table.index.isin(ids), table["student"])
    return replace(after, students=table.assign(student=keys))


def _with_aliases(
    records: Records, gradebook: Gradebook, matches: Matches, students: pd.Series
) -> Records:
    """With what the file knows its `students` by. It names those who had only an id."""
    known = set(distinct(records.aliases, list(SCHEMA["aliases"])))
    names, given = records.students["name"].to_dict(), gradebook.people["name"].to_dict()
    named = {person for person, kind, _, _ in known if kind == "name" and names[person]}
    first = {student: given[at] for at, student in sorted(students.items(), reverse=True)}
    new = {s: name for s, name in first.items() if s not in named and name not in ("", names[s])}
    if new:
        table = records.students.assign(name=pd.Series(names | new, dtype="str"))
        records = replace(records, students=table)
    rows = alias_rows(matches.aliases, students, gradebook.format, known)
    return records.extended("aliases", rows)


def _by_student(records: Records, gradebook: Gradebook, students: pd.Series) -> Gradebook:
    """With the records' ids as `person`. What stands on two of a student's rows counts once,
    and in the class that they are in, if that is one of the two."""
    marks = gradebook.marks[gradebook.marks["person"].isin(students.index)]
    row = pd.Series(row_codes(arrays(marks, SPELL)), marks.index)
    marks = marks.assign(person=marks["person"].map(students).astype("int64"))
    if row.nunique() > students.nunique():
        away = ~is_among(marks, records.enrolments[~records.enrolments["ended"]], SPELL)
        order = away.argsort(kind="stable")
        marks = without_twins(marks.iloc[order], row.iloc[order]).sort_index()
        marked = marks["score"].notna().groupby([marks[column] for column in CELL]).transform("any")
        marks = marks[marks["score"].notna() | ~marked]
    return replace(gradebook, marks=marks)


def _without_class(title: str, class_names: pd.Series) -> str:
    """Another class's file of the same paper will have that class's name in its place."""
    bare = without_class(title, class_names.iloc[0]) if len(class_names) == 1 else title
    return bare if any(map(str.isalpha, bare)) else title


class _Merged(NamedTuple):
    marks: pd.DataFrame
    """The saved ones, as the file corrects them."""
    fresh: pd.Index
    """The file's rows that are to be added, as marks or absences."""
    differing: Differing
    differences: pd.DataFrame
    corrected: int
    unchanged: int
    redated: int


def _merged(
    records: Records,
    rows: pd.DataFrame,
    differing: Differing | None,
    seen: Collection[int],
    older: Collection[int],
    *,
    is_log: bool,
) -> _Merged:
    """Sets the file's `rows` against the saved marks.

    The file has been saved before in the classes `seen`, and is an old export for those `older`.
    """
    paired = pair_marks(rows, records.marks, records.questions["assessment"], is_log=is_log)
    theirs, ours = rows.loc[paired.index].set_axis(paired), records.marks.loc[paired]
    score, time, class_id = arrays(theirs, ["score", "time", "class_id"])
    differs = score.round(4) != ours["imported"].to_numpy().round(4)
    outdated = np.isin(class_id, [*seen, *older])
    # An older export must not bring back marks that a newer one corrected.
    if not differing:
        differing = Differing.KEEP if outdated[differs].all() and outdated.any() else None
    shown = differs if differing else differs & ~outdated
    differing = differing or Differing.REPLACE
    corrected = shown & (differing == Differing.REPLACE)
    redated = ~np.isnat(time) & (time != ours["time"].to_numpy())
    redated &= ~outdated & (corrected | ~differs)
    response, saved_response = (side["response"].array for side in (theirs, ours))
    answered = (response != "") & (response != saved_response) & ~differs
    answered &= ~outdated | (saved_response == "")

    marks = records.marks
    for where, columns in (
        (corrected, ["score", "imported", "points", "response"]),
        (redated, ["time"]),
        (answered, ["response"]),
    ):
        if where.any():
            marks, given = marks.copy(), theirs.assign(imported=score)
            marks.loc[theirs.index[where], columns] = given.loc[where, columns]

    excused = corrected & np.isnan(score)
    fresh = rows.drop(paired.index[~(excused | (shown & (differing == Differing.RESIT)))])
    if seen and (not (shown & outdated).any() or differing == Differing.KEEP):
        # Nor must a file that was saved before bring back marks that were withdrawn.
        was_saved = fresh["person"].isin(records.enrolments["person"])
        asked = ["class_id", "question"]
        sat = is_among(fresh, records.marks, asked) | is_among(fresh, records.absences, asked)
        was_saved &= sat | is_among(fresh, records.removals, CELL)
        fresh = fresh[~(was_saved & fresh["class_id"].isin(seen) & fresh["score"].notna())]
    if older:
        withdrawn = is_among(fresh, records.absences, CELL)
        fresh = fresh[~(withdrawn & fresh["class_id"].isin(older))]
    return _Merged(
        marks.drop(theirs.index[excused]) if excused.any() else marks,
        fresh.index,
        differing,
        theirs[[*CELL, "score"]].assign(saved=ours["score"])[shown],
        corrected=int(corrected.sum()),
        unchanged=int((~differs).sum()),
        redated=int(redated.sum()),
    )
