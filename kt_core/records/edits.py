"""The changes that a teacher makes by hand."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

import pandas as pd

from kt_core.answers import OVERALL, split_concepts
from kt_core.records.pairing import without_twins
from kt_core.records.tables import TEACHING, TIME, Alias, Records, typed


def concepts_of(records: Records) -> list[str]:
    tags = {tag for cell in records.questions["concepts"].unique() for tag in split_concepts(cell)}
    return sorted(tags, key=str.casefold)


def with_renames(records: Records, cells: pd.Series) -> pd.Series:
    """Cells of concepts under the class's own names for them, whatever their letter case."""
    usual = {tag.casefold(): tag for tag in concepts_of(records)}
    usual |= {old.casefold(): new for old, new in records.renames.to_numpy()}
    return _respelled(cells, usual)


def set_tags(records: Records, tags: Mapping[int, str]) -> Records:
    """`tags` is by question. From then on, no file changes those questions' concepts."""
    usual = {tag.casefold(): tag for tag in concepts_of(records)}
    cells = _respelled(pd.Series(tags, dtype="str").fillna(""), usual)
    cells = cells[cells.index.isin(records.questions.index)]
    questions = records.questions.copy()
    questions.loc[cells.index, "concepts"] = cells
    questions.loc[cells.index, "own_tags"] = True
    return replace(records, questions=questions)


def rename_concepts(records: Records, old: Collection[str], new: str) -> Records:
    """Giving several concepts one name, or one the name of another, merges them.

    Later files that use an old name get the new one.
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
    after = _with_teaching(after, lambda rows: rows.replace({"concept": dict.fromkeys(old, new)}))
    return after.extended("renames", pd.DataFrame({"old": list(old), "new": new}))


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
    return records.assessments[records.assessments["title"].isin(titles)].sort_values("position")


def set_schedule(records: Records, schedule: pd.DataFrame) -> Records:
    """`schedule` gives a `day`, which may be blank, and a `position` for each `title` in it."""
    given = schedule.set_index("title").reindex(records.assessments["title"])
    given = given.set_axis(records.assessments.index)
    named = records.assessments["title"].isin(schedule["title"])
    days = records.assessments["day"].mask(named, pd.to_datetime(given["day"]).astype(TIME))
    position = given["position"].astype(float).fillna(records.assessments["position"])
    position = position.rank(method="first").astype("int64")
    return replace(records, assessments=records.assessments.assign(day=days, position=position))


def merge_students(records: Records, keep: int, other: int) -> Records:
    """One record out of two, known from then on by the names and ids of both."""
    if keep == other or not {keep, other} <= set(records.students.index):
        raise ValueError("Choose two different students.")
    marks = records.marks.replace({"person": {other: keep}})
    return replace(
        _with_teaching(records, lambda rows: rows.replace({"person": {other: keep}})),
        students=records.students.drop(other),
        aliases=records.aliases.replace({"person": {other: keep}}),
        marks=without_twins(marks, records.marks["person"]),
    )


def without_students(records: Records, students: Collection[int]) -> Records:
    """Takes away their own rows, and changes nothing else."""
    return replace(
        records,
        students=records.students[~records.students.index.isin(students)],
        **{
            name: (rows := getattr(records, name))[~rows["person"].isin(students)]
            for name in ("aliases", "marks", *TEACHING)
        },
    )


def aliases_by_student(records: Records) -> dict[int, list[Alias]]:
    aliases: dict[int, list[Alias]] = {student: [] for student in records.students.index}
    for student, kind, value, _ in records.aliases.itertuples(index=False):
        aliases[student].append((kind, value))
    return aliases


def student_record(records: Records, student: int) -> pd.DataFrame:
    """One student's marks and ids, as a row per mark, indexed by the mark's id."""
    marks = records.marks[records.marks["person"] == student]
    questions = records.questions.assign(item=records.items)
    aliases = dict.fromkeys(aliases_by_student(records)[student])
    return marks.join(questions, on="question").assign(
        **records.students.loc[student],
        known_as="; ".join(f"{kind} {value}" for kind, value in aliases),
    )[
        ["student", "name", "item", "concepts", "score", "points", "time", "assessment",
         "imported", "excluded", "known_as"]
    ]  # fmt: skip


def everything_on(records: Records, student: int) -> pd.DataFrame:
    """`student_record`, followed by the teacher's notes, reteaches and group for that student."""
    parts = {"marks": student_record(records, student)}
    for name in TEACHING:
        rows = getattr(records, name)
        rows = rows[rows["person"] == student].drop(columns="person")
        parts[name] = rows.rename(columns={"concept": "concepts", "day": "time"})
    return pd.concat([rows.assign(record=name) for name, rows in parts.items()])


def _with_teaching(records: Records, change: Callable[[pd.DataFrame], pd.DataFrame]) -> Records:
    """With the teacher's own tables changed. Notes that land on one cell are joined."""
    notes, reteaches, seats = (change(getattr(records, name)) for name in TEACHING)
    cells = notes.groupby(["person", "concept"])
    notes = notes.assign(
        text=cells["text"].transform(lambda texts: "\n".join(filter(None, texts.unique()))),
        verdict=cells["verdict"].transform(lambda given: ["", *filter(None, given)][-1]),
    )
    return replace(
        records,
        notes=typed("notes", notes.drop_duplicates(["person", "concept"])),
        reteaches=reteaches.drop_duplicates(["person", "concept", "day"]),
        seats=seats.drop_duplicates("person"),
    )


def _respelled(cells: pd.Series, usual: dict[str, str]) -> pd.Series:
    """New spellings are added to `usual`, so that the first one seen holds for the rest."""

    def respell(cell: str) -> str:
        tags = (" ".join(tag.split()) for tag in cell.split(";"))
        return ";".join(dict.fromkeys(usual.setdefault(tag.casefold(), tag) for tag in tags if tag))

    return cells.map({cell: respell(cell) for cell in cells.unique()}).astype("str")
