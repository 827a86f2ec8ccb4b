"""What a file says besides marks: topics, wording, answer keys, group labels and absences."""

import re
from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from kt_core.data.answers import topic_of_concepts
from kt_core.gradebooks import Gradebook
from kt_core.gradebooks.gradebook import LABEL_PREFIX
from kt_core.gradebooks.titles import QUESTION_NUMBER
from kt_core.school.curriculum import curriculum_of
from kt_core.school.edits import unmarked, with_renames
from kt_core.school.papers import NUMBERED
from kt_core.school.tables import Records

WORDING = r".*\?.*|.*\d ?[×÷=+] ?.*|\S+( \S+){3,}"
"""A question mark, a sum, or four words. Anything less is taken for a mere title."""


def with_topics(records: Records, gradebook: Gradebook) -> Records:
    """With the file's topic for each concept that a question has, unless it has one already."""
    if "topics" not in gradebook.marks:
        return records
    filed, given = topic_of_concepts(gradebook.marks), dict[str, str]()
    spelling = {topic.casefold(): topic for topic in records.topics.values()}
    names = with_renames(records, pd.Series(list(filed), dtype="str"))
    for name, topic in zip(names, filed.values(), strict=True):
        if name not in given and name not in records.topics:
            given[name] = spelling.setdefault(topic.casefold(), topic)
    if not given:
        return records
    concepts, listed = records.concepts, set(records.concepts["name"])
    topics = [records.topics.get(name) or given.get(name, "") for name in concepts["name"]]
    after = replace(records, concepts=concepts.assign(topic=pd.array(topics, "str")))
    new = [c.name for c in curriculum_of(records) if c.name in given and c.name not in listed]
    return after.extended("concepts", pd.DataFrame({"name": new, "topic": map(given.get, new)}))


def with_wording_and_keys(
    records: Records, gradebook: Gradebook, ids: pd.Series, remarked: Collection[int]
) -> Records:
    """With the wording and the right answer of each question that had none.

    Args:
        records: Those that hold the file's questions.
        gradebook: The file.
        ids: The records' id for each of the file's questions.
        remarked: The questions whose marks the file corrects. They take its key too, unless the
            teacher has checked theirs.
    """
    given, marks = gradebook.questions, gradebook.marks
    chosen = marks[marks["response"] != ""]
    has_options, right = set(chosen["question"].unique()), _full_mark_options(chosen)
    stated = given["answer"].to_dict() if "answer" in given else {}
    saved_as = ids.to_dict()
    found: dict[int, tuple[str, str]] = {}
    for at, label, title in zip(given.index, given["label"], given["assessment"], strict=True):
        text = label if _is_wording(label, title, has_options=at in has_options) else ""
        found.setdefault(saved_as[at], (text, stated.get(at) or right.get(at, "")))
    if not any(map(any, found.values())):
        return records
    questions = records.questions
    new = pd.DataFrame(found.values(), list(found), ["text", "answer"], dtype="str")
    new = new.reindex(questions.index, fill_value="")
    stale = questions.index.isin(remarked) & ~questions["answer_checked"] & (new["answer"] != "")
    questions = questions.assign(
        text=questions["text"].mask(questions["text"] == "", new["text"]),
        answer=questions["answer"].mask((questions["answer"] == "") | stale, new["answer"]),
    )
    return replace(records, questions=questions)


def with_marks_available(records: Records, remarked: Collection[int]) -> Records:
    """With each of these questions out of what most of its marks are now out of."""
    if not remarked:
        return records
    marks = records.marks[records.marks["question"].isin(remarked)]
    if (counts := marks[["question", "points"]].value_counts()).empty:
        return records
    usual = counts.reset_index().drop_duplicates("question").set_index("question")["points"]
    points = usual.reindex(records.questions.index).fillna(records.questions["points"])
    return replace(records, questions=records.questions.assign(points=points))


def with_labels(
    records: Records, gradebook: Gradebook, students: pd.Series, *, overwrite: bool
) -> Records:
    """With the file's group labels. `students` has the records' id for each of its people."""
    if not (titles := [title for title in gradebook.people if title.startswith(LABEL_PREFIX)]):
        return records
    people = gradebook.people[titles].rename(columns=lambda title: title.removeprefix(LABEL_PREFIX))
    given = people.loc[students.index].set_axis(students.array).fillna("").stack()
    given = given[(given != "") & ~given.index.duplicated()].rename_axis(["person", "name"])
    saved = pd.MultiIndex.from_frame(records.labels[["person", "name"]])
    if overwrite:
        values = given.reindex(saved).set_axis(records.labels.index).fillna(records.labels["value"])
        records = replace(records, labels=records.labels.assign(value=values.astype("str")))
    return records.extended("labels", given[~given.index.isin(saved)].reset_index(name="value"))


def with_absences(records: Records, absent: pd.DataFrame) -> Records:
    """With these rows of `class_id`, `person` and `question` as absences. A mark ends one."""
    if absent.empty and records.absences.empty:
        return records
    after = records.extended("absences", unmarked(absent, records.marks))
    return replace(after, absences=unmarked(after.absences, records.marks))


def _is_wording(label: str, title: str, *, has_options: bool) -> bool:
    """Is a question's label the question itself, and not a mere name for it?"""
    is_title = label == title or re.fullmatch(NUMBERED, label)
    return bool(
        label.endswith("?")
        or (re.fullmatch(WORDING, label) and not is_title)
        or (has_options and not re.fullmatch(rf"(.+ (?=[Qq]))?{QUESTION_NUMBER}|\S+", label))
    )


def _full_mark_options(chosen: pd.DataFrame) -> dict[int, str]:
    """For each question, the options that got full marks whenever they were chosen."""
    if chosen.empty:
        return {}
    lowest = chosen.groupby(["question", "response"])["score"].min()
    right = lowest[lowest == 1].reset_index()
    return right.groupby("question")["response"].agg(" or ".join).to_dict()
