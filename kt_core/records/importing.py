"""Add a file to a class's records, so that doing it twice is the same as doing it once."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

import pandas as pd

from kt_core.gradebooks import Gradebook
from kt_core.gradebooks.titles import QUESTION_NUMBER, numbered
from kt_core.records.edits import with_renames
from kt_core.records.matching import Erased, Matches, alias_rows, match_people
from kt_core.records.pairing import pair_marks
from kt_core.records.tables import Records

SAME_UNDER_ITS_TITLE, SAME_UNDER_ANOTHER = 0.9, 0.98
"""The share of marks that must agree for an unnamed quiz to be one that the class has."""


class Differing(StrEnum):
    """What to do where the file has another mark for the same student, question and time."""

    REPLACE = "They are corrections"
    RESIT = "They are resits"
    KEEP = "Keep the saved marks"


@dataclass(frozen=True)
class Choices:
    """The teacher's answers. Whatever is left out takes the suggestion."""

    title: str = ""
    students: Mapping[int, int | None] = field(default_factory=dict)
    """For a doubtful person in the file: the student, or None for someone new."""
    welcome_back: Collection[int] = ()
    """People to add although they match an erased student."""
    differing: Differing | None = None


@dataclass(frozen=True)
class Import:
    records: Records
    """As they would be afterwards."""
    title: str
    matches: Matches
    erased: list[int]
    """The file's people who match an erased student."""
    differing: Differing
    new_students: int
    new_questions: int
    added: int
    unchanged: int
    redated: int
    differences: pd.DataFrame
    """person, question, saved, score. A score of NaN says that the student is now excused."""


def import_gradebook(
    records: Records,
    gradebook: Gradebook,
    choices: Choices | None = None,
    erased: Erased | None = None,
) -> Import:
    choices, erased = choices or Choices(), erased or Erased()
    title = " ".join(choices.title.split()) or gradebook.title
    matches = match_people(records, gradebook, title, erased)
    student_of = dict(matches.sure)
    for person, doubt in matches.doubts.items():
        if (chosen := choices.students.get(person, doubt.likely)) in doubt.candidates:
            student_of[person] = chosen
    if gradebook.title and not choices.title.strip():
        title = _suggested_title(records, gradebook, student_of)

    marked = gradebook.marks["person"][gradebook.marks["score"].notna()].unique()
    unknown = [person for person in sorted(marked.tolist()) if person not in student_of]
    gone = [person for person in unknown if erased.includes(matches.aliases[person])]
    joining = [person for person in unknown if person not in gone or person in choices.welcome_back]
    after, students = _with_students(records, gradebook, matches, student_of, joining)
    after, questions = _with_questions(after, gradebook, title)

    incoming = gradebook.marks[gradebook.marks["person"].isin(students.index)]
    incoming = incoming.assign(
        person=incoming["person"].map(students), question=incoming["question"].map(questions)
    )
    digest = _digest(incoming)
    seen = digest in records.uploads["digest"].to_numpy()
    # An older export, uploaded again, must not bring back marks that a newer one corrected.
    differing = choices.differing or (Differing.KEEP if seen else Differing.REPLACE)
    paired = pair_marks(incoming, records.marks, after.questions["assessment"])
    theirs, ours = incoming.loc[paired.index].set_axis(paired), records.marks.loc[paired]
    differs = theirs["score"].round(4) != ours["imported"].round(4)
    redated = theirs["time"].notna() & (theirs["time"] != ours["time"]) & (not seen)

    marks, fresh = records.marks.copy(), incoming.drop(paired.index)
    if differing == Differing.REPLACE:
        changed = theirs[differs].assign(imported=theirs["score"][differs])
        marks.loc[changed.index, ["score", "imported", "points"]] = changed
    else:
        redated &= ~differs
    marks.loc[theirs.index[redated], "time"] = theirs["time"][redated]
    if differing == Differing.RESIT:
        fresh = incoming.drop(paired.index[~differs.to_numpy()])
    fresh = fresh.dropna(subset="score")
    after = replace(after, marks=marks.dropna(subset="score"))
    after = after.extended("marks", fresh.assign(imported=fresh["score"]))
    if not seen:
        after = after.extended("uploads", pd.DataFrame({"digest": [digest]}))
    return Import(
        records=after,
        title=title,
        matches=matches,
        erased=gone,
        differing=differing,
        new_students=len(joining),
        new_questions=len(after.questions) - len(records.questions),
        added=len(fresh),
        unchanged=int((~differs).sum()),
        redated=int(redated.sum()),
        differences=theirs[["person", "question", "score"]].assign(saved=ours["score"])[differs],
    )


def combine(gradebooks: Sequence[Gradebook]) -> tuple[pd.DataFrame, list[str]]:
    """The answers of several files as one class, and notes. Doubtful people are kept apart."""
    records, notes = Records(), []
    for gradebook in gradebooks:
        apart = Choices(students=dict.fromkeys(gradebook.people.index))
        done = import_gradebook(records, gradebook, apart)
        for person, doubt in done.matches.doubts.items():
            others = " or ".join(records.names[doubt.candidates])
            notes.append(f"Kept {gradebook.people['student'][person]} apart from {others}.")
        if len(done.differences):
            notes.append(f"A later file changed {len(done.differences):,} of the marks.")
        records = done.records
    return records.answers(), notes


def _suggested_title(records: Records, gradebook: Gradebook, student_of: dict[int, int]) -> str:
    """File names prove nothing: the same quiz comes under new ones, and new quizzes under old."""
    labels = gradebook.questions["label"]
    marks = gradebook.marks.assign(
        person=gradebook.marks["person"].map(student_of).astype(float),
        label=gradebook.marks["question"].map(labels),
    )
    questions = records.questions[records.questions["label"].isin(labels)]
    saved = records.marks.join(questions[["label", "assessment"]], on="question", how="inner")
    both = saved.reset_index(names="id").merge(marks, on=["person", "label"], suffixes=("", "_new"))
    same_time = both["time"] == both["time_new"]
    to_the_minute = same_time & (both["time"] != both["time"].dt.normalize())
    same_mark = both["imported"].round(4) == both["score_new"].round(4)
    undated = both["time"].isna() | both["time_new"].isna()
    agrees = to_the_minute | (same_mark & (same_time | undated))
    share = agrees.groupby([both["assessment"], both["id"]]).any().groupby(level=0).mean()

    title, worded = gradebook.title, not labels.str.fullmatch(QUESTION_NUMBER).all()
    if title in share.index and (worded or share[title] >= SAME_UNDER_ITS_TITLE):
        return title
    numbered_title = share.index.str.startswith(f"{title} (") if len(share) else False
    likely = share[
        (share >= SAME_UNDER_ANOTHER) | (numbered_title & (share >= SAME_UNDER_ITS_TITLE))
    ]
    if len(likely := likely.drop("", errors="ignore")):
        return likely.idxmax()
    if title not in share.index and title in questions["assessment"].to_numpy():
        return title  # The same questions for other students: the absentees have sat it.
    parts = records.questions.query("label != assessment")["assessment"].drop_duplicates()
    return numbered(pd.Series([*parts, title], dtype="str")).iloc[-1]


def _with_students(
    records: Records,
    gradebook: Gradebook,
    matches: Matches,
    student_of: dict[int, int],
    joining: list[int],
) -> tuple[Records, pd.Series]:
    ids = records.next_ids("students", len(joining))
    students = pd.Series(student_of | dict(zip(joining, ids, strict=True)), dtype="int64")
    after = records.extended("students", gradebook.people.loc[joining])
    table = after.students.assign(student=numbered(after.students["student"]))
    # A file with names fills in those of students who were known by an id alone.
    names = gradebook.people["name"].groupby(students).first().rename(index=int)
    nameless = table["name"].eq("") | ~table.index.isin(
        records.aliases.query("kind == 'name'")["person"]
    )
    table["name"] = table["name"].mask(nameless, names[names != ""]).fillna(table["name"])
    rows = alias_rows(matches.aliases, students, gradebook.format)
    rows = pd.concat([records.aliases, rows]).drop_duplicates()[
        len(records.aliases.drop_duplicates()) :
    ]
    return replace(after, students=table).extended("aliases", rows), students


def _with_questions(
    records: Records, gradebook: Gradebook, title: str
) -> tuple[Records, pd.Series]:
    spelling = {known.casefold(): known for known in records.assessments["title"]}
    titles = gradebook.questions["assessment"].replace("", title)
    incoming = gradebook.questions.assign(
        assessment=titles.map(lambda name: spelling.get(name.casefold(), name)).astype("str"),
        concepts=with_renames(records, gradebook.questions["concepts"]),
        own_tags=False,
        excluded=False,
    )
    whole = gradebook.questions["label"] == gradebook.questions["assessment"]
    incoming["label"] = incoming["label"].mask(whole, incoming["assessment"])

    def keys(rows: pd.DataFrame) -> list[tuple[int, tuple, tuple]]:
        """The system's id, which for a quiz's question counts within the quiz; and the title."""
        return [
            (at, (key, "" if label == assessment else assessment), (assessment, label, variant))
            for at, assessment, label, variant, key in rows[
                ["assessment", "label", "variant", "key"]
            ].itertuples()
        ]

    saved = records.questions.copy()
    by_key = {key: at for at, key, _ in keys(saved) if key[0]}
    by_title = {named: at for at, _, named in reversed(keys(saved))}
    found = {at: by_key[key] for at, key, _ in keys(incoming) if key in by_key}
    taken = set(found.values())
    for at, key, named in keys(incoming):
        twin = by_title.get(named)
        # Two ids from one system are two pieces of work, whatever they are called.
        if at not in found and twin is not None and twin not in taken:
            if not key[0] or _system(key[0]) != _system(saved["key"][twin]):
                found[at] = twin

    tags = incoming["concepts"][list(found)].set_axis(list(found.values()))
    tags = tags[(tags != "") & ~tags.index.duplicated() & ~saved["own_tags"][tags.index]]
    saved.loc[tags.index, "concepts"] = tags
    fresh = incoming.drop(list(found))
    found |= dict(zip(fresh.index, records.next_ids("questions", len(fresh)), strict=True))
    new_titles = fresh["assessment"][
        ~fresh["assessment"].isin(records.assessments["title"])
    ].unique()
    first = records.assessments["position"].to_numpy().max(initial=0) + 1
    assessments = {
        "title": new_titles,
        "day": pd.NaT,
        "position": range(first, first + len(new_titles)),
    }
    after = replace(records, questions=saved).extended("questions", fresh)
    return after.extended("assessments", pd.DataFrame(assessments)), pd.Series(found, dtype="int64")


def _system(key: str) -> str:
    return key.rpartition(" ")[0]


def _digest(marks: pd.DataFrame) -> str:
    rows = pd.util.hash_pandas_object(marks[["person", "question", "score", "time"]], index=False)
    return hashlib.sha256(rows.sort_values().to_numpy().tobytes()).hexdigest()
