"""The changes that a teacher makes by hand."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from math import ceil

import pandas as pd

from kt_core.data.answers import OVERALL, split_concepts
from kt_core.school.curriculum import (
    Revision,
    curriculum_of,
    one_row_per_concept,
    set_curriculum,
    without_cycle,
)
from kt_core.school.pairing import CELL, united
from kt_core.school.row_keys import is_among
from kt_core.school.tables import PERSONAL, TEACHING, TIME, Alias, Records, typed


def concepts_of(records: Records) -> list[str]:
    """The names of the course's concepts, in alphabetical order."""
    return sorted((concept.name for concept in curriculum_of(records)), key=str.casefold)


def with_renames(records: Records, cells: pd.Series) -> pd.Series:
    """Cells of concepts under the class's own names for them, whatever their letter case."""
    usual = {tag.casefold(): tag for tag in concepts_of(records)}
    usual |= {old.casefold(): new for old, new in records.renames.to_numpy()}
    return _respelled(cells, usual)


def set_tags(records: Records, tags: Mapping[int, str]) -> Records:
    """`tags` is by question. From then on, no file changes those questions' concepts.

    A question that has been set again has the same tags each time.
    """
    usual = {tag.casefold(): tag for tag in concepts_of(records)}
    cells = _respelled(pd.Series(tags, dtype="str").fillna(""), usual)
    cells = cells[cells.index.isin(records.questions.index)]
    by_original = dict(zip(records.originals[cells.index], cells, strict=True))
    cells = records.originals.map(by_original).dropna().astype("str")
    questions = records.questions.copy()
    questions.loc[cells.index, "concepts"] = cells
    questions.loc[cells.index, "own_tags"] = True
    return replace(records, questions=questions)


def rename_concepts(records: Records, old: Collection[str], new: str) -> Records:
    """Giving several concepts one name, or one the name of another, merges them.

    Later files that use an old name get the new one. Raises ValueError if a merger would make a
    cycle of prerequisites.
    """
    if len(names := split_concepts(new)) != 1:
        raise ValueError(f"Give one name, without a semicolon. “{OVERALL}” is taken.")
    if not old or not set(old) <= set(concepts_of(records)):
        raise ValueError("Not saved. Choose concepts that the class still has.")
    staying = {tag.casefold(): tag for tag in concepts_of(records) if tag not in old}
    new = staying.get(names[0].casefold(), names[0])
    concepts = _respelled(records.questions["concepts"], {tag.casefold(): new for tag in old})
    renames = records.renames[~records.renames["old"].isin([*old, new])]
    renames = renames.assign(new=renames["new"].mask(renames["new"].isin(old), new))
    after = replace(records, questions=records.questions.assign(concepts=concepts), renames=renames)
    tables = {
        name: getattr(after, name).replace({"concept": dict.fromkeys(old, new)})
        for name in (*TEACHING, "deferrals")
    }
    after = with_notes_joined(replace(after, **tables, concepts=_merged(after.concepts, old, new)))
    return without_cycle(after.extended("renames", pd.DataFrame({"old": list(old), "new": new})))


def revise_curriculum(records: Records, revision: Revision) -> Records:
    """`set_curriculum`, where tags and notes follow a renamed concept.

    A concept that is left out stops being a prerequisite. Raises ValueError if a question tests it.
    """
    for old, new in revision.renames.items():
        if new.casefold() in {name.casefold() for name in concepts_of(records) if name != old}:
            raise ValueError(f"There is a concept “{new}” already. Merge the two, below the table.")
        records = rename_concepts(records, [old], new)
    listed = {" ".join(concept.name.split()).casefold() for concept in revision.concepts}
    dropped = {name.casefold() for name in concepts_of(records)} - listed
    for concept in curriculum_of(replace(records, concepts=typed("concepts"))):
        if concept.name.casefold() in dropped:
            raise ValueError(
                f"Not saved. Questions test “{concept.name}”, so it needs its row. Give them other "
                "tags first, or merge it into another concept."
            )
    names = {old.casefold(): new for old, new in revision.renames.items()}
    names |= dict.fromkeys(dropped, "")
    concepts = [
        c._replace(prerequisites=tuple(names.get(n.strip().casefold(), n) for n in c.prerequisites))
        for c in revision.concepts
    ]
    # A name that has been given a row again no longer stands for another concept.
    old, new = (records.renames[column].str.casefold() for column in ("old", "new"))
    renames = records.renames[~old.isin(listed) | (old == new)]
    return set_curriculum(replace(records, renames=renames), concepts)


def set_excluded(records: Records, questions: Collection[int]) -> Records:
    """Exactly these questions are left out of every estimate. Their marks are kept."""
    excluded = records.questions.index.isin(questions)
    return replace(records, questions=records.questions.assign(excluded=excluded))


def correct_mark(records: Records, mark: int, score: float) -> Records:
    if mark not in records.marks.index:
        raise ValueError("That mark is no longer in the class.")
    if not 0 <= score <= 1:
        raise ValueError("Not saved. A mark must lie between 0 and the marks available.")
    scores = records.marks["score"].mask(records.marks.index == mark, score)
    return replace(records, marks=records.marks.assign(score=scores))


def undated(records: Records) -> pd.DataFrame:
    """The named assessments with marks that no file dated, in order: title, day, position."""
    questions = records.marks["question"][records.marks["time"].isna()].unique()
    titles = set(records.questions["assessment"][questions]) - {""}
    return records.own_sittings[records.own_sittings["title"].isin(titles)].sort_values("position")


def set_schedule(records: Records, schedule: pd.DataFrame) -> Records:
    """`schedule` gives a `day`, which may be blank, and a `position` for each `title` in it."""
    own, sittings = records.own_sittings, records.sittings.copy()
    given = schedule.set_index("title").reindex(own["title"]).set_axis(own.index)
    named = own["title"].isin(schedule["title"])
    sittings.loc[own.index, "day"] = own["day"].mask(
        named, pd.to_datetime(given["day"]).astype(TIME)
    )
    position = given["position"].astype(float).fillna(own["position"])
    for _, before in own["position"].sort_values().groupby(own["class_id"]):
        moved = position[before.index][position[before.index] != before]
        order = reordered(list(before.index), moved.to_dict())
        sittings.loc[order, "position"] = range(1, len(order) + 1)
    return replace(records, sittings=sittings)


def reordered[K: Hashable](things: Sequence[K], places: Mapping[K, float]) -> list[K]:
    """With some things at the given places, counting from 1, and the rest in order around them.

    >>> reordered("abcd", {"c": 1}), reordered("abcd", {"a": 3, "d": 1})
    (['c', 'a', 'b', 'd'], ['d', 'b', 'a', 'c'])
    """
    order, at = [thing for thing in things if thing not in places], -1
    for thing in sorted(places, key=places.__getitem__):
        at = max(ceil(places[thing]) - 1, at + 1)
        order.insert(at, thing)
    return order


def merge_students(records: Records, keep: int, other: int) -> Records:
    """One record out of two, known from then on by the names and ids of both."""
    if keep == other or not {keep, other} <= set(records.students.index):
        raise ValueError("Choose two different students.")
    tables = {name: getattr(records, name).replace({"person": {other: keep}}) for name in PERSONAL}
    theirs = records.marks["person"] == other
    tables["marks"] = united(tables["marks"][~theirs], tables["marks"][theirs])
    tables["labels"] = tables["labels"].drop_duplicates(["person", "name"])
    tables["absences"] = unmarked(tables["absences"], tables["marks"])
    spells = tables["enrolments"]
    own = spells[spells["person"] == keep].sort_values(["ended", "joined"], na_position="first")
    tables["enrolments"] = spells.drop(own.index[own.duplicated("class_id")])
    return with_notes_joined(replace(records, students=records.students.drop(other), **tables))


def unmarked(absences: pd.DataFrame, marks: pd.DataFrame) -> pd.DataFrame:
    """The absences from questions on which the student has no mark, each of them once."""
    marks = marks[marks["person"].isin(absences["person"])]
    return absences[~is_among(absences, marks, CELL)].drop_duplicates(CELL)


def without_students(records: Records, students: Collection[int]) -> Records:
    """Takes away their own rows, and changes nothing else."""
    return replace(
        records,
        students=records.students[~records.students.index.isin(students)],
        **{
            name: (rows := getattr(records, name))[~rows["person"].isin(students)]
            for name in PERSONAL
        },
    )


def with_questions_kept(records: Records, kept: pd.Series) -> Records:
    """With only the `kept` questions, and only the amendments that are to them."""
    questions = records.questions[kept]
    amendments = {
        name: (rows := getattr(records, name))[rows["question"].isin(questions.index)]
        for name in ("redatings", "removals")
    }
    retitles = records.retitles[records.retitles["new"].isin(questions["assessment"])]
    return replace(records, **amendments, questions=questions, retitles=retitles)


def aliases_by_student(records: Records) -> dict[int, list[Alias]]:
    aliases: dict[int, list[Alias]] = {student: [] for student in records.students.index}
    for student, kind, value, _ in records.aliases.itertuples(index=False):
        aliases[student].append((kind, value))
    return aliases


def with_notes_joined(records: Records) -> Records:
    """With notes that have landed on one cell joined, and no reteach or group member twice."""
    notes, cell = records.notes, ["class_id", "person", "concept"]
    cells = notes.groupby(cell)
    notes = notes.assign(
        text=cells["text"].transform(lambda texts: "\n".join(filter(None, texts.unique()))),
        verdict=cells["verdict"].transform(lambda given: ["", *filter(None, given)][-1]),
    )
    return replace(
        records,
        notes=typed("notes", notes.drop_duplicates(cell)),
        reteaches=records.reteaches.drop_duplicates([*cell, "day"]),
        group_members=records.group_members.drop_duplicates(["class_id", "person"]),
    )


def _merged(concepts: pd.DataFrame, old: Collection[str], new: str) -> pd.DataFrame:
    """The curriculum after a renaming."""
    names = concepts["name"].replace(dict.fromkeys(old, new))
    needs = _respelled(concepts["prerequisites"], {name.casefold(): new for name in old})
    return one_row_per_concept(concepts.assign(name=names, prerequisites=needs))


def _respelled(cells: pd.Series, usual: dict[str, str]) -> pd.Series:
    """New spellings are added to `usual`, so that the first one seen holds for the rest."""

    def respell(cell: str) -> str:
        tags = (" ".join(tag.split()) for tag in cell.split(";"))
        return ";".join(dict.fromkeys(usual.setdefault(tag.casefold(), tag) for tag in tags if tag))

    return cells.map({cell: respell(cell) for cell in cells.unique()}).astype("str")
